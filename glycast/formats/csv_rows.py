"""CSV that a spreadsheet opens as it is."""

import csv
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from types import SimpleNamespace
from typing import Any

_ROWS_PER_CHUNK = 5000
# Text that has apostrophes before a formula gets one more, so that an import can take one off.
_LIKE_A_FORMULA = re.compile(r"'*\s*[-=+@\uff1d\uff0b\uff0d\uff20]")


def csv_chunks(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    yield heading(columns)
    remaining = iter(rows)
    while chunk := lines(columns, islice(remaining, _ROWS_PER_CHUNK)):
        yield b"".join(chunk)


def heading(columns: Sequence[str]) -> bytes:
    # Without the byte order mark Excel misreads every name outside ASCII.
    return BOM_UTF8 + _as_csv([columns])[0]


def lines(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> list[bytes]:
    """A column that a row lacks is left empty."""
    return _as_csv(
        [_as_data(cell) if isinstance(cell, str) else cell for cell in map(row.get, columns)]
        for row in rows
    )


def _as_data(text: str) -> str:
    """A spreadsheet would run text that begins like a formula."""
    return f"'{text}" if _LIKE_A_FORMULA.match(text) else text


def _as_csv(rows: Iterable[Iterable[Any]]) -> list[bytes]:
    written: list[str] = []
    # With text quoted, a semicolon cannot start a cell where that is the locale's separator.
    writer = csv.writer(SimpleNamespace(write=written.append), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(rows)
    return [line.encode() for line in written]
