"""From the text of a nutrition label to its figures, checked against its own sums."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace
from itertools import pairwise, product
from typing import NamedTuple

from glycast.domain.draft import Source
from glycast.domain.packets import Nutrition, Packet
from glycast.formats.packets import sums
from glycast.formats.packets.label_headings import Headings, headings_of
from glycast.formats.packets.label_rows import Cell, rows_of
from glycast.formats.packets.label_words import Nutrient, respelled
from glycast.formats.packets.printed import Printed, levelled, tilt_of

# A packet curves and a camera is held askew, so rows are followed at several slopes.
_SLOPES = (0, 0.025, -0.025, 0.05, -0.05, 0.08, -0.08)
_SUMMED = (
    *(Nutrient.FAT, Nutrient.PROTEIN, Nutrient.ENERGY),
    *(Nutrient.SUGARS, Nutrient.FIBRE, Nutrient.POLYOLS),
)
# Its place among the fields of `Nutrition`.
_ENERGY = 3
_HEAVIEST_G_PER_ML = 1.45

_Rows = dict[Nutrient, list[list[Cell]]]


class _Column(NamedTuple):
    x: float
    nutrition: Nutrition
    # None if a figure that the sum needs was not read.
    energy_agrees: bool | None


def read_label(runs: Sequence[Printed]) -> Packet | None:
    """None if no amount of carbs is found."""
    runs, doubtful = [run._replace(text=respelled(run.text)) for run in runs], None
    for slope in _SLOPES:
        level = levelled(runs, tilt_of(runs) + slope)
        rows, headings = rows_of(level), headings_of(level)
        for carbs in rows.get(Nutrient.CARBS, []):
            packet = _packet(carbs, rows, headings)
            if packet and packet.adds_up:
                return packet
            doubtful = doubtful or packet
    return doubtful


def _packet(carbs: list[Cell], rows: _Rows, headings: Headings) -> Packet | None:
    if not (cells := _amounts(carbs, Nutrient.CARBS)[:3]):
        return None
    # One amount above another shows that two lines were taken for one.
    if any(abs(one.x - other.x) < abs(one.y - other.y) for one, other in pairwise(cells)):
        return None
    columns = [_column(at, cells, rows, headings.is_american) for at in range(len(cells))]
    if headings.is_american:
        shares = [cell.values[0] for cell in carbs if cell.unit == "%"]
        return _by_serving(columns[0], shares, headings)
    return _by_weight(columns, _has_more_columns(rows, len(cells)), headings)


def _by_serving(column: _Column, shares: list[float], headings: Headings) -> Packet:
    """An American label. If it has a second column, that is for the whole container."""
    nutrition, (size, unit) = column.nutrition, headings.serving or (None, "g")
    share_agrees = bool(shares) and sums.daily_share_agrees(nutrition.carbs_g, shares[0])
    weight_g = size and size * (_HEAVIEST_G_PER_ML if unit == "ml" else 1)
    is_possible = sums.is_possible(nutrition, weight_g)
    return Packet(
        Source.LABEL,
        per_100=nutrition.scaled(100 / size) if size and is_possible else None,
        per_serving=nutrition,
        serving_size=size if is_possible else None,
        unit=unit,
        is_by_serving=True,
        adds_up=is_possible and bool(column.energy_agrees or share_agrees),
    )


def _by_weight(columns: list[_Column], lacks_a_column: bool, headings: Headings) -> Packet:
    """A label of the European kind: for 100 g or ml, and perhaps for a serving as well."""
    unit = headings.unit
    for hundred, serving, size in _proportions(columns, headings):
        is_summed = hundred.energy_agrees or serving.energy_agrees
        # With the sugars in a row of their own, this row is not theirs.
        is_apart = hundred.energy_agrees is None and hundred.nutrition.sugars_g is not None
        if (is_summed or is_apart) and sums.is_possible(hundred.nutrition, 100):
            return Packet(Source.LABEL, hundred.nutrition, serving.nutrition, size, unit=unit)
    x = headings.x_of_100
    column = min(columns, key=lambda each: abs(each.x - (x or 0)))
    is_headed = x is not None and not (lacks_a_column and headings.is_nearer_a_serving(column.x))
    is_possible = sums.is_possible(column.nutrition, 100)
    adds_up = is_headed and is_possible and bool(column.energy_agrees)
    if headings.serving and len(columns) == 2:
        # The energy leaves a few grams open, so a serving's column that differs is not ignored.
        [other] = (each.nutrition.carbs_g for each in columns if each is not column)
        adds_up &= sums.in_proportion(column.nutrition.carbs_g, other, headings.serving[0])
    packet = Packet(Source.LABEL, column.nutrition, unit=unit, adds_up=adds_up)
    if headings.serving and headings.serving[0] != 100:
        size = headings.serving[0]
        if x is None:
            return replace(
                packet,
                per_100=column.nutrition.scaled(100 / size),
                per_serving=column.nutrition,
                serving_size=size,
            )
        if len(columns) == 1:
            return replace(
                packet, per_serving=column.nutrition.scaled(size / 100), serving_size=size
            )
    return packet


def _proportions(
    columns: list[_Column], headings: Headings
) -> Iterator[tuple[_Column, _Column, float]]:
    """The columns for 100 and for a serving, if a size on the label explains their ratio."""
    for size, hundred, serving in product(headings.sizes, columns, columns):
        if hundred is serving:
            continue
        pairs = zip(astuple(hundred.nutrition), astuple(serving.nutrition), strict=True)
        agree = [None not in pair and sums.in_proportion(*pair, size) for pair in pairs]
        # One pair of figures can fit a size by chance, and small amounts fit any.
        is_telling = hundred.nutrition.carbs_g >= 5 or agree[_ENERGY]
        if agree[0] and sum(agree) >= 3 and is_telling:
            yield hundred, serving, size


def _has_more_columns(rows: _Rows, count: int) -> bool:
    others = (Nutrient.FAT, Nutrient.PROTEIN, Nutrient.SUGARS)
    longer = [any(len(_amounts(row, n)) > count for row in rows.get(n, [])) for n in others]
    return sum(longer) > 1


def _column(at: int, carbs: list[Cell], rows: _Rows, is_american: bool) -> _Column:
    """Where a figure can be read in several ways, the way in which the energy adds up."""
    choices = [_choices(rows.get(nutrient, []), nutrient, at, carbs) for nutrient in _SUMMED]
    first = None
    for carbs_g, *others in product(carbs[at].values, *choices):
        nutrition = Nutrition(carbs_g or 0, *others)
        agrees = sums.energy_agrees(nutrition, 100, is_american)
        if agrees and sums.is_possible(nutrition, None):
            return _Column(carbs[at].x, nutrition, True)
        first = first or _Column(carbs[at].x, nutrition, agrees and False)
    assert first
    return first


def _choices(
    rows: list[list[Cell]], nutrient: Nutrient, at: int, carbs: list[Cell]
) -> Sequence[float | None]:
    values = []
    for row in rows[:2]:
        cells = _amounts(row, nutrient)
        for unit in ("kcal", "kj", "") if nutrient is Nutrient.ENERGY else (None,):
            same = [cell for cell in cells if unit in (None, cell.unit)]
            if cell := _in_column(same, at, carbs):
                values += [
                    round(v / sums.KJ_PER_KCAL, 1) if unit == "kj" else v for v in cell.values
                ]
    if nutrient is not Nutrient.ENERGY and carbs[at].values[0] % 1:
        # Small print loses its decimal marks. The carbs themselves are never mended so.
        values += [value / 10 for value in values if value >= 10 and not value % 1]
    return list(dict.fromkeys(values))[:3] or [None]


def _in_column(cells: list[Cell], at: int, carbs: list[Cell]) -> Cell | None:
    if len(cells) == len(carbs):
        return cells[at]
    below = (c for c in cells if min(carbs, key=lambda own: abs(own.x - c.x)) is carbs[at])
    return min(below, key=lambda cell: abs(cell.x - carbs[at].x), default=None)


def _amounts(row: list[Cell], nutrient: Nutrient) -> list[Cell]:
    units = ("kcal", "kj", "") if nutrient is Nutrient.ENERGY else ("g", "")
    return [cell for cell in row if cell.unit in units]
