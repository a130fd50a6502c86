"""Finding what recurs more than chance would have it.

Chance is each day as it was, but with its clock turned by a random amount. A day that is high for
half its hours is then high at any given time with a chance of one half, and says little; a day
with one short low says much. The evidence for a pattern is a likelihood ratio: how much likelier
the days are if a share of them follow it. Its mean under chance is 1, so a weighted sum over
everything that was tried pays for the trying.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glycast.analysis.episodes import Indices, Mask
from glycast.analysis.patterns.marks import SLOT_SECONDS, SLOTS, DayGrid, Direction, Marks, marks_of
from glycast.analysis.patterns.occasions import FEWEST_DAYS, Cause, Occasions
from glycast.analysis.report import Report
from glycast.analysis.trace import Values
from glycast.domain.time import MINUTE

LOW, HIGH = Direction.LOW, Direction.HIGH
_SLOT_MINUTES = SLOT_SECONDS // MINUTE


class _Question(NamedTuple):
    # The minutes after the occasion that are searched; after midnight, for a time of day.
    first_minute: int
    last_minute: int
    # The weighted evidence that it needs. Lows matter most, and so need least. These were set
    # with `python -m benchmarks.patterns`, to keep all false findings under 5% of records.
    needed: float


_QUESTIONS = {
    (Cause.TIME_OF_DAY, LOW): _Question(0, 1425, 2),
    (Cause.TIME_OF_DAY, HIGH): _Question(0, 1425, 3),
    (Cause.MEAL, LOW): _Question(45, 240, 20),
    (Cause.MEAL, HIGH): _Question(30, 180, 20),
    (Cause.SAME_MEAL, HIGH): _Question(30, 240, 10),
    (Cause.CORRECTION, LOW): _Question(45, 240, 1),
    # Sooner than this, a high is what was being corrected.
    (Cause.CORRECTION, HIGH): _Question(180, 300, 40),
    (Cause.EXERCISE, LOW): _Question(15, 360, 2),
    (Cause.EXERCISE, HIGH): _Question(30, 180, 15),
    (Cause.REBOUND, HIGH): _Question(30, 150, 25),
}
# The share of days that may follow a pattern: some, or nearly all.
_SHARES_OF_DAYS = np.array([0.35, 0.8])
# Over months a slight leaning beats chance too, but it is not something to look at.
_LEAST_SHARE_OF_DAYS, _LEAST_TIMES_CHANCE = 0.2, 1.5
_MOST_TIMES_OF_DAY = 3
# Two times of day that are closer than this are one pattern.
_APART_SLOTS = 12
_SAME_EPISODES_SHARE = 0.75


@dataclass(frozen=True, slots=True)
class Pattern:
    cause: Cause
    name: str | None
    direction: Direction
    # In whole mg/dL: the first value that is not low, or the first that is high.
    level: int
    # After the occasion, or after midnight: every one of the days was beyond the level in there.
    first_minute: int
    last_minute: int
    days: list[date]
    # The days on which it could have been seen, and on how many chance would have it.
    of_days: int
    days_by_chance: float
    # How many times the evidence that was needed.
    strength: float
    # The slots of the period at which it was seen.
    slots: tuple[int, ...]


def patterns_of(report: Report, all_occasions: Sequence[Occasions]) -> list[Pattern]:
    """Lows first, and then by the number of days."""
    if not len(report.trace) or report.period.day_count < FEWEST_DAYS:
        return []
    grid = DayGrid(report.trace, report.period)
    found: list[Pattern] = []
    midnights = Occasions(Cause.TIME_OF_DAY, None, np.empty(0, np.int64))
    for direction in Direction:
        marks = marks_of(grid, report.targets.range, direction)
        for occasions in (midnights, *all_occasions):
            if (occasions.cause, direction) not in _QUESTIONS:
                continue
            slots = grid.seconds_of(occasions.times) // SLOT_SECONDS
            slots = np.arange(grid.days) * SLOTS if occasions is midnights else slots
            slots = slots[(slots >= 0) & (slots < grid.days * SLOTS)]
            if len(np.unique(slots // SLOTS)) >= FEWEST_DAYS:
                found += _Search(marks, occasions, slots, report.period.first_day).patterns()
    kept = _without_repeats(found)
    return sorted(kept, key=lambda one: (one.direction is HIGH, -len(one.days), -one.strength))


class _Search:
    """One kind of occasion against lows or highs, with every day lined up on its occasions."""

    def __init__(self, marks: Marks, occasions: Occasions, slots: Indices, first_day: date) -> None:
        self._marks, self._occasions, self._first_day = marks, occasions, first_day
        self._question = _QUESTIONS[occasions.cause, marks.direction]
        self._slots = slots
        self._days, self._firsts = np.unique(slots // SLOTS, return_index=True)
        self._lags = np.arange(
            self._question.first_minute // _SLOT_MINUTES,
            self._question.last_minute // _SLOT_MINUTES + 1,
        )
        # A whole turn of the clock, with the lags that are searched in its middle.
        self._lead = (SLOTS - len(self._lags)) // 2
        self._turn = self._lags[0] - self._lead + np.arange(SLOTS)

    def patterns(self) -> Iterator[Pattern]:
        measured = self._lined_up(self._marks.measured[None])[0]
        seen = self._lined_up(self._marks.near) & measured
        chance = seen.sum(axis=2) / np.maximum(measured.sum(axis=1), 1)
        searched = slice(self._lead, self._lead + len(self._lags))
        seen, measured = seen[:, :, searched].astype(np.float32), measured[:, searched]
        weights = np.array([view.weight for view in self._marks.views])
        evidence = _evidence(seen, measured, chance) * (weights / weights.mean())[:, None]
        days, by_chance = seen.sum(axis=1), chance @ measured
        evidence *= (
            (days >= FEWEST_DAYS)
            & (days >= _LEAST_SHARE_OF_DAYS * measured.sum(axis=0))
            & (days >= _LEAST_TIMES_CHANCE * by_chance)
        )
        is_clock = self._occasions.cause is Cause.TIME_OF_DAY
        for _ in range(_MOST_TIMES_OF_DAY if is_clock else 1):
            view, lag = map(int, np.unravel_index(evidence.argmax(), evidence.shape))
            apart = abs(self._lags - self._lags[lag])
            nearby = np.minimum(apart, SLOTS - apart) <= (_APART_SLOTS if is_clock else SLOTS)
            strength = evidence[:, nearby].sum() / evidence.size / self._question.needed
            if strength < 1:
                return
            yield self._pattern(view, lag, int(measured[:, lag].sum()), by_chance, strength)
            evidence[:, nearby] = 0

    def _lined_up(self, marks: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """By view, day and lag: whether any of that day's occasions has a mark that much later."""
        flat = np.pad(marks.reshape(len(marks), -1), ((0, 0), (SLOTS, SLOTS)))
        turns = np.lib.stride_tricks.sliding_window_view(flat, SLOTS, axis=1)
        by_occasion = turns[:, self._slots + self._turn[0] + SLOTS]
        by_day = by_occasion[:, self._firsts]
        counts = np.diff(self._firsts, append=len(self._slots))
        for later in range(1, counts.max()):
            by_day[:, counts > later] |= by_occasion[:, self._firsts[counts > later] + later]
        return by_day

    def _pattern(
        self, index: int, lag: int, of_days: int, by_chance: Values, strength: float
    ) -> Pattern:
        view = self._marks.views[index]
        lags = self._lags[lag] + np.arange(view.width) - view.width // 2
        moments, measured = (
            np.pad(marks.ravel(), (0, 2 * SLOTS)) for marks in (view.moments, self._marks.measured)
        )
        is_there: Mask = moments[self._slots[:, None] + lags]
        is_there &= measured[self._slots + self._lags[lag], None]
        followed = np.flatnonzero(is_there.any(axis=1))
        firsts = followed[np.unique(self._slots[followed] // SLOTS, return_index=True)[1]]
        seen_lags = lags[is_there[firsts].argmax(axis=1)]
        return Pattern(
            self._occasions.cause,
            self._occasions.name,
            self._marks.direction,
            view.level,
            int(seen_lags.min()) * _SLOT_MINUTES,
            int(seen_lags.max() + 1) * _SLOT_MINUTES,
            [
                self._first_day + timedelta(days=day)
                for day in (self._slots[firsts] // SLOTS).tolist()
            ],
            of_days,
            float(by_chance[index, lag]),
            float(strength),
            tuple((self._slots[firsts] + seen_lags).tolist()),
        )


def _evidence(seen: NDArray[np.float32], measured: Mask, chance: Values) -> Values:
    """By view and lag. On a day that follows the pattern it is seen; on any other, by chance."""
    shares = _SHARES_OF_DAYS[:, None, None]
    gains = np.log1p(shares / (1 - shares) / np.maximum(chance, 1 / SLOTS))
    logs = (gains[:, :, None].astype(np.float32) @ seen)[:, :, 0]
    # Turning the clock of a day that has no episode changes nothing, so it is no evidence.
    logs = logs + np.log(1 - shares) * ((chance > 0).astype(np.float64) @ measured)
    evidence: Values = np.exp(np.minimum(logs, 600)).mean(axis=0)
    return evidence


def _without_repeats(found: list[Pattern]) -> list[Pattern]:
    """Episodes are told once for each cause, and by the clock only if nothing says more."""
    kept: list[Pattern] = []
    for pattern in sorted(found, key=lambda one: (one.name is None, -one.strength)):
        rivals = [
            other
            for other in (found if pattern.cause is Cause.TIME_OF_DAY else kept)
            if other is not pattern and other.direction is pattern.direction
            if other.cause is pattern.cause
            or (pattern.cause is Cause.TIME_OF_DAY and other.strength > pattern.strength)
            if other.cause is not Cause.TIME_OF_DAY
        ]
        # Breakfast, lunch and dinner together can say all that "a meal" would.
        together = [slot for one in rivals if one.cause is pattern.cause for slot in one.slots]
        explanations = [together, *(other.slots for other in rivals)]
        if not any(_explains(slots, pattern) for slots in explanations if slots):
            kept.append(pattern)
    return kept


def _explains(slots: Sequence[int], pattern: Pattern) -> bool:
    apart = abs(np.subtract.outer(pattern.slots, slots)).min(axis=1)
    return bool((apart <= _APART_SLOTS // 2).mean() >= _SAME_EPISODES_SHARE)
