"""A table of time and glucose from anywhere, with carbs and insulin if it has them."""

import re
from typing import NamedTuple

from glycast.domain.entries import DoseKind
from glycast.domain.errors import InvalidInputError
from glycast.formats.insulin_kinds import kind_named
from glycast.formats.vendors import cells
from glycast.formats.vendors.clock import Stamp
from glycast.formats.vendors.findings import Findings
from glycast.formats.vendors.headers import ABSENT, DATE_NAMES, TIME_NAMES, Header, Row
from glycast.formats.vendors.tables import Table, TableFormat

_MOMENT = (
    *("timeutc", "timestamputc", "datetimeutc", "utc", "utctime", "timestamp", "datetime"),
    *("dateandtime", "localtime", "timelocal", "displaytime", "devicetimestamp", "zeitstempel"),
    *("eventdatetime", "unixtime", "epoch", "ts"),
)
_GLUCOSE = (
    *("sensorglucose", "cgm", "cgmglucose", "sgv", "glucose", "glucosevalue", "glucoselevel"),
    *("glucosereading", "gl", "bg", "bloodglucose", "bloodsugar", "glukose", "glukosewert"),
    *("glucosa", "glycemie", "glicemia", "blutzucker"),
)
# Names that could be of any measurement, unless a type column says which.
_ANY_VALUE = ("reading", "value")
_SENSOR_TYPES = ("", "glucose", "cgm", "sgv", "egv", "cbg", "sensor", "sensorglucose", "bg")
_METER_TYPES = re.compile("calib|meter|finger|smbg|mbg|bgcheck")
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
    notes: int = ABSENT
    device: int = ABSENT
    doses: tuple[tuple[DoseKind, int], ...] = ()


def _time_columns(header: Header) -> tuple[int, ...]:
    if (moment := header.find(*_MOMENT)) != ABSENT:
        return (moment,)
    return tuple(at for at in (header.find(*DATE_NAMES), header.find(*TIME_NAMES)) if at != ABSENT)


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
        notes=header.find("notes", "note", "notiz", "notizen", "comment", "remark"),
        device=header.find("sensorid", "transmitterid", "serialnumber", "deviceid", "device"),
        doses=tuple(doses.items()),
    )


def _is_headerless(header: Header) -> bool:
    is_first = not any("".join(row).strip() for row in header.above)
    time, value = header[0].strip(), header[1].strip()
    is_reading = _TIME_CELL.fullmatch(time) and _VALUE_CELL.fullmatch(value)
    return is_first and header.width == 2 and bool(is_reading)


def _recognises(header: Header) -> bool:
    at = _named_columns(header)
    has_amounts = bool(at.doses) or max(at.glucose, at.carbs) != ABSENT
    return (bool(at.time) and has_amounts) or _is_headerless(header)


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
        found.device = row[at.device]
        for kind, column in at.doses:
            if row[column]:
                is_untold = kind is DoseKind.UNKNOWN
                found.dose(stamp, _kind_of(row[at.type]) if is_untold else kind, row[column])
        if row[at.carbs]:
            found.meal(stamp, row[at.carbs])
        if row[at.notes]:
            found.note(stamp, row[at.notes])
        if value:
            self._read_glucose(stamp, value, row)
        elif not any(row[column] for column in (at.carbs, at.notes, *dict(at.doses).values())):
            found.leave_out("rows without glucose, carbs or insulin")

    def _read_glucose(self, stamp: Stamp, value: str, row: Row) -> None:
        found, row_type = self._found, cells.word(row[self._at.type])
        if unit := cells.unit_in(value) or cells.unit_in(row[self._at.unit]):
            value = cells.without_unit(value)
        if row_type and _METER_TYPES.search(row_type):
            found.meter(stamp, value, unit or found.stated_unit)
        elif "scan" in row_type or (self._is_any_value and row_type not in _SENSOR_TYPES):
            found.leave_out("rows whose type is not a sensor's glucose")
        else:
            found.state_unit(unit)
            found.reading(stamp, cells.glucose(value))

    def _check_one_person(self, person: str) -> None:
        """An id that the first two rows share is a person's, and not a row's."""
        if len(self._first_ids) < 2:
            self._first_ids.append(person)
        elif self._first_ids[0] == self._first_ids[1] != person and person:
            raise InvalidInputError(
                f"Row {self._found.row} is of another person than the rows above. "
                "Import a file with the patient's own rows alone."
            )


def _kind_of(row_type: str) -> DoseKind:
    """A pump's basal insulin is no injection of long-acting, though both are called basal."""
    said = cells.word(row_type)
    if "basal" in said:
        return DoseKind.UNKNOWN
    return DoseKind.BOLUS if said == "smb" else kind_named(said)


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
        if column not in used and re.search("insul|bolus|basal|carb|keton", name):
            found.notes.append(f"The column {cells.quoted(header[column])} was not read.")
    table.read(
        _Rows(at, cells.column_name(header[at.glucose]) in _ANY_VALUE, found).read,
        found,
        with_header=is_headerless,
    )


FORMAT = TableFormat("Plain table", _recognises, _read)
