"""The records of a FreeStyle Libre, which LibreView and the desktop program both write."""

import re
from collections.abc import Callable
from typing import NamedTuple

from glycast.domain.entries import Dose, DoseKind
from glycast.domain.errors import InvalidInputError
from glycast.formats.vendors import cells
from glycast.formats.vendors.findings import Findings
from glycast.formats.vendors.headers import ABSENT, TIME_NAMES, Header, Row
from glycast.formats.vendors.tables import SensorColumns, Table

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
    device: tuple[int, ...] = ()

    @property
    def read(self) -> set[int]:
        return {*self[:-2], *self.rapid_parts, *self.device} - {ABSENT}


def _stems(*stems: str) -> str:
    """As `Header.find_like` sees them: without accents, and with Hangul and kana taken apart."""
    return "|".join(map(cells.word, stems))


_TIME = _stems(
    *("timestamp", "zeitstempel", "horodatage", "sello de tiempo", "marca de hora", "tijdstempel"),
    *(
        "marca tempor",
        "carimbo",
        "tidsstämpel",
        "znacznik czasu",
        "时间",
        "時間",
        "タイムスタンプ",
        "врем",
    ),
)
_HISTORY = _stems("histor", "verlauf", "storic", "历史", "歷史", "過去", "履歴", "истор", "прошл")
_SCAN = _stems("scan", "escan", "skan", "leída", "numérisation", "扫描", "掃描", "スキャン", "скан")
_STRIP = _stems("strip", "streifen", "bandelette", "tira", "strisc", "试纸", "試紙", "полос")
_KETONES = _stems("keton", "ceton", "cheton", "酮", "ケトン", "кетон")
_RAPID = _stems("rapid", "schnell", "snelwerk", "snabb", "速效", "速効", "быстр")
_LONG_ACTING = _stems(
    *("longact", "depot", "langwirk", "langwerk", "långverk", "lent", "prolong", "longue"),
    *("长效", "長效", "持効", "длит"),
)
_CARBS = _stems("carb", "kohlenhydr", "koolhydr", "kolhydr", "glucides", "碳水", "炭水", "углевод")
_NOTES = _stems("note", "notiz", "nota", "notitie", "remarque", "备注", "備註", "注释", "メモ")
_PARTS = (
    _stems("meal insulin", "mahlzeit", "repas", "comida", "pasto", "maaltijd", "餐"),
    _stems("correct", "korrekt", "correcc", "correz", "校正", "修正", "纠正"),
    _stems("user", "anwender", "utilisateur", "usuario", "utente", "gebruiker", "用户", "使用者"),
)
# The headings of columns that say only that something was taken, without an amount.
_NON_NUMERIC = re.compile(_stems("numer", "非数", "非數", "нечисл"))


def named_columns(header: Header) -> Columns:
    """By their headings, in the languages whose words for them are known."""

    def amount(stems: str, where: Callable[[str], bool] = lambda _: True) -> int:
        return header.find_like(
            stems, lambda name: where(name) and not _NON_NUMERIC.search(cells.word(name))
        )

    def glucose(stems: str) -> int:
        with_unit = header.find_like(stems, lambda name: bool(cells.unit_in(name)))
        return max(with_unit, header.find_like(f"^({stems})(ic)?glucose$"))

    time = header.find_like(_TIME)
    return Columns(
        time=header.find(*TIME_NAMES) if time == ABSENT else time,
        history=glucose(_HISTORY),
        scan=glucose(_SCAN),
        rapid=amount(_RAPID),
        carbs=amount(_CARBS, cells.is_in_grams),
        servings=amount(_CARBS, lambda name: not cells.is_in_grams(name)),
        long_acting=amount(_LONG_ACTING),
        notes=header.find_like(_NOTES),
        strip=glucose(_STRIP),
        ketones=header.find_like(_KETONES),
        rapid_parts=tuple(at for at in map(amount, _PARTS) if at != ABSENT),
    )


def is_in_order(header: Header, layout: Columns) -> bool:
    """Whether it is a translation in the English order. Units are the same in every language."""
    if header.has("scanglucose") or header.has("stripglucose"):
        return False
    unit = header.unit(layout.history)
    is_first = not any(map(header.unit, range(layout.history)))
    if unit is None or unit is not header.unit(layout.scan) or not is_first:
        return False
    named = named_columns(header)
    pairs = zip(named[:4] + named[6:10], layout[:4] + layout[6:10], strict=True)
    carbs = {named.carbs, named.servings} <= {ABSENT, layout.carbs, layout.servings}
    return carbs and all(found in (ABSENT, usual) for found, usual in pairs)


def columns_of(header: Header, layout: Columns) -> Columns:
    """By their places if nothing has been moved, since that holds in every language."""
    if not is_in_order(header, layout):
        return named_columns(header)
    if not (header.unit(layout.strip) and header.unit(layout.ketones)):
        return named_columns(header)._replace(
            time=layout.time, history=layout.history, scan=layout.scan
        )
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
    header = table.header
    unread = [c for c in range(header.width) if c not in at.read and _may_be_amount(header[c])]

    def read_row(row: Row) -> None:
        if row[at.scan].strip():
            cells.glucose(row[at.scan])
            return found.leave_out("scans, which the sensor's history covers")
        _read_entries(row, at, header, found)
        for column in unread:
            if row[column].strip():
                found.leave_out(f"values in the column {cells.quoted(header[column])}")

    table.read(read_row, found, sensor=SensorColumns(at.time, at.history, at.device))


def _may_be_amount(heading: str) -> bool:
    return bool(re.search(r"[(\N{FULLWIDTH LEFT PARENTHESIS}]|/", heading))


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
