"""A table of time and glucose from anywhere, with carbs and insulin if it has them."""

import re
from typing import NamedTuple

from glycast.domain.entries import DoseKind
from glycast.domain.errors import InvalidInputError
from glycast.formats.vendors import cells
from glycast.formats.vendors.findings import Findings
from glycast.formats.vendors.tables import ABSENT, Header, Row, Table, TableFormat

_MOMENT = (
    *("timeutc", "timestamputc", "datetimeutc", "utc", "utctime", "timestamp", "datetime"),
    *("dateandtime", "localtime", "timelocal", "displaytime", "devicetimestamp", "zeitstempel"),
    *("eventdatetime", "unixtime", "epoch", "ts"),
)
_DATE = ("date", "day", "datum", "fecha", "data")
_TIME = ("time", "zeit", "uhrzeit", "hora", "heure", "tijd", "ora")
_GLUCOSE = (
    *("sensorglucose", "cgm", "cgmglucose", "sgv", "glucose", "glucosevalue", "glucoselevel"),
    *("glucosereading", "gl", "bg", "bloodglucose", "bloodsugar", "glukose", "glukosewert"),
    *("glucosa", "glycemie", "glicemia", "blutzucker"),
)
# Names that could be of any measurement, unless a type column says which.
_ANY_VALUE = ("reading", "value")
_SENSOR_TYPES = ("", "glucose", "cgm", "sgv", "egv", "cbg", "sensor", "sensorglucose", "bg")
_METER_TYPES = re.compile("calib|meter|finger|smbg|mbg|scan")
_CARBS = ("carbs", "carbsg", "carbohydrates", "carbohydratesg", "cho")
_DOSES = {
    DoseKind.BOLUS: ("bolus", "bolusu", "bolusunits", "bolusinsulin", "rapidactinginsulin"),
    DoseKind.LONG_ACTING: ("longacting", "longactingu", "longactingunits", "longactinginsulin"),
    DoseKind.UNKNOWN: ("insulin", "insulinu", "insulinunits"),
}
_PERSON = ("subject", "subjectid", "patient", "patientid", "participant", "participantid", "id")
_TIME_CELL = re.compile(r"\d.{4,20}\d:\d\d.{0,20}|\d{10}|\d{13}")
_VALUE_CELL = re.compile(r"\d{1,3}([.,]\d+)?")


class _Columns(NamedTuple):
    # One column, or the date and the time of day.
    time: tuple[int, ...]
    glucose: int
    unit: int = ABSENT
    person: int = ABSENT
    type: int = ABSENT
    carbs: int = ABSENT
    doses: tuple[tuple[DoseKind, int], ...] = ()


def _time_columns(header: Header) -> tuple[int, ...]:
    if (moment := header.find(*_MOMENT)) != ABSENT:
        return (moment,)
    return tuple(at for at in (header.find(*_DATE), header.find(*_TIME)) if at != ABSENT)


def _glucose_column(header: Header) -> int:
    found = (
        header.find(*_GLUCOSE),
        header.find(*_ANY_VALUE, where=lambda name: "(" not in name or bool(cells.unit_in(name))),
        header.find("", where=lambda name: bool(cells.unit_in(name))),
    )
    return next((column for column in found if column != ABSENT), ABSENT)


def _named_columns(header: Header) -> _Columns:
    doses = {kind: at for kind, names in _DOSES.items() if (at := header.find(*names)) != ABSENT}
    if len(doses) > 1:
        # Beside columns for each kind, it is their total.
        doses.pop(DoseKind.UNKNOWN, None)
    return _Columns(
        _time_columns(header),
        _glucose_column(header),
        unit=header.find("unit", "units", "glucoseunit"),
        type=header.find("type", "eventtype", "event", "kind", "metric", "measurement"),
        person=header.find(*_PERSON),
        carbs=header.find(*_CARBS, where=lambda name: "(" not in name or cells.is_in_grams(name)),
        doses=tuple(doses.items()),
    )


def _is_headerless(header: Header) -> bool:
    is_first = not any("".join(row).strip() for row in header.above)
    time, value = header[0].strip(), header[1].strip()
    is_reading = _TIME_CELL.fullmatch(time) and _VALUE_CELL.fullmatch(value)
    return is_first and header.width == 2 and bool(is_reading)


def _recognises(header: Header) -> bool:
    is_named = bool(_time_columns(header)) and _glucose_column(header) != ABSENT
    return is_named or _is_headerless(header)


class _Rows:
    def __init__(self, at: _Columns, is_any_value: bool, found: Findings) -> None:
        self._at, self._is_any_value, self._found = at, is_any_value, found
        self._first_ids: list[str] = []

    def read(self, row: Row) -> None:
        at, found = self._at, self._found
        when, value = " ".join([row[column] for column in at.time]), row[at.glucose].strip()
        if not when.strip() and cells.unit_in(value) and not cells.column_name(value):
            return found.state_unit(cells.unit_in(value))
        stamp = found.clock.stamp(when)
        if at.person != ABSENT:
            self._check_one_person(row[at.person].strip())
        for kind, column in at.doses:
            if row[column]:
                found.dose(stamp, kind, row[column])
        if row[at.carbs]:
            found.meal(stamp, row[at.carbs])
        if value and row[at.type] and not self._is_sensor(cells.word(row[at.type])):
            found.leave_out("rows whose type is not a sensor's glucose")
        elif value:
            if unit := cells.unit_in(value) or cells.unit_in(row[at.unit]):
                found.state_unit(unit)
                value = cells.without_unit(value)
            found.reading(stamp, cells.glucose(value))
        else:
            found.leave_out("rows without glucose")

    def _is_sensor(self, row_type: str) -> bool:
        if self._is_any_value:
            return row_type in _SENSOR_TYPES
        return not _METER_TYPES.search(row_type)

    def _check_one_person(self, person: str) -> None:
        """An id that the first two rows share is a person's, and not a row's."""
        if len(self._first_ids) < 2:
            self._first_ids.append(person)
        elif self._first_ids[0] == self._first_ids[1] != person and person:
            raise InvalidInputError(
                f"Row {self._found.row} is of another person than the rows above. "
                "Import a file with the patient's own rows alone."
            )


def _read(table: Table, found: Findings) -> None:
    header, is_headerless = table.header, _is_headerless(table.header)
    at = _Columns((0,), 1) if is_headerless else _named_columns(header)
    if re.search(r"g\s*/\s*l\b", header[at.glucose].lower()):
        raise InvalidInputError("The glucose is not in mg/dL or mmol/L. Convert it first.")
    found.state_unit(header.unit(at.glucose))
    if any("utc" in cells.word(header[column]) for column in at.time):
        found.clock.unstated_offset = 0
    used = {at.carbs, *(column for _, column in at.doses)}
    for column, name in enumerate(header.names):
        if column not in used and re.search("insul|bolus|basal|carb", name):
            found.notes.append(f"The column {cells.quoted(header[column])} was not read.")
    table.read(
        _Rows(at, header.names[at.glucose] in _ANY_VALUE, found).read,
        found,
        with_header=is_headerless,
    )


FORMAT = TableFormat("Plain table", _recognises, _read)
