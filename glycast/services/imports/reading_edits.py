"""Carrying a patient's corrections and deletions of imported readings through a move.

A reading is known by its time, which a move changes. So each edit is noted by its row in the file.
"""

from collections.abc import Sequence

import numpy as np

from glycast.domain.imports import ReadingEdit
from glycast.domain.users import Patient
from glycast.formats.vendors.contents import DeviceRows
from glycast.formats.vendors.placing import placed
from glycast.services.timeline.ingest.readings import correct_reading, remove_readings
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.imports import imports
from glycast.storage.imports.imports import Import
from glycast.storage.timeline import readings


def made_in(
    db: Database, patient: Patient, record: Import, as_written: Sequence[DeviceRows]
) -> list[ReadingEdit]:
    with db.read() as connection:
        edited = imports.edited_readings(connection, patient.key, record.senders)
    return [
        ReadingEdit(device.file, int(device.rows[at]), corrected)
        for device in (_placed(record, as_written) if edited else ())
        for time, first_mg_dl, corrected in edited
        for at in range(*np.searchsorted(device.times, [time, time + 1]))
        if device.mg_dl[at] == first_mg_dl
    ]


def make_again(
    db: Database, patient: Patient, record: Import, as_written: Sequence[DeviceRows]
) -> None:
    edits = {(file, row): mg_dl for file, row, mg_dl in record.reading_edits or ()}
    for device in _placed(record, as_written) if edits else ():
        rows = [row for file, row in edits if file == device.file]
        for at in np.flatnonzero(np.isin(device.rows, rows)):
            time, corrected = int(device.times[at]), edits[device.file, int(device.rows[at])]
            with db.write(durable=False) as connection:
                users.lock(connection, patient.key)
                for row in readings.stored_between(connection, patient.key, time, time + 1):
                    if row.sender not in record.senders or row.mg_dl != device.mg_dl[at]:
                        continue
                    if corrected is None:
                        remove_readings(connection, patient, [row.id])
                    elif not row.deleted:
                        correct_reading(connection, patient, row, corrected)


def _placed(record: Import, as_written: Sequence[DeviceRows]) -> list[DeviceRows]:
    assert record.timezone
    return placed(as_written, record.timezone, record.stretches).devices
