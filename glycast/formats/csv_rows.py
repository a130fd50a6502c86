"""CSV that a spreadsheet opens as it is."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from io import StringIO
from itertools import islice
from typing import Any

_ROWS_PER_CHUNK = 5000
# Text that has apostrophes before a formula gets one more, so that an import can take one off.
_LIKE_A_FORMULA = re.compile(r"'*\s*[-=+@\uff1d\uff0b\uff0d\uff20]")


def csv_chunks(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    yield heading(columns)
    remaining = iter(rows)
    while chunk := lines(columns, islice(remaining, _ROWS_PER_CHUNK)):
        yield chunk


def heading(columns: Sequence[str]) -> bytes:
    # Without the byte order mark Excel misreads every name outside ASCII.
    return _as_csv([columns]).encode("utf-8-sig")


def lines(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> bytes:
    """A column that a row lacks is left empty."""
    return _as_csv(map(_as_data, map(row.get, columns)) for row in rows).encode()


def _as_data(cell: Any) -> Any:
    """A spreadsheet would run text that begins like a formula."""
    return f"'{cell}" if isinstance(cell, str) and _LIKE_A_FORMULA.match(cell) else cell


def _as_csv(rows: Iterable[Iterable[Any]]) -> str:
    text = StringIO()
    # With text quoted, a semicolon cannot start a cell where that is the locale's separator.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return text.getvalue()
