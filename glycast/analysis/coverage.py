"""Where readings are missing, judged by the pace of the sensor that was worn at the time."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from glycast.analysis.metrics import metrics_of, wear_percent
from glycast.analysis.trace import USUAL_STEP_SECONDS, Trace
from glycast.domain.time import Instant


class Gap(NamedTuple):
    # From when a reading was due, to when one came.
    start: Instant
    end: Instant
    missed: int


@dataclass(frozen=True)
class Coverage:
    received: int
    # Of the time, as in reports, so that a one-minute sensor's day counts no more than another's.
    percent: float
    gaps: list[Gap]

    @property
    def expected(self) -> int:
        return self.received + sum(gap.missed for gap in self.gaps)


def coverage_of(around: Trace, start: Instant, end: Instant) -> Coverage:
    """`around` may reach outside the span, which settles the gaps at its ends."""
    inside = around.between(start, end)
    percent = wear_percent(metrics_of(inside), max(end - start, 0))
    steps = around.seconds if len(around) else np.array([USUAL_STEP_SECONDS])
    due = np.clip(np.append(start, around.times + around.seconds), start, end)
    came = np.clip(np.append(around.times, end), start, end)
    missed = np.round((came - due) / np.append(steps[0], steps)[: len(due)]).astype(int)
    gaps = [Gap(int(due[i]), int(came[i]), int(missed[i])) for i in np.flatnonzero(missed > 0)]
    return Coverage(len(inside), percent, gaps)
