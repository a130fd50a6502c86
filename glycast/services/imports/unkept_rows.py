"""The rows of an import that 0.1.0 made, worked back from what it put on the timeline."""

from zoneinfo import ZoneInfo

import numpy as np
from sqlalchemy import Connection

from glycast.domain.local_clock import clock_seconds
from glycast.domain.time import DAY
from glycast.formats.vendors.contents import DeviceRows, FoundEntry
from glycast.formats.vendors.kept_rows import WEEK
from glycast.formats.vendors.placing import at_time
from glycast.storage.imports.imports import Import
from glycast.storage.timeline import entries, readings


def of_week(
    connection: Connection, patient_key: int, record: Import, zone: str, week: int
) -> DeviceRows:
    """As the device's clock showed them, with a day more on each side."""
    span = (patient_key, week * WEEK - DAY, (week + 1) * WEEK + DAY)
    own = [
        row for row in readings.stored_between(connection, *span) if row.sender in record.senders
    ]
    told = [
        stored.said
        for table in entries.TABLES.values()
        for stored in table.stored_near(connection, *span, limit=WEEK)
        if stored.sender in record.senders
    ]
    times = np.array([each.time for each in (*own, *told)], np.int64)
    faces = clock_seconds(times, ZoneInfo(zone)) if len(times) else times
    found = zip(told, faces[len(own) :].tolist(), strict=True)
    return DeviceRows(
        *(record.file_name, "", "", True),
        times=faces[: len(own)],
        mg_dl=np.array([row.corrected_from_mg_dl or row.mg_dl for row in own], np.float64),
        rows=np.zeros(len(own), np.int32),
        entries=[FoundEntry(0, at_time(entry, face), None) for entry, face in found],
    )
