"""Tables of people: a health survey, or patients described by Active Sense's dimensions."""

import csv
import gzip
import math
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO, TypeAlias, TypeVar

from glycast.domain.errors import InvalidInputError
from glycast.domain.risk import DIMENSIONS, Answers, Respondent, Sex, Traits
from glycast.formats.vendors import cells

Row: TypeAlias = dict[str, str]
Item = TypeVar("Item")

_DIAGNOSED = "diagnosed_diabetes"
_WORDS = {
    "gender": {"male": 1.0, "female": 0.0},
    "blood_pressure": {"low": 0.0, "normal": 0.5, "high": 1.0},
}
_HIGHEST = {"age": 120, "gender": 1, "relatives_share": 1, "blood_pressure": 1, "bmi": 150}
_MINUTES_A_DAY = 24 * 60
_FEWEST_DIMENSIONS = 3
_MOST_TITLE_LINES = 20


def read_survey(path: Path) -> list[Respondent]:
    """The columns are the fields of `Answers`, with the cycle, the diagnosis and the tests."""
    return _read(path, _respondent)


def read_cohort(path: Path) -> list[Traits | Respondent]:
    """Either kind of table. A survey is known by its column of diagnoses."""
    return _read(path, lambda row: _respondent(row) if _DIAGNOSED in row else _traits(row))


def _read(path: Path, parse: Callable[[Row], Item]) -> list[Item]:
    opener = gzip.open if path.suffix == ".gz" else open
    line = 1
    try:
        with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
            lines_above = _skip_titles(file)
            names, delimiter = _header(file.readline())
            items, reader = [], csv.reader(file, delimiter=delimiter)
            for row in reader:
                line = lines_above + reader.line_num + 1
                if any(map(str.strip, row[len(names) :])):
                    raise ValueError("has more values than the header has columns")
                if any(map(str.strip, row)):
                    items.append(parse(dict(zip(names, row + [""] * len(names), strict=False))))
            return items
    except KeyError as column:
        raise InvalidInputError(f"{path} needs a column {column}") from None
    except (ValueError, OSError, EOFError, csv.Error, zlib.error) as error:
        raise InvalidInputError(f"{path}, line {line}: {error}") from None


def _header(line: str) -> tuple[list[str], str]:
    delimiter = max(",;\t", key=line.count)
    names = next(csv.reader([line], delimiter=delimiter), [])
    return ["_".join(name.lower().split()) for name in names], delimiter


def _skip_titles(file: TextIO) -> int:
    """Up to the first line that names two known columns; nothing if none near the top does."""
    known = {*DIMENSIONS, *Answers.__slots__}
    top = [file.readline() for _ in range(_MOST_TITLE_LINES)]
    count = next((n for n, line in enumerate(top) if len(known & {*_header(line)[0]}) > 1), 0)
    file.seek(0)
    for _ in range(count):
        file.readline()
    return count


def _respondent(row: Row) -> Respondent:
    answers: dict[str, Any] = {n: _optional(row, n) for n in Answers.__slots__ if n != "sex"}
    answers |= {name: _number(row, name) for name in ("age", "bmi")}
    return Respondent(
        row["cycle"],
        Answers(sex=Sex(row["sex"].strip().lower()), **answers),
        bool(_number(row, _DIAGNOSED)),
        _number(row, "hba1c_pct"),
        _optional(row, "fasting_glucose_mgdl"),
    )


def _traits(row: Row) -> Traits:
    if unknown := next((name for name in row if name not in (*DIMENSIONS, "id", "")), None):
        raise ValueError(f"the column {cells.quoted(unknown)} is none of {', '.join(DIMENSIONS)}")
    traits = {name: _trait(row, name) for name in DIMENSIONS if row.get(name, "").strip()}
    if len(traits) < _FEWEST_DIMENSIONS:
        raise ValueError(f"a patient needs at least {_FEWEST_DIMENSIONS} of the dimensions")
    return traits


def _trait(row: Row, name: str) -> float:
    named = _WORDS.get(name, {}).get(cells.word(row[name]))
    return _number(row, name, _HIGHEST.get(name, _MINUTES_A_DAY)) if named is None else named


def _optional(row: Row, name: str) -> float | None:
    return _number(row, name) if row.get(name, "").strip() else None


def _number(row: Row, name: str, highest: float = math.inf) -> float:
    if not 0 <= (value := cells.number(row[name], name)) <= highest:
        raise ValueError(f"{name}: must be between 0 and {highest:g}")
    return value
