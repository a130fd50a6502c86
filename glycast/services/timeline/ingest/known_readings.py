"""Which readings of a batch are new, and what the others do to their stored copies."""

from bisect import bisect_left
from collections.abc import Sequence

from glycast.analysis.duplicates import CUT_SECONDS, SAME_READING_SECONDS, same_glucose, same_moment
from glycast.domain.entries import Reading
from glycast.domain.ingest import ACCEPTED, DUPLICATE, Origin, Source, Upload, Verdict
from glycast.domain.time import END_OF_TIME, Instant
from glycast.storage.timeline.readings import WITHDRAWN, StoredReading

_CONFLICT = "time: already has a reading with another value; correct that one instead"
_DELETED = "was deleted by the patient"


class KnownReadings:
    """Takes a batch oldest first, against the stored readings near it."""

    def __init__(self, stored: Sequence[StoredReading], origin: Origin) -> None:
        self._stored, self._origin = list(stored), origin
        self._times = [*(row.time for row in stored), END_OF_TIME]
        self._admitted: dict[Instant, Reading | Upload] = {}
        self._latest = -END_OF_TIME
        self._gone: set[Instant] = set()
        # Imported readings that a live route, or another import, has now sent too.
        self.adopted: list[Instant] = []
        self.claimed: set[Instant] = set()
        # Uploads whose second another device has taken.
        self.displaced: list[Upload] = []

    @property
    def new(self) -> list[Reading | Upload]:
        return list(self._admitted.values())

    @property
    def replaced(self) -> list[Instant]:
        """Stored readings that give way to a new one."""
        return list(self._gone)

    def admit(self, reading: Reading | Upload) -> Verdict:
        time = reading.time
        first = bisect_left(self._times, time - CUT_SECONDS)
        if self._times[first] > time + CUT_SECONDS and time - self._latest > SAME_READING_SECONDS:
            self._admitted[time], self._latest = reading, time
            return ACCEPTED
        last = bisect_left(self._times, time + CUT_SECONDS + 1, first)
        near = [row for row in self._stored[first:last] if row.time not in self._gone]
        return self._admit_among(reading, near)

    def _admit_among(self, reading: Reading | Upload, near: list[StoredReading]) -> Verdict:
        same_second = next((row for row in near if row.time == reading.time), None)
        if isinstance(reading, Upload) and self._overwrites(reading, same_second):
            return DUPLICATE
        if self._repeats_batch(reading):
            return DUPLICATE
        if copies := [row for row in near if self._is_copy(reading, row)]:
            return self._count_once(reading, copies)
        if reading.time in self._admitted or (same_second and not same_second.deleted):
            return _CONFLICT
        self._add(reading, instead_of=same_second)
        return ACCEPTED

    def _overwrites(self, upload: Upload, row: StoredReading | None) -> bool:
        """As in Nightscout, the last upload for a second stands, unless the patient changed it."""
        earlier = self._admitted.get(upload.time)
        if row and not row.deleted and row.corrected_from_mg_dl is None:
            if row.document is not None:
                earlier = Upload(row.time, row.mg_dl, row.sender, row.document)
            elif row.mg_dl == upload.mg_dl:
                self._add(upload, instead_of=row)
                return True
        if not isinstance(earlier, Upload) or earlier == upload:
            return False
        if earlier.device != upload.device:
            if same_glucose(upload.mg_dl, earlier.mg_dl):
                return False
            self.displaced.append(earlier)
        self._add(upload, instead_of=row)
        return True

    def _repeats_batch(self, reading: Reading | Upload) -> bool:
        for other in reversed(self._admitted.values()):
            if reading.time - other.time > SAME_READING_SECONDS:
                break
            if same_glucose(reading.mg_dl, other.mg_dl):
                return True
        return False

    def _is_copy(self, reading: Reading | Upload, row: StoredReading) -> bool:
        if row.deleted and row.sender == WITHDRAWN and isinstance(reading, Upload):
            return False
        first_value = row.corrected_from_mg_dl or row.mg_dl
        return same_moment(reading.time, self._origin.source, row.time, row.source) and (
            same_glucose(reading.mg_dl, row.mg_dl) or same_glucose(reading.mg_dl, first_value)
        )

    def _count_once(self, reading: Reading | Upload, copies: list[StoredReading]) -> Verdict:
        standing = [row for row in copies if not row.deleted]
        if not standing:
            return _DELETED
        if any(row.source is not Source.IMPORT or not row.sender for row in standing):
            return DUPLICATE
        imported = standing[0]
        if self._origin.source is Source.IMPORT:
            if imported.sender != self._origin.sender:
                self.claimed.add(imported.time)
        elif imported.corrected_from_mg_dl is None and self._is_free(reading.time, imported):
            # The sensor's own time and value are better than an export's rounding of them.
            self._add(reading, instead_of=imported)
        else:
            self.adopted.append(imported.time)
        return DUPLICATE

    def _is_free(self, time: Instant, leaving: StoredReading) -> bool:
        is_stored = self._times[bisect_left(self._times, time)] == time and time not in self._gone
        return time not in self._admitted and (not is_stored or leaving.time == time)

    def _add(self, reading: Reading | Upload, instead_of: StoredReading | None = None) -> None:
        self._admitted[reading.time] = reading
        self._latest = max(self._latest, reading.time)
        if instead_of:
            self._gone.add(instead_of.time)
