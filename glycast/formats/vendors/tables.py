"""Delimited text: finding the header, naming the columns and walking the rows."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, TypeAlias

from glycast.domain.errors import InvalidInputError
from glycast.domain.glucose import Unit
from glycast.formats.vendors.cells import column_name, unit_in
from glycast.formats.vendors.findings import Findings

Row: TypeAlias = list[str]

# Every row ends with an empty cell, so a column that a file lacks reads as empty.
ABSENT = -1
_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 40
_MOST_COLUMNS = 1000
_MOST_BREAKS_IN_HEADER = 4
_SWALLOWED_ROW = re.compile(r"[\r\n][^\r\n]*\d:\d\d[^\r\n]*[,;\t]\s*\d")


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


class Table:
    def __init__(
        self, header: Header, delimiter: str, is_quoted: bool, lines: Iterator[str], line: int
    ) -> None:
        """`lines` follow the header, which ends on `line`."""
        self.has_quoted_header = is_quoted
        self.header, self.delimiter = header, delimiter
        self._lines, self._header_line = lines, line
        self.width = len(header.cells)

    def read(
        self,
        read_row: Callable[[Row], None],
        found: Findings,
        *,
        with_header: bool = False,
        any_width: bool = False,
        unquoted: bool = False,
    ) -> None:
        """A row for which `read_row` raises ValueError is rejected, and the others still count."""
        rows = self._numbered_rows(unquoted)
        # Without a header, rows as wide above the one that was recognised are damaged data.
        top = enumerate([*self.header.above, self.header.cells], 1) if with_header else ()
        first = [(line, list(row)) for line, row in top if len(row) == self.width]
        for found.row, row in chain(first, rows):
            missing = self.width - len(row)
            if missing < 0 and not any_width and "".join(row[missing:]).strip():
                found.reject("has more cells than the header; is a decimal comma unquoted?")
            elif any(map(str.strip, row)):
                row += [""] * (missing + 1) if missing > 0 else [""]
                try:
                    read_row(row)
                except ValueError as error:
                    found.reject(str(error))

    def _numbered_rows(self, unquoted: bool) -> Iterator[tuple[int, Row]]:
        reader = csv.reader(
            self._lines,
            delimiter=self.delimiter,
            skipinitialspace=not unquoted,
            quoting=csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL,
        )
        start = self._header_line + 1
        try:
            for row in reader:
                end = self._header_line + reader.line_num
                if end > start and any(map(_SWALLOWED_ROW.search, row)):
                    raise csv.Error
                yield start, row
                start = end + 1
        except csv.Error:
            raise InvalidInputError(f"Line {start} opens a quote that does not close.") from None


class TableFormat(NamedTuple):
    name: str
    recognises: Callable[[Header], bool]
    read: Callable[[Table, Findings], None]


def find_table(
    lines: Iterator[str], formats: Sequence[TableFormat]
) -> tuple[TableFormat, Table] | None:
    """The first of the formats whose header is near the top, under any delimiter."""
    top = list(islice(lines, _LINES_ABOVE_HEADER))
    candidates = [
        (line, delimiter, header)
        for delimiter in _DELIMITERS
        for line, header in _possible_headers(top, delimiter)
    ]
    candidates.sort(key=lambda candidate: (candidate[0], -candidate[2].width))
    for table_format in formats:
        for line, delimiter, header in candidates:
            if table_format.recognises(header):
                last = line - 1 + len(_record_at(top, line))
                rest = chain(top[last:], lines)
                return table_format, Table(header, delimiter, '"' in top[line - 1], rest, last)
    return None


def _record_at(top: list[str], line: int) -> list[str]:
    """A heading can have line breaks in it, but a stray quote must not take in the whole top."""
    records = (top[line - 1 : line + more] for more in range(_MOST_BREAKS_IN_HEADER + 1))
    whole = (lines for lines in records if "".join(lines).count('"') % 2 == 0)
    return next(whole, top[line - 1 : line])


def _possible_headers(top: list[str], delimiter: str) -> Iterator[tuple[int, Header]]:
    above: list[Row] = []
    for line in range(1, len(top) + 1):
        lines = _record_at(top, line)
        fits = sum(map(len, lines)) < csv.field_size_limit()
        cells = next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True)) if fits else []
        if 1 < len(cells) <= _MOST_COLUMNS:
            yield line, Header(cells, list(above))
        above.append(cells)
