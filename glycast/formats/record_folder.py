"""Folders of research records: `DATASET/SUBJECT/{glucose,insulin,meals,activity,sleep}.csv.gz`.

Times are clock times with no zone. They are read as UTC, which keeps the time of day.
"""

import csv
import gzip
import math
import zlib
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import TypeAlias, TypeVar
from zoneinfo import ZoneInfo

import numpy as np

from glycast.domain.entries import ActivityEpoch, Dose, DoseKind, Meal, Reading, Sleep
from glycast.domain.errors import InvalidInputError
from glycast.domain.glucose import Unit, checked_mg_dl
from glycast.domain.record import Person, Record
from glycast.domain.time import MINUTE, Instant

Row: TypeAlias = dict[str, str]
Item = TypeVar("Item")

_EPOCH = datetime.fromisoformat("1970-01-01")
_SECOND = timedelta(seconds=1)
_LONGEST_ACTIVITY_EPOCH_SECONDS = 15 * MINUTE


def read_people(folder: Path) -> Iterator[Person]:
    """Everyone in a folder of data sets, in one data set's folder, or in one person's."""
    folder = folder.resolve()
    homes = sorted({path.parent for path in folder.rglob("glucose.csv*")})
    if not homes:
        raise InvalidInputError(f"no glucose.csv or glucose.csv.gz was found under {folder}")
    roots = {home.parent.parent for home in homes}
    listed = dict(pair for root in roots for pair in _read(root, "subjects", _subject))
    for home in homes:
        diabetes_type, cadence_minutes = listed.get((home.parent.name, home.name), (None, None))
        yield Person(home.parent.name, home.name, diabetes_type, cadence_minutes, read_record(home))


def read_record(folder: Path) -> Record:
    readings = sorted(dict(_read(folder, "glucose", _reading)).items())
    meals = (meal for meal in _read(folder, "meals", _meal) if meal)
    return Record(
        zone=ZoneInfo("UTC"),
        reading_times=np.array([time for time, _ in readings], dtype=np.int64),
        reading_mg_dl=np.array([mg_dl for _, mg_dl in readings], dtype=np.float64),
        doses=sorted(_read(folder, "insulin", _dose), key=lambda dose: dose.time),
        meals=sorted(meals, key=lambda meal: meal.time),
        activity=_epochs(_read(folder, "activity", _activity)),
        sleep=sorted(_read(folder, "sleep", _sleep), key=lambda sleep: sleep.time),
    )


def _read(folder: Path, name: str, parse: Callable[[Row], Item]) -> list[Item]:
    for path, opener in ((folder / f"{name}.csv.gz", gzip.open), (folder / f"{name}.csv", open)):
        if path.exists():
            with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
                return _parse(path, csv.DictReader(file, restval="", skipinitialspace=True), parse)
    return []


def _parse(path: Path, rows: "csv.DictReader[str]", parse: Callable[[Row], Item]) -> list[Item]:
    try:
        rows.fieldnames = [name.strip().lower() for name in rows.fieldnames or ()]
        return [parse(_within_header(row)) for row in rows if any(row.values())]
    except KeyError as column:
        raise InvalidInputError(f"{path} needs a comma-separated column {column}") from None
    except (ValueError, OSError, EOFError, csv.Error, zlib.error) as error:
        raise InvalidInputError(f"{path}, line {rows.line_num}: {error}") from None


def _within_header(row: Row) -> Row:
    # An unquoted decimal comma would otherwise lose its fraction in silence.
    if None in row:
        raise ValueError("has more values than the header has columns")
    return row


def _time(text: str) -> Instant:
    moment = datetime.fromisoformat(text.strip())
    if moment.tzinfo:
        raise ValueError(f"{text} has a UTC offset; give the clock time without one")
    return (moment - _EPOCH) // _SECOND


def _amount(text: str) -> float:
    if not 0 <= (amount := float(text)) < math.inf:
        raise ValueError(f"{text} is not an amount")
    return amount


def _optional_amount(row: Row, column: str) -> float | None:
    return _amount(row[column]) if row.get(column) else None


def _subject(row: Row) -> tuple[tuple[str, str], tuple[str, int]]:
    return (row["dataset"], row["subject"]), (row["diabetes_type"], int(row["cadence_min"]))


def _reading(row: Row) -> Reading:
    return Reading(_time(row["time"]), checked_mg_dl(float(row["mg_dl"]), Unit.MG_DL))


def _dose(row: Row) -> Dose:
    time, kind, amount = _time(row["time"]), DoseKind(row["kind"]), _amount(row["units"])
    if kind is DoseKind.BASAL_RATE:
        return Dose(time, kind, units_per_hour=amount)
    return Dose(time, kind, units=amount)


def _meal(row: Row) -> Meal | None:
    if not row["carbs_g"]:
        return None
    protein_g, fat_g = _optional_amount(row, "protein_g"), _optional_amount(row, "fat_g")
    return Meal(_time(row["time"]), _amount(row["carbs_g"]), protein_g, fat_g)


def _sleep(row: Row) -> Sleep:
    return Sleep(_time(row["start"]), _time(row["end"]))


def _activity(row: Row) -> tuple[Instant, float | None, float | None]:
    return _time(row["time"]), _optional_amount(row, "steps"), _optional_amount(row, "heart_rate")


def _epochs(rows: list[tuple[Instant, float | None, float | None]]) -> list[ActivityEpoch]:
    """The files give no length. Steps last until the next count; a heart rate is an instant's."""
    counts = sorted((time, steps) for time, steps, _ in rows if steps is not None)
    ends = [time for time, _ in counts[1:]] + [math.inf]
    epochs = [
        ActivityEpoch(time, int(min(end - time, _LONGEST_ACTIVITY_EPOCH_SECONDS)), round(steps))
        for (time, steps), end in zip(counts, ends, strict=False)
    ]
    epochs += [ActivityEpoch(time, MINUTE, heart_rate=rate) for time, _, rate in rows if rate]
    return sorted(epochs, key=lambda epoch: epoch.time)
