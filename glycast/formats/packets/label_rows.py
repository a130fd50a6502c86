"""Which amounts of a label stand in which nutrient's row."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glycast.formats.packets.label_words import Amount, Nutrient, amounts_in, names_in
from glycast.formats.packets.printed import Printed

# How far from its name's line an amount may stand, in heights of the text. Energy's kJ and kcal
# are often on two lines.
_ROW_REACH = 0.75
_ENERGY_REACH = 2.2
_WORD = re.compile(r"[a-z]{5}")
# Beyond this many characters after a name, a number belongs to something else.
_MOST_BETWEEN = 45


class Cell(NamedTuple):
    values: tuple[float, ...]
    unit: str
    x: float
    y: float


class _Row(NamedTuple):
    nutrient: Nutrient
    # Of the end of its name.
    x: float
    y: float
    height: float
    cells: list[Cell]


def rows_of(runs: Sequence[Printed]) -> dict[Nutrient, list[list[Cell]]]:
    """For each nutrient, the cells of every row that names it, from top to bottom.

    The runs are level, and their text is `plain`.
    """
    rows: list[_Row] = []
    loose: list[Cell] = []
    for at, run in enumerate(runs):
        if own := list(_rows_in(run)):
            rows += own
            if not own[-1].cells:
                own[-1].cells.extend(_carried_over(run, runs[at + 1 :]))
        elif not _WORD.search(run.text):
            loose += [_cell(run, amount) for amount in amounts_in(run.text)]
    for cell in loose:
        if row := _row_for(cell, rows):
            row.cells.append(cell)
    found = defaultdict(list)
    for row in rows:
        if row.cells:
            found[row.nutrient].append(sorted(row.cells, key=lambda cell: cell.x))
    return found


def _rows_in(run: Printed) -> Iterator[_Row]:
    """A line of running text holds several. One name in several languages is one."""
    names, amounts = names_in(run.text), amounts_in(run.text)
    if amounts and amounts[0].unit in ("kj", "kcal") and not names and _WORD.search(run.text):
        yield _Row(Nutrient.ENERGY, run.x, run.y, run.height, [_cell(run, a) for a in amounts])
    for at, name in enumerate(names):
        following = names[at + 1] if at + 1 < len(names) else None
        end = following.start if following else len(run.text)
        own = [amount for amount in amounts if name.end <= amount.start < end]
        if own and own[0].start - name.end > _MOST_BETWEEN:
            own = []
        if own or not following:
            cells = [_cell(run, amount) for amount in own]
            yield _Row(name.nutrient, run.x_at(name.end), run.y, run.height, cells)


def _carried_over(run: Printed, below: Sequence[Printed]) -> list[Cell]:
    """In running text, the amount for a name that ends one line begins the next."""
    if not amounts_in(run.text):
        return []
    for line in below:
        is_next = 0.4 < (line.y - run.y) / run.height < 1.6
        if is_next and abs(line.x_at(0) - run.x_at(0)) < 3 * run.height:
            return [_cell(line, amount) for amount in amounts_in(line.text) if amount.start < 3]
    return []


def _row_for(cell: Cell, rows: Sequence[_Row]) -> _Row | None:
    is_energy = cell.unit in ("kj", "kcal")
    to_the_left = [row for row in rows if row.x < cell.x]
    if is_energy:
        to_the_left = [row for row in to_the_left if row.nutrient is Nutrient.ENERGY]
    reach = _ENERGY_REACH if is_energy else _ROW_REACH
    level = [row for row in to_the_left if abs(row.y - cell.y) <= reach * row.height]
    if not level:
        return None
    # Of two tables side by side, it is in the nearer.
    nearest = min(level, key=lambda row: abs(row.y - cell.y))
    beside = [row for row in level if abs(row.y - nearest.y) < 0.3 * row.height]
    return max(beside, key=lambda row: row.x)


def _cell(run: Printed, amount: Amount) -> Cell:
    return Cell(amount.values, amount.unit, run.x_at((amount.start + amount.end) / 2), run.y)
