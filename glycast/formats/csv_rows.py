"""CSV that a spreadsheet opens as it is."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from io import StringIO
from itertools import islice
from typing import Any

_ROWS_PER_CHUNK = 5000
_FORMULA_STARTS = tuple("=+-@\N{FULLWIDTH EQUALS SIGN}\N{FULLWIDTH PLUS SIGN}")
_FORMULA_STARTS += tuple("\N{FULLWIDTH HYPHEN-MINUS}\N{FULLWIDTH COMMERCIAL AT}")


def csv_chunks(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    """A column that a row lacks is left empty."""
    # Without the byte order mark Excel misreads every name outside ASCII.
    yield _lines([columns]).encode("utf-8-sig")
    cells = ([_as_data(row.get(column)) for column in columns] for row in rows)
    while chunk := _lines(islice(cells, _ROWS_PER_CHUNK)):
        yield chunk.encode()


def _as_data(cell: Any) -> Any:
    """A spreadsheet would run text that begins like a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell


def _lines(rows: Iterable[Iterable[Any]]) -> str:
    text = StringIO()
    # With text quoted, a semicolon cannot start a cell where that is the locale's separator.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return text.getvalue()
