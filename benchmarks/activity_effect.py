"""The gradient analysis and the size of the effect on real records.

python benchmarks/activity_effect.py FOLDER...
"""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from glycast.analysis.activity.cohort import summarise
from glycast.analysis.activity.effect import effect_of
from glycast.analysis.activity.findings import Options, findings_of
from glycast.analysis.activity.gradients import Hypothesis
from glycast.analysis.activity.windows import Glucose, Statistic
from glycast.analysis.periods import Period
from glycast.domain.activity import ActivitySource, Epochs, Spans
from glycast.formats.record_folder import read_people

SHUFFLES = 40


def findings(record):
    steps = [epoch for epoch in record.activity if epoch.steps is not None]
    spans, none = (
        Spans.of([(e.time, e.time + e.seconds) for e in steps]),
        np.zeros(len(steps), bool),
    )
    epochs = Epochs(ActivitySource.STEPS, spans, np.array([e.steps for e in steps]), none, none)
    period = Period(int(record.reading_times[0]), int(record.reading_times[-1]) + 1, record.zone)
    sleep = Spans.of([(night.time, night.end) for night in record.sleep if night.end > night.time])
    glucose = Glucose(record.reading_times, record.reading_mg_dl)
    return findings_of(period, [epochs], glucose, sleep, Options())


def shuffled(windows, day_count, rng):
    """A run of days, each with the activity of another of them."""
    days = np.flatnonzero(windows.kept.any(axis=1))
    first = rng.integers(max(len(days) - day_count, 0) + 1)
    days = rng.permutation(days[first : first + day_count])
    activity = np.full_like(windows.activity[Statistic.MEAN], np.nan)
    activity[days] = windows.activity[Statistic.MEAN][np.roll(days, 1)]
    return replace(windows, activity={Statistic.MEAN: activity})


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folders):
    """Each of FOLDERS is a data set with steps."""
    for folder in folders:
        people = [(p.record, found) for p in read_people(folder) if (found := findings(p.record))]
        people = [(record, found) for record, found in people if found.sufficient]
        print(f"{folder.name}: {len(people)} people")
        for which in Hypothesis:
            each = summarise([[row.outcomes[which] for row in f.gradients] for _, f in people])
            print(
                f"  {which}: accuracy {each.scores.accuracy:.1f} ({each.shuffled.accuracy:.1f}),"
                f" MCC {each.scores.mcc:.3f} ({each.shuffled.mcc:.3f}),"
                f" p {each.wilcoxon.p_value:.2g}, {each.mann_whitney.p_value:.2g},"
                f" against chance {each.against_chance.p_value:.2g}"
            )
        report_effects(people)


def report_effects(people):
    effects = [effect_of(found.windows[0], record.meals, record.doses) for record, found in people]
    tops = [top for each in effects if each.quartiles and (top := each.quartiles[-1].extra_mg_dl)]
    print(
        f"  top: median {np.median([top.value for top in tops]):.1f} mg/dL; of {len(tops)},"
        f" {sum(t.upper < 0 for t in tops)} clearly lower, {sum(t.lower > 0 for t in tops)} higher"
    )
    rng = np.random.default_rng(0)
    for day_count in (7, 14, 90):
        excluded = [
            quartile.extra_mg_dl.excludes_zero
            for record, found in people * SHUFFLES
            for windows in [shuffled(found.windows[0], day_count, rng)]
            for quartile in effect_of(windows, record.meals, record.doses).quartiles
            if quartile.extra_mg_dl
        ]
        print(f"  shuffled, {day_count} days: {np.mean(excluded):.1%} of {len(excluded)} exclude 0")


if __name__ == "__main__":
    main()
