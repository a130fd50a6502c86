"""The records of a FreeStyle Libre, which LibreView and the desktop program both write."""

from typing import NamedTuple

from glycast.domain.entries import Dose, DoseKind
from glycast.domain.errors import InvalidInputError
from glycast.formats.vendors import cells
from glycast.formats.vendors.findings import Findings
from glycast.formats.vendors.tables import ABSENT, Header, Row, Table

_SENSOR_RANGE_MG_DL = (40, 500)


class Columns(NamedTuple):
    time: int
    history: int
    scan: int
    rapid: int = ABSENT
    carbs: int = ABSENT
    servings: int = ABSENT
    long_acting: int = ABSENT
    notes: int = ABSENT
    strip: int = ABSENT
    ketones: int = ABSENT
    # The calculator's meal, correction and adjustment, of which `rapid` is the sum.
    rapid_parts: tuple[int, ...] = ()


def english_columns(header: Header, time: int) -> Columns:
    parts = ("mealinsulin", "correctioninsulin", "userchangeinsulin")
    return Columns(
        time=time,
        history=header.find("historicglucose"),
        scan=header.find("scanglucose"),
        rapid=header.find("rapidactinginsulin"),
        carbs=header.find("carbohydrates", where=cells.is_in_grams),
        servings=header.find("carbohydrates", where=lambda name: not cells.is_in_grams(name)),
        long_acting=header.find("longactinginsulin", "longactinginsulinvalue"),
        notes=header.find("notes"),
        strip=header.find("stripglucose"),
        ketones=header.find("ketone"),
        rapid_parts=tuple(map(header.find, parts)),
    )


def is_translation(header: Header, layout: Columns) -> bool:
    """Translations keep the English order, and units are the same in every language."""
    unit = header.unit(layout.history)
    is_first = not any(map(header.unit, range(layout.history)))
    is_english = header.has("scanglucose") or header.has("stripglucose")
    return unit is not None and unit is header.unit(layout.scan) and is_first and not is_english


def translated_columns(header: Header, layout: Columns, found: Findings) -> Columns:
    if not (header.unit(layout.strip) and header.unit(layout.ketones)):
        if header.width > layout.scan + 1:
            found.notes.append("Only glucose was read: the other columns are not in Libre's order.")
        return Columns(layout.time, layout.history, layout.scan)
    if header.width <= max(layout.rapid_parts):
        layout = layout._replace(rapid_parts=())
    if cells.is_in_grams(header[layout.carbs]):
        return layout
    return layout._replace(carbs=ABSENT, servings=layout.carbs)


def read_records(table: Table, at: Columns, found: Findings) -> None:
    if ABSENT in (at.history, at.time):
        lacking = "Historic Glucose" if at.history == ABSENT else "Device Timestamp"
        raise InvalidInputError(f"The Libre file lacks its {lacking} column.")
    found.state_unit(table.header.unit(at.history))
    found.sensor_range_mg_dl = _SENSOR_RANGE_MG_DL
    time, history, stamp_of = at.time, at.history, found.clock.stamp

    def read_row(row: Row) -> None:
        if row[history].strip():
            found.reading(stamp_of(row[time]), cells.glucose(row[history]))
        elif row[at.scan].strip():
            found.leave_out("scans, which the sensor's history covers")
        else:
            _read_entries(row, at, table.header, found)

    table.read(read_row, found)


def _read_entries(row: Row, at: Columns, header: Header, found: Findings) -> None:
    stamp = found.clock.stamp(row[at.time])
    if row[at.rapid].strip():
        found.dose(stamp, DoseKind.BOLUS, row[at.rapid])
    elif units := round(sum(cells.amount(row[part], "insulin") for part in at.rapid_parts), 3):
        found.add(Dose(stamp, DoseKind.BOLUS, units))
    found.dose(stamp, DoseKind.LONG_ACTING, row[at.long_acting])
    found.meal(stamp, row[at.carbs])
    found.note(stamp, row[at.notes])
    found.ketones(stamp, row[at.ketones])
    found.meter(stamp, row[at.strip], header.unit(at.strip))
    columns = (at.rapid, *at.rapid_parts, at.long_acting, at.carbs, at.notes, at.ketones, at.strip)
    if row[at.servings].strip() and not row[at.carbs].strip():
        found.leave_out("meals in servings, whose grams the file does not give")
    elif not any(row[column].strip() for column in columns):
        found.leave_out("rows without an amount")
