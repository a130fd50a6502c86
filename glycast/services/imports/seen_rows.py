"""What earlier imports have seen. A row stays in the zone in which it was first read.

So a file that is imported again, or a later one that overlaps it, adds nothing twice even if the
patient's zone has changed since.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from zoneinfo import ZoneInfo

import numpy as np

from glycast.domain.imports import Stretch
from glycast.domain.time import HOUR
from glycast.formats.vendors import kept_rows
from glycast.formats.vendors.clock import Ints
from glycast.formats.vendors.clock_changes import instants_of
from glycast.formats.vendors.contents import DeviceRows
from glycast.formats.vendors.kept_rows import WEEK
from glycast.formats.vendors.placing import zones_at
from glycast.formats.vendors.shared_rows import shared_faces
from glycast.services.imports import unkept_rows
from glycast.storage.engine.database import Database
from glycast.storage.imports import import_rows, imports
from glycast.storage.imports.imports import Import


def keep(db: Database, patient_key: int, import_id: str, devices: Sequence[DeviceRows]) -> None:
    """Nothing is kept of a file whose times are all instants, which need no zone."""
    forget(db, import_id)
    if not any(device.is_local for device in devices):
        return
    weeks = (week for device in devices for week in kept_rows.by_week(device))
    for number, (week, rows) in enumerate(weeks):
        kept = kept_rows.packed(rows)
        with db.write(durable=False) as connection:
            import_rows.add(connection, patient_key, import_id, number, week * WEEK, kept)


def forget(db: Database, import_id: str) -> None:
    is_left = True
    while is_left:
        with db.write(durable=False) as connection:
            is_left = import_rows.remove_some(connection, import_id)


def kept(db: Database, import_id: str) -> list[DeviceRows]:
    return list(kept_rows.joined(rows for _, rows in _weeks(db, import_id, lambda _: True)))


def stretches_seen(
    db: Database, patient_key: int, import_id: str, devices: Sequence[DeviceRows], zone: str
) -> list[Stretch]:
    """Where an earlier import read the same rows in a zone that gives other times than `zone`."""
    found: list[Stretch] = []
    for earlier in others(db, patient_key, import_id):
        if {earlier.timezone, *(stretch.zone for stretch in earlier.stretches)} == {zone}:
            continue
        for faces in faces_shared_with(db, earlier.id, devices):
            names, places = zones_at(faces, earlier.timezone or zone, earlier.stretches)
            for run in np.split(np.arange(len(faces)), np.flatnonzero(np.diff(places)) + 1):
                name = names[places[run[0]]]
                if _differ(faces[run], name, zone):
                    found.append(Stretch(int(faces[run[0]]), int(faces[run[-1]]), name))
    return merged([*found, *_stretches_of_unkept(db, patient_key, devices, zone)])


def _stretches_of_unkept(
    db: Database, patient_key: int, devices: Sequence[DeviceRows], zone: str
) -> Iterator[Stretch]:
    with db.read() as connection:
        in_others = [
            pair for pair in imports.without_rows(connection, patient_key) if pair[1] != zone
        ]
    for (earlier, name), device in product(in_others, devices):
        for week, rows in kept_rows.by_week(device) if device.is_local else ():
            with db.read() as connection:
                stored = unkept_rows.of_week(connection, patient_key, earlier, name, week)
            if len(faces := shared_faces(rows, stored)) and _differ(faces, name, zone):
                yield Stretch(int(faces[0]), int(faces[-1]), name)


def others(db: Database, patient_key: int, import_id: str) -> list[Import]:
    """The patient's other imports whose rows are kept."""
    with db.read() as connection:
        return [each for each in imports.with_rows(connection, patient_key) if each.id != import_id]


def faces_shared_with(
    db: Database, import_id: str, devices: Sequence[DeviceRows]
) -> Iterator[Ints]:
    """For each week, the times of those of the devices' rows that the import holds too."""
    weeks = defaultdict(list)
    for device in devices:
        for week, rows in kept_rows.by_week(device) if device.is_local else ():
            weeks[week].append(rows)
    for week, earlier in _weeks(db, import_id, weeks.__contains__):
        for rows in weeks[week] if earlier.is_local else ():
            if len(faces := shared_faces(rows, earlier)):
                yield faces


def merged(stretches: Iterable[Stretch]) -> list[Stretch]:
    """With the weeks of one zone joined up again."""
    joined: list[Stretch] = []
    for first, last, zone in sorted(stretches):
        if joined and zone == joined[-1].zone and first - joined[-1].last <= HOUR:
            joined[-1] = Stretch(joined[-1].first, max(last, joined[-1].last), zone)
        else:
            joined.append(Stretch(first, last, zone))
    return joined


def _weeks(
    db: Database, import_id: str, is_wanted: Callable[[int], bool]
) -> Iterator[tuple[int, DeviceRows]]:
    with db.read() as connection:
        listed = import_rows.weeks_of(connection, import_id)
    for number, time in listed:
        if is_wanted(time // WEEK):
            with db.read() as connection:
                rows = import_rows.get(connection, import_id, number)
            if rows:
                yield time // WEEK, kept_rows.unpacked(rows)


def _differ(faces: Ints, zone: str, other: str) -> bool:
    return not np.array_equal(
        instants_of(faces, ZoneInfo(zone)), instants_of(faces, ZoneInfo(other))
    )
