"""Juggluco's tab-separated stream, history, scans and amounts."""

from glycast.domain.entries import DoseKind
from glycast.formats.insulin_kinds import kind_named, kinds_mentioned
from glycast.formats.vendors import cells
from glycast.formats.vendors.findings import Findings
from glycast.formats.vendors.headers import ABSENT, Header, Row
from glycast.formats.vendors.tables import SensorColumns, Table, TableFormat

# Labels are the user's own, cut to 11 bytes. These begin the defaults of several languages.
_CARBS = ("carb", "kohlenhydra", "koolhydra", "kolhydra", "glucides", "weglowodan")
_INSULIN_ALONE = ("rapida", "lenta", "bolus", "basal")


def _glucose_column(header: Header) -> int:
    """It is named by its unit alone."""
    return header.find("", where=lambda heading: cells.unit_in(heading) is not None)


def _recognises(header: Header) -> bool:
    is_sensor = header.find("sensorid", "tz") != ABSENT and _glucose_column(header) != ABSENT
    return header.has("unixtime") and (is_sensor or header.has("value", "label"))


def _read(table: Table, found: Findings) -> None:
    time, value, label = map(table.header.find, ("unixtime", "value", "label"))
    glucose = _glucose_column(table.header)
    found.state_unit(table.header.unit(glucose))

    def read_row(row: Row) -> None:
        stamp = found.clock.stamp(row[time])
        if glucose != ABSENT:
            raise ValueError("glucose: is missing")
        said = cells.word(row[label])
        if said.startswith(_CARBS):
            found.meal(stamp, row[value])
        elif _names_insulin(row[label]):
            found.dose(stamp, kind_named(said), row[value])
        else:
            found.leave_out("amounts whose label names neither carbs nor insulin")

    sensor = SensorColumns(time, glucose, (table.header.find("sensorid"),))
    table.read(read_row, found, sensor=None if glucose == ABSENT else sensor)


def _names_insulin(label: str) -> bool:
    said = cells.word(label)
    # As in "Ins schnell" and "Ins. rapide".
    is_short_form = said.startswith("ins") and kind_named(said) is not DoseKind.UNKNOWN
    return "insu" in said or said in _INSULIN_ALONE or is_short_form or bool(kinds_mentioned(label))


FORMAT = TableFormat("Juggluco export", _recognises, _read)
