"""What a person's days are made of."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby

import numpy as np

from glycast.analysis.periods import Period
from glycast.domain.motion import Activity, ActivitySpan
from glycast.domain.time import MINUTE

PROFILE_DAYS = 30
_NOT_COUNTED = (Activity.IRRELEVANT, Activity.UNKNOWN)


@dataclass(frozen=True, slots=True)
class Profile:
    # For each local day, the minutes of each activity, `irrelevant` and `unknown` included.
    days: dict[date, dict[Activity, float]]
    days_with_data: int
    # The percentage of the period that was recognised as an activity.
    coverage: float
    minutes_a_day: dict[Activity, float]


def profile_of(spans: Sequence[ActivitySpan], period: Period) -> Profile:
    """The spans do not overlap."""
    starts, ends = np.array([span[:2] for span in spans], np.int64).reshape(-1, 2).T
    labels = np.array([span.label for span in spans], str)
    days, totals = {}, Counter[Activity]()
    for day in period.days():
        seconds = np.minimum(ends, day.end) - np.maximum(starts, day.start)
        spent = {
            Activity(label): int(seconds[(labels == label) & (seconds > 0)].sum())
            for label in np.unique(labels[seconds > 0])
        }
        days[day.first_day] = {label: total / MINUTE for label, total in spent.items()}
        totals.update({label: s for label, s in spent.items() if label not in _NOT_COUNTED})
    with_data = sum(any(label not in _NOT_COUNTED for label in day) for day in days.values())
    return Profile(
        days,
        with_data,
        coverage=100 * totals.total() / max(period.end - period.start, 1),
        minutes_a_day={label: total / MINUTE / with_data for label, total in totals.items()},
    )


def thinned(spans: Sequence[ActivitySpan], most: int) -> list[ActivitySpan]:
    """Each of `most` equal stretches takes the activity that filled most of it. Falls all stay."""
    step = (spans[-1].end - spans[0].start) // most + 1
    kept = []
    for _, in_step in groupby(spans, lambda span: (span.start - spans[0].start) // step):
        for is_fall, run in groupby(in_step, lambda span: span.label is Activity.FALLING):
            members = list(run)
            kept += members if is_fall else [_as_one(members)]
    return kept


def _as_one(spans: Sequence[ActivitySpan]) -> ActivitySpan:
    seconds = Counter[Activity]()
    for span in spans:
        seconds[span.label] += span.end - span.start
    return ActivitySpan(spans[0].start, spans[-1].end, seconds.most_common(1)[0][0])
