"""Folders of labelled motion: `DATASET/PERSON.csv.gz`.

The columns are `recording`, `t` in seconds, `ax` to `gz`, `label` and `original_label`.
"""

import csv
import gzip
import zlib
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np

from glycast.domain.errors import InvalidInputError
from glycast.domain.motion import MOTION_COLUMNS, Motion, Recording

_numbers = itemgetter("t", *MOTION_COLUMNS)


def read_recordings(folder: Path) -> list[Recording]:
    paths = sorted(folder.resolve().rglob("*.csv.gz"))
    if not paths:
        raise InvalidInputError(f"no .csv.gz file was found under {folder}")
    try:
        return [recording for path in paths for recording in _read_person(path)]
    except KeyError as column:
        raise InvalidInputError(f"the files under {folder} need a column {column}") from None


def _read_person(path: Path) -> Iterator[Recording]:
    with gzip.open(path, "rt", encoding="utf-8-sig", newline="") as file:
        reader = csv.DictReader(file, restval="")
        try:
            for _, rows in groupby(reader, itemgetter("recording")):
                yield _recording(path, list(rows))
        except (ValueError, OSError, EOFError, csv.Error, zlib.error) as error:
            raise InvalidInputError(f"{path}, by line {reader.line_num}: {error}") from None


def _recording(path: Path, rows: list[dict[str, str]]) -> Recording:
    numbers = np.array([_numbers(row) for row in rows], np.float64)
    seconds = numbers[-1, 0] - numbers[0, 0]
    if not (seconds > 0 and np.isfinite(numbers).all()):
        raise ValueError("a recording needs finite numbers, and a `t` that rises")
    return Recording(
        dataset=path.parent.name,
        person=path.name.removesuffix(".csv.gz"),
        motion=Motion(round((len(rows) - 1) / seconds, 3), numbers[:, 1:].astype(np.float32)),
        labels=np.array([row["label"] for row in rows]),
        original_label=rows[0]["original_label"],
    )
