"""What the page shows, already worded and in the reader's unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Values: TypeAlias = NDArray[np.float64]


class Paper(StrEnum):
    A4 = "a4"
    LETTER = "letter"


class Row(NamedTuple):
    cells: Sequence[str]
    # Its last cell is set off, as something to look at.
    is_marked: bool = False


class Table(NamedTuple):
    heading: Sequence[str]
    rows: Sequence[Row]


class Scale(NamedTuple):
    """The glucose axis. It grows past `top` rather than cut a value off."""

    unit: str
    top: float
    ticks: dict[float, str]
    target: tuple[float, float]


class DayTile(NamedTuple):
    label: str
    note: str
    # Minutes of the day and glucose, for each unbroken run.
    lines: Sequence[tuple[Values, Values]]
    # Carbs and insulin, each with its label.
    amounts: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Sheet:
    name: str
    details: str
    patient_id: str
    dates: str
    period_note: str
    caution: str | None
    # By the band's name, from high to low like the rows of `ranges`.
    band_percents: dict[str, float]
    ranges: Table
    statistics: Table
    goals: Table
    episodes: Table
    # Carbs and insulin; empty if none were logged, or the reader may not see them.
    average_day: Sequence[str]
    scale: Scale
    profile_note: str
    profile_minutes: Values
    # NaN where a percentile is not known.
    percentiles: dict[int, Values]
    days_title: str
    days: Sequence[DayTile]
    footer: Sequence[str]
