"""A table's header: finding it under a title, and naming its columns."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from glycast.domain.glucose import Unit
from glycast.formats.vendors.cells import column_name, unit_in, word

Row: TypeAlias = list[str]

# Every row ends with an empty cell, so a column that a file lacks reads as empty.
ABSENT = -1
MOST_COLUMNS = 1000
DATE_NAMES = ("date", "day", "datum", "fecha", "data")
TIME_NAMES = ("time", "zeit", "uhrzeit", "hora", "heure", "tijd", "ora")
_MOST_BREAKS_IN_HEADER = 4
_MOMENT = re.compile(r"\d:\d\d|\d{5}|\d[-/.]\d+[-/.]\d")
_MOMENT_NAME = re.compile("timestamp|datetime|createdat|zeitstempel")


class Header:
    def __init__(self, cells: Row, above: Sequence[Row] = ()) -> None:
        self.cells = cells
        self.names = [column_name(cell) for cell in cells]
        self.above = above
        self.width = max((at + 1 for at, cell in enumerate(cells) if cell.strip()), default=0)

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if 0 <= column < len(self.cells) else ""

    def find(self, *names: str, where: Callable[[str], bool] = lambda _: True) -> int:
        """The column with the earliest of the names, spelt as `column_name` gives them."""
        columns = (at for name in names for at, own in enumerate(self.names) if own == name)
        return next((at for at in columns if where(self.cells[at])), ABSENT)

    def has(self, *names: str) -> bool:
        return all(name in self.names for name in names)

    def unit(self, column: int) -> Unit | None:
        return unit_in(self[column])

    def find_like(self, pattern: str, where: Callable[[str], bool] = lambda _: True) -> int:
        """The first column whose whole heading, as a `word`, holds the pattern."""
        found = (at for at, cell in enumerate(self.cells) if re.search(pattern, word(cell)))
        return next((at for at in found if where(self.cells[at])), ABSENT)

    @property
    def heads_timed_rows(self) -> bool:
        """Whether it is the header of some table of events, in a known format or not."""
        has_time = self.find(*DATE_NAMES, *TIME_NAMES) != ABSENT
        is_timed = has_time or any(map(_MOMENT_NAME.search, self.names))
        return is_timed and self.width > 1 and not has_moment(self.cells)


def has_moment(row: Row) -> bool:
    """Whether a cell looks like a date or a time, which no header's does."""
    return any(map(_MOMENT.search, row))


def record_at(top: list[str], line: int) -> list[str]:
    """A heading can have line breaks in it, but a stray quote must not take in the whole top."""
    records = (top[line - 1 : line + more] for more in range(_MOST_BREAKS_IN_HEADER + 1))
    whole = (lines for lines in records if "".join(lines).count('"') % 2 == 0)
    return next(whole, top[line - 1 : line])


def possible_headers(top: list[str], delimiter: str) -> Iterator[tuple[int, Header]]:
    above: list[Row] = []
    for line in range(1, len(top) + 1):
        lines = record_at(top, line)
        fits = sum(map(len, lines)) < csv.field_size_limit()
        cells = next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True)) if fits else []
        if 1 < len(cells) <= MOST_COLUMNS:
            yield line, Header(cells, list(above))
        above.append(cells)
