"""How often patterns are found where there are none, and where they were planted.

Each record is a fortnight of a real person with diabetes. Shuffling turns every day's glucose
round the clock by a random amount, and leaves meals, doses and steps where they were. A pattern is
planted in a shuffled record, on 5 of its 14 days, so that nothing else can be taken for it.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from glycast.analysis.episodes import EpisodeKind
from glycast.analysis.patterns import occasions
from glycast.analysis.patterns.occasions import Cause
from glycast.analysis.patterns.search import patterns_of
from glycast.analysis.periods import Period
from glycast.analysis.report import Report
from glycast.analysis.trace import weighted
from glycast.domain.activity import Spans
from glycast.domain.entries import Meal
from glycast.domain.time import DAY, HOUR, MINUTE
from glycast.formats.record_folder import read_people

DAYS, PLANTED_DAYS = 14, 5
JITTER_SECONDS = 30 * MINUTE
# The extreme in mg/dL, and the hours from leaving the trace to rejoining it.
SHAPES = {
    "marked": {"low": ((48, 62), (2, 3)), "high": ((260, 320), (3, 4.5))},
    "mild": {"low": ((60, 66), (2, 3)), "high": ((200, 240), (3, 4.5))},
}
# Each with the hours from the occasion to the extreme.
PLANTED = {
    (Cause.TIME_OF_DAY, "low"): 0,
    (Cause.TIME_OF_DAY, "high"): 0,
    (Cause.MEAL, "low"): 2.5,
    (Cause.MEAL, "high"): 1.5,
    (Cause.SAME_MEAL, "high"): 1.5,
    (Cause.CORRECTION, "low"): 2.5,
    (Cause.EXERCISE, "low"): 1.5,
    (Cause.REBOUND, "high"): 2,
}


def fortnights(record, most):
    """Those with the 70% wear that a report needs, spread over the record."""
    times, found = record.reading_times, []
    trace = weighted(times, record.reading_mg_dl)
    for start in range(times[0] // DAY * DAY, times[-1], DAYS * DAY):
        period = Period(start, start + DAYS * DAY, record.zone)
        report = Report(period, period.end, trace.between(start, period.end))
        found += [report] * (report.wear >= 70)
    return found[:: -(-len(found) // most) or 1]


def shuffled(report, random):
    times = report.trace.times
    day = (times - report.period.start) // DAY
    turns = random.integers(0, DAY // (5 * MINUTE), DAYS) * 5 * MINUTE
    turned, first = np.unique(times // DAY * DAY + (times + turns[day]) % DAY, return_index=True)
    return replace(report, trace=weighted(turned, report.trace.mg_dl[first]))


def with_episodes(report, shapes, direction, peaks, random):
    """The trace bends smoothly to each extreme and back, unless it is beyond that already."""
    times, mg_dl = report.trace.times, report.trace.mg_dl
    for peak in peaks:
        extreme, hours = (random.uniform(*span) for span in shapes[direction])
        away = np.clip(2 * abs(times - peak) / (hours * HOUR), 0, 1)
        pull = np.clip(1.15 * np.cos(away * np.pi / 2) ** 2, 0, 1)
        further = np.minimum if direction == "low" else np.maximum
        mg_dl = further(mg_dl, mg_dl + pull * (extreme - mg_dl))
    return replace(report, trace=weighted(times, mg_dl))


def found_in(report, logged):
    meals, doses, active = logged
    of_record = [
        *occasions.of_meals(meals, report.period.zone),
        occasions.of_corrections(doses, meals),
        occasions.of_exercise(Spans.of(active)),
        occasions.of_lows(report.episodes[EpisodeKind.LOW]),
    ]
    return patterns_of(report, of_record)


def logged_in(record, period):
    def within(items):
        return [item for item in items if period.start <= item.time < period.end]

    brisk = [e for e in within(record.activity) if (e.steps or 0) >= e.seconds]
    return within(record.meals), within(record.doses), [(e.time, e.time + e.seconds) for e in brisk]


def moments_for(cause, report, logged, random):
    """The occasions to plant after: the record's own meals and corrections, else made-up ones."""
    (meals, doses, _), midnights = logged, report.period.start + DAY * np.arange(DAYS)
    if cause is Cause.TIME_OF_DAY:
        return midnights + random.integers(DAY)
    if cause is Cause.CORRECTION:
        return occasions.of_corrections(doses, meals).times
    if cause is Cause.MEAL:
        slots = [one for one in occasions.of_meals(meals, report.period.zone) if one.name]
        common = [one.times for one in slots if len(np.unique(one.times // DAY)) >= PLANTED_DAYS]
        return common[random.integers(len(common))] if common else midnights[:0]
    return midnights + random.integers(7 * HOUR, 20 * HOUR, DAYS)


def is_found(cause, direction, report, logged, random, shapes):
    """None if the record has too few measured occasions to plant it on."""
    moments = random.permutation(moments_for(cause, report, logged, random))
    moments = random.permutation(moments[np.unique(moments // DAY, return_index=True)[1]])
    peaks = moments + int(PLANTED[cause, direction] * HOUR)
    peaks += random.integers(-JITTER_SECONDS, JITTER_SECONDS, len(peaks))
    around = [report.trace.between(peak - 2 * HOUR, peak + HOUR) for peak in peaks]
    chosen = np.flatnonzero([part.seconds.sum() > 2.7 * HOUR for part in around])[:PLANTED_DAYS]
    if len(chosen) < PLANTED_DAYS:
        return None
    (meals, doses, active), moments, peaks = logged, moments[chosen].tolist(), peaks[chosen]
    report = with_episodes(report, shapes, direction, peaks, random)
    if cause is Cause.REBOUND:
        report = with_episodes(report, shapes, "low", np.array(moments) - 20 * MINUTE, random)
    if cause is Cause.EXERCISE:
        active = [*active, *((moment, moment + 45 * MINUTE) for moment in moments)]
    if cause is Cause.SAME_MEAL:
        pizzas = [Meal(moment, 80, description="Pizza") for moment in moments]
        meals = sorted([*meals, *pizzas], key=lambda meal: meal.time)
    return any(
        _is_of(pattern, peaks, report) and (pattern.cause, pattern.direction) == (cause, direction)
        for pattern in found_in(report, (meals, doses, active))
    )


def _is_of(pattern, peaks, report):
    """Whether it holds at least three of the planted episodes."""
    seen = report.period.start + 15 * MINUTE * np.array(pattern.slots)
    return (abs(seen[:, None] - peaks).min(axis=0) <= 2 * HOUR).sum() >= 3


def measure(people, repeats, most_fortnights, shapes):
    random, results = np.random.default_rng(0), defaultdict(lambda: defaultdict(list))
    for person in people:
        of_type = results[person.diabetes_type]
        reports = fortnights(person.record, most_fortnights)
        of_type["people"] += [True] * bool(reports)
        for report in reports:
            logged = logged_in(person.record, report.period)
            of_type["as recorded, any pattern"].append(bool(found_in(report, logged)))
            for _ in range(repeats):
                null = shuffled(report, random)
                of_type["shuffled, any pattern"].append(bool(found_in(null, logged)))
            for cause, direction in PLANTED:
                if (found := is_found(cause, direction, null, logged, random, shapes)) is not None:
                    of_type[f"planted, {cause} {direction}"].append(found)
                    of_type["planted, all"].append(found)
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path, help="a folder of research records")
    parser.add_argument("--shuffles", type=int, default=10, help="of each fortnight")
    parser.add_argument("--fortnights", type=int, default=4, help="the most of one person")
    parser.add_argument("--episodes", choices=SHAPES, default="marked")
    options = parser.parse_args()
    people = (p for p in read_people(options.records) if p.diabetes_type in ("T1D", "T2D"))
    by_type = measure(people, options.shuffles, options.fortnights, SHAPES[options.episodes])
    for diabetes_type, results in by_type.items():
        print(f"{diabetes_type}: {len(results.pop('people'))} people")
        for name, outcomes in sorted(results.items()):
            print(f"  {name:40}{100 * np.mean(outcomes):5.1f}% of {len(outcomes)}")


if __name__ == "__main__":
    main()
