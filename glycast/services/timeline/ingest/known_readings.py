"""Which readings of a batch are new, and what the others do to their stored copies."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import TypeAlias

from glycast.analysis.duplicates import CUT_SECONDS, SAME_READING_SECONDS, same_glucose, same_moment
from glycast.domain.entries import Reading
from glycast.domain.ingest import (
    ACCEPTED,
    DUPLICATE,
    WITHDRAWN,
    Origin,
    Source,
    Upload,
    Verdict,
    rejected,
)
from glycast.domain.sensors import MOST_SENSORS_AT_ONCE, NamedReading, ReadingId
from glycast.domain.time import END_OF_TIME
from glycast.storage.timeline.readings import StoredReading

SentReading: TypeAlias = Reading | NamedReading | Upload

CLASH = rejected(
    "time: already has a reading with another value; correct that one instead, "
    "or give each sensor's name in `sensor`"
)
_TOO_MANY = rejected(f"time: already has readings from {MOST_SENSORS_AT_ONCE} sensors")
_DELETED = rejected("was deleted by the patient")


class KnownReadings:
    """Takes a batch oldest first, against the stored readings near it."""

    def __init__(self, stored: Sequence[StoredReading], origin: Origin) -> None:
        self._stored, self._origin = stored, origin
        self._times = [*(row.time for row in stored), END_OF_TIME]
        self._latest = -END_OF_TIME
        self._shared_names = {row.device for row in stored if row.lane}
        # What is to be stored, oldest first, with the slot and the device of each.
        self.new: list[SentReading] = []
        self.slots: list[int] = []
        self.devices: list[int] = []
        # Stored readings that give way to a new one.
        self.replaced: set[ReadingId] = set()
        # Imported readings that a live route, or another import, has now sent too.
        self.adopted: set[ReadingId] = set()
        self.claimed: set[ReadingId] = set()
        # Live readings that another device has now sent too, with its copy and its number.
        self.echoed: list[tuple[StoredReading, SentReading, int]] = []

    def admit(self, reading: SentReading, device: int) -> Verdict:
        time = reading.time
        first = bisect_left(self._times, time - CUT_SECONDS)
        if self._times[first] > time + CUT_SECONDS and time - self._latest > SAME_READING_SECONDS:
            self._add(reading, device, 0)
            return ACCEPTED
        last = bisect_left(self._times, time + CUT_SECONDS + 1, first)
        near = [row for row in self._stored[first:last] if row.id not in self.replaced]
        return self._admit_among(reading, device, near)

    def _admit_among(self, reading: SentReading, device: int, near: list[StoredReading]) -> Verdict:
        same_second = [row for row in near if row.time == reading.time]
        if self._repeats_batch(reading, device):
            return DUPLICATE
        if isinstance(reading, Upload) and (old := self._rewritten(reading, device, same_second)):
            self._replace(old, reading, min(device, old.device), old.slot)
            return DUPLICATE
        if copies := [row for row in near if self._is_copy(reading, row)]:
            return self._count_once(reading, device, copies, same_second)
        own = [row for row in same_second if row.device == device]
        if deleted := next((row for row in own if row.deleted), None):
            self._replace(deleted, reading, device, deleted.slot)
            return ACCEPTED
        # A client that sends another value later most likely means a correction. A file cannot.
        if own and self._origin.source is not Source.IMPORT and device not in self._shared_names:
            return CLASH
        if (slot := self._free_slot(reading, same_second)) is None:
            return _TOO_MANY
        self._add(reading, device, slot)
        return ACCEPTED

    def _rewritten(
        self, upload: Upload, device: int, same_second: list[StoredReading]
    ) -> StoredReading | None:
        """As in Nightscout, an app's last upload for a second stands, unless the patient's does."""
        rows = [row for row in same_second if not row.deleted and row.corrected_from_mg_dl is None]
        for row in sorted(rows, key=lambda row: abs(row.mg_dl - upload.mg_dl)):
            if row.document is None:
                if row.mg_dl == upload.mg_dl and row.source is not Source.IMPORT:
                    return row
            elif row.sender == upload.device:
                is_one = device not in self._shared_names or same_glucose(row.mg_dl, upload.mg_dl)
                return row if is_one and row.document != upload.document else None
        return None

    def _repeats_batch(self, reading: SentReading, device: int) -> bool:
        for n in reversed(range(len(self.new))):
            other = self.new[n]
            if reading.time - other.time > SAME_READING_SECONDS:
                break
            if same_glucose(reading.mg_dl, other.mg_dl):
                if isinstance(reading, Upload) and (other.time, self.devices[n]) == (
                    reading.time,
                    device,
                ):
                    self.new[n] = reading
                self.devices[n] = min(device, self.devices[n])
                return True
        return False

    def _is_copy(self, reading: SentReading, row: StoredReading) -> bool:
        if row.deleted and row.sender == WITHDRAWN and isinstance(reading, Upload):
            return False
        first_value = row.corrected_from_mg_dl or row.mg_dl
        return same_moment(reading.time, self._origin.source, row.time, row.source) and (
            same_glucose(reading.mg_dl, row.mg_dl) or same_glucose(reading.mg_dl, first_value)
        )

    def _count_once(
        self,
        reading: SentReading,
        device: int,
        copies: list[StoredReading],
        same_second: list[StoredReading],
    ) -> Verdict:
        standing = [row for row in copies if not row.deleted]
        if not standing:
            return _DELETED
        is_import = self._origin.source is Source.IMPORT
        if live := [row for row in standing if row.source is not Source.IMPORT or not row.sender]:
            if not is_import and all(row.device != device for row in live):
                self.echoed.append((live[0], reading, device))
            return DUPLICATE
        imported = standing[0]
        slot = self._free_slot(reading, [row for row in same_second if row is not imported])
        if is_import:
            if imported.sender != self._origin.sender:
                self.claimed.add(imported.id)
        elif imported.corrected_from_mg_dl is None and slot is not None:
            # The sensor's own time and value are better than an export's rounding of them.
            self._replace(imported, reading, device, slot)
        else:
            self.adopted.add(imported.id)
        return DUPLICATE

    def _free_slot(self, reading: SentReading, same_second: list[StoredReading]) -> int | None:
        last = slice(-MOST_SENSORS_AT_ONCE, None)
        admitted = zip(self.new[last], self.slots[last], strict=True)
        taken = {slot for other, slot in admitted if other.time == reading.time}
        taken.update(row.slot for row in same_second)
        return next((slot for slot in range(MOST_SENSORS_AT_ONCE) if slot not in taken), None)

    def _replace(self, old: StoredReading, reading: SentReading, device: int, slot: int) -> None:
        self.replaced.add(old.id)
        self._add(reading, device, slot)

    def _add(self, reading: SentReading, device: int, slot: int) -> None:
        self.new.append(reading)
        self.devices.append(device)
        self.slots.append(slot)
        self._latest = reading.time
