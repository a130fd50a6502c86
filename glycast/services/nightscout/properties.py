"""The present state of a patient, as Nightscout's watch faces and followers ask for it."""

from collections.abc import Collection as Names
from typing import Any

import orjson

from glycast.domain.glucose import Unit
from glycast.domain.nightscout import Access, Collection
from glycast.domain.time import now
from glycast.formats.nightscout import glucose_properties, loop_properties
from glycast.formats.nightscout.filters import Condition, Filter
from glycast.formats.nightscout.loop_properties import Properties
from glycast.formats.nightscout.queries import Search
from glycast.services import loop_status
from glycast.services.forecasts import forecasts
from glycast.services.nightscout import reading
from glycast.storage.engine.database import Database

NAMES = glucose_properties.NAMES | loop_properties.NAMES
# With a one-minute sensor, this many reach back five minutes.
READINGS_FOR_A_DELTA = 8


def current(db: Database, access: Access, names: Names[str], unit: Unit) -> Properties:
    """Those of the names that are known."""
    found: Properties = {}
    if glucose_properties.NAMES.intersection(names):
        found |= glucose_properties.properties(readings(db, access, READINGS_FOR_A_DELTA), unit)
    if loop_properties.NAMES.intersection(names):
        status = loop_status.current(db, access.patient)
        found |= loop_properties.properties(status, now())
        if run := status.loop and status.loop.current:
            source = "Loop" if run.app == "Loop" else "OpenAPS"
            found |= loop_properties.on_board(run.insulin_units, run.carbs_g, source, run.time)
        elif {"iob", "cob"}.intersection(names):
            units, grams = forecasts.on_board_now(db, access.patient)
            found |= loop_properties.on_board(units, grams, "Glycast", now())
    return {name: value for name, value in found.items() if name in names}


def readings(db: Database, access: Access, count: int, *wanted: Filter) -> list[dict[str, Any]]:
    return newest(db, access, Collection.ENTRIES, count, Condition("type", "eq", ("sgv",)), *wanted)


def newest(
    db: Database, access: Access, collection: Collection, count: int, *wanted: Filter
) -> list[dict[str, Any]]:
    rows = reading.found(db, access, Search(collection, list(wanted), count))
    return [orjson.loads(document) | {"mills": time_ms} for time_ms, _, document in rows]
