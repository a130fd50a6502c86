"""Delimited text: walking the rows under each header."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain, groupby, islice
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from glycast.domain.errors import InvalidInputError
from glycast.formats.vendors import cells
from glycast.formats.vendors.findings import Findings
from glycast.formats.vendors.headers import (
    ABSENT,
    MOST_COLUMNS,
    Header,
    Row,
    has_moment,
    possible_headers,
    record_at,
)

# Rows that follow one another, and the line on which each begins.
_Chunk: TypeAlias = tuple[Sequence[int], list[Row]]

UNKNOWN_TABLE = "rows of a table in no known layout"
_ROWS_PER_CHUNK = 200
_MOST_TITLE_LINES = 3
_NUMBER = re.compile(r"[\d.,]+")
_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 40
_SWALLOWED_ROW = re.compile(r"[\r\n][^\r\n]*\d:\d\d[^\r\n]*[,;\t]\s*\d")


class SensorColumns(NamedTuple):
    """Of a format in which every row with a glucose value is a reading, and nothing else."""

    time: int
    glucose: int
    # Those that together name the device.
    device: tuple[int, ...] = ()
    glucose_of: Callable[[str], float] = cells.glucose


class TableFormat(NamedTuple):
    name: str
    recognises: Callable[[Header], bool]
    read: Callable[["Table", Findings], None]


class Table:
    """The rows under one header. Where another header follows, reading stops at it."""

    def __init__(
        self, header: Header, delimiter: str, is_quoted: bool, lines: Iterator[str], line: int
    ) -> None:
        """`lines` follow the header, which ends on `line`."""
        self.has_quoted_header = is_quoted
        self.header, self.delimiter = header, delimiter
        self._lines, self._line = lines, line
        self.width = len(header.cells)
        self._unread: _Chunk = ((), [])
        self._next_header: Header | None = None
        # Rejected rows of mere words, which are a title if a header comes next.
        self._titles: list[tuple[int, Row, str]] = []

    def read(
        self,
        read_row: Callable[[Row], None],
        found: Findings,
        *,
        sensor: SensorColumns | None = None,
        with_header: bool = False,
        any_width: bool = False,
        unquoted: bool = False,
    ) -> None:
        """A row for which `read_row` raises ValueError is rejected, and the others still count.

        With `sensor`, `read_row` gets only the rows that are not readings.
        """
        # Without a header, rows as wide above the one that was recognised are damaged data.
        top = enumerate([*self.header.above, self.header.cells], 1) if with_header else ()
        first = {line: list(row) for line, row in top if len(row) == self.width}
        if not with_header:
            self._count_table_above(found)
        chunks = chain([(list(first), list(first.values())), self._unread], self._chunks(unquoted))
        for lines, rows in chunks:
            done = 0
            for are_readings, length in self._runs(rows, sensor):
                run = slice(done, done + length)
                if (
                    sensor
                    and are_readings
                    and self._try_readings(lines[run], rows[run], sensor, found)
                ):
                    done += length
                    continue
                for found.row, row in zip(lines[run], rows[run], strict=True):
                    done += 1
                    self._read_one(row, read_row, found, sensor, any_width)
                    if self._next_header:
                        self._unread = (lines[done:], rows[done:])
                        return
        self._reject_titles(found)

    def following(self) -> "Table | None":
        """The table at whose header `read` stopped."""
        if not self._next_header:
            return None
        table = Table(
            self._next_header, self.delimiter, self.has_quoted_header, self._lines, self._line
        )
        table._unread = self._unread
        return table

    def _runs(self, rows: list[Row], sensor: SensorColumns | None) -> list[tuple[bool, int]]:
        """Readings are nearly all of a large file, so whole ones are taken many at a time."""
        if not sensor:
            return [(False, len(rows))]
        width, glucose = self.width, sensor.glucose
        are_readings = [len(row) == width and row[glucose] != "" for row in rows]
        return [(is_reading, len(list(run))) for is_reading, run in groupby(are_readings)]

    def _try_readings(
        self, lines: Sequence[int], rows: list[Row], at: SensorColumns, found: Findings
    ) -> bool:
        """If one is bad none is taken, and they are read one by one."""
        try:
            _read_readings(lines, rows, at, found)
        except ValueError:
            return False
        return True

    def _read_one(
        self,
        row: Row,
        read_row: Callable[[Row], None],
        found: Findings,
        sensor: SensorColumns | None,
        any_width: bool,
    ) -> None:
        missing = self.width - len(row)
        try:
            if missing < 0 and not any_width and "".join(row[missing:]).strip():
                raise ValueError("has more cells than the header; is a decimal comma unquoted?")
            if any(map(str.strip, row)):
                padded = row + [""] * (max(missing, 0) + 1)
                if sensor and padded[sensor.glucose].strip():
                    return _read_readings([found.row], [padded], sensor, found)
                found.device = device_in(padded, sensor.device) if sensor else found.device
                read_row(padded)
        except ValueError as error:
            self._reject_unless_heading(row, str(error), found)

    def _reject_unless_heading(self, row: Row, reason: str, found: Findings) -> None:
        line = found.row
        above = [title for title in self._titles if line - title[0] <= _MOST_TITLE_LINES]
        if row == self.header.cells or (not has_moment(row) and _is_header(row, self.header)):
            self._titles = [title for title in self._titles if title not in above]
            self._reject_titles(found)
            if row != self.header.cells:
                self._next_header = Header(row, [title[1] for title in above])
        elif any(_NUMBER.fullmatch(cell.strip()) for cell in row) or row[0][:1].isdigit():
            self._reject_titles(found)
            found.reject(reason)
        else:
            self._titles = [title for title in self._titles if title not in above]
            self._reject_titles(found)
            self._titles = [*above, (line, row, reason)]

    def _reject_titles(self, found: Findings) -> None:
        line = found.row
        for found.row, _, reason in self._titles:
            found.reject(reason)
        found.row, self._titles = line, []

    def _count_table_above(self, found: Findings) -> None:
        above = self.header.above
        starts = (at for at, row in enumerate(above) if Header(row).heads_timed_rows)
        if rows := sum(map(has_moment, above[next(starts, len(above)) :])):
            found.leave_out(UNKNOWN_TABLE, rows)

    def _chunks(self, unquoted: bool) -> Iterator[_Chunk]:
        reader = csv.reader(
            self._lines,
            delimiter=self.delimiter,
            skipinitialspace=not unquoted,
            quoting=csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL,
        )
        offset, cut_rows = self._line, map(itemgetter(slice(MOST_COLUMNS + 1)), reader)
        while True:
            rows: list[Row] = []
            start = self._line + 1
            try:
                rows += islice(cut_rows, _ROWS_PER_CHUNK)
            except csv.Error:
                raise _unclosed_quote(_lines_of([*rows, []], start)[-1]) from None
            if not rows:
                return
            self._line = offset + reader.line_num
            is_a_line_each = self._line + 1 - start == len(rows)
            yield range(start, self._line + 1) if is_a_line_each else _lines_of(rows, start), rows


def device_in(row: Row, columns: tuple[int, ...]) -> str:
    return " ".join([row[column] for column in columns if column != ABSENT])


def _read_readings(
    lines: Sequence[int], rows: list[Row], at: SensorColumns, found: Findings
) -> None:
    stamps = list(map(found.clock.stamp, map(itemgetter(at.time), rows)))
    values = list(map(at.glucose_of, map(itemgetter(at.glucose), rows)))
    names = [map(itemgetter(column), rows) for column in at.device if column != ABSENT]
    devices = list(map(" ".join, zip(*names, strict=True))) if names else [""] * len(rows)
    found.readings(lines, stamps, values, devices)


def _is_header(row: Row, current: Header) -> bool:
    header = Header(row[:MOST_COLUMNS])
    return header.heads_timed_rows or header.names[:3] == current.names[:3]


def _lines_of(rows: list[Row], start: int) -> list[int]:
    """Where cells hold line breaks. A cell that holds whole rows began at a stray quote."""
    lengths = (1 + sum(cell.count("\n") for cell in row) for row in rows[:-1])
    lines = list(accumulate(lengths, initial=start))
    for line, row in zip(lines, rows, strict=True):
        if any(map(_SWALLOWED_ROW.search, row)):
            raise _unclosed_quote(line)
    return lines


def _unclosed_quote(line: int) -> InvalidInputError:
    return InvalidInputError(f"Line {line} opens a quote that does not close.")


def find_table(
    lines: Iterator[str], formats: Sequence[TableFormat]
) -> tuple[TableFormat, Table] | None:
    """The first of the formats whose header is near the top, under any delimiter."""
    top = list(islice(lines, _LINES_ABOVE_HEADER))
    candidates = [
        (line, delimiter, header)
        for delimiter in _DELIMITERS
        for line, header in possible_headers(top, delimiter)
    ]
    candidates.sort(key=lambda candidate: (candidate[0], -candidate[2].width))
    for table_format in formats:
        for line, delimiter, header in candidates:
            if table_format.recognises(header):
                last = line - 1 + len(record_at(top, line))
                rest = chain(top[last:], lines)
                return table_format, Table(header, delimiter, '"' in top[line - 1], rest, last)
    return None
