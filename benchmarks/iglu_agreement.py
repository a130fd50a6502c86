"""Glycast's figures beside iglu-python's on real records.

    python -m benchmarks.iglu_agreement FOLDER_OF_RECORDS

Needs iglu-python, which is no dependency of Glycast's.
"""

import argparse
import contextlib
import io
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from glycast.analysis import bands
from glycast.analysis.periods import Period
from glycast.analysis.report import Report
from glycast.analysis.trace import weighted
from glycast.formats.record_folder import read_people

EPISODES = {
    "low": ("hypo", "lv1"),
    "very_low": ("hypo", "lv2"),
    "extended_low": ("hypo", "extended"),
    "high": ("hyper", "lv1"),
    "very_high": ("hyper", "lv2"),
}
RANGES = {
    "below_54": bands.VERY_LOW,
    "below_70": bands.Band(None, 70),
    "in_range_70_180": bands.IN_RANGE,
    "in_range_70_140": bands.TIGHT_RANGE,
    "above_180": bands.Band(181, None),
    "above_250": bands.VERY_HIGH,
}


def frame_of(times, mg_dl):
    moments = pd.to_datetime(times, unit="s").as_unit("ns")
    return pd.DataFrame({"id": "one", "time": moments, "gl": mg_dl})


def iglu_figures(frame):
    import iglu_python as iglu

    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        tables = [
            iglu.below_percent(frame, [54, 70]),
            iglu.in_range_percent(frame, [[70, 180], [70, 140]]),
            iglu.above_percent(frame, [180, 250]),
            iglu.mean_glu(frame),
            iglu.cv_glu(frame),
            iglu.gmi(frame),
            iglu.gri(frame),
            iglu.active_percent(frame, tz="UTC")[["id", "active_percent"]],
        ]
        episodes = iglu.episode_calculation(frame, tz="UTC").set_index(["type", "level"])
    figures = {name.lower(): table[name].iloc[0] for table in tables for name in table.columns[1:]}
    return figures | {name: episodes.total_episodes[kind] for name, kind in EPISODES.items()}


def own_figures(times, mg_dl, zone):
    trace = weighted(times, mg_dl)
    end = int(times[-1] + trace.seconds[-1])
    report = Report(Period(int(times[0]), end, zone), end, trace)
    metrics = report.metrics
    return {
        **{name: metrics.percent(band) for name, band in RANGES.items()},
        **{name: len(report.episodes[name]) for name in EPISODES},
        **{name: getattr(metrics, name) for name in ("cv", "gmi", "gri")},
        "mean": metrics.mean_mg_dl,
        "active_percent": report.wear,
    }


def versions_of(record):
    """As recorded, and on the even grid onto which iglu interpolates before it finds episodes.

    iglu does not round before it classifies, so both are in whole mg/dL.
    """
    times, mg_dl = record.reading_times, record.reading_mg_dl
    steps = np.diff(times)
    step = 900 if np.median(steps) > 450 else 300
    grid = np.arange(times[0] // step * step + step, times[-1], step)
    grid = grid[steps[np.searchsorted(times, grid, "right") - 1] <= 45 * 60]
    is_even = np.mean(abs(steps - step) > 0.2 * step) < 0.05
    return {
        "one pace" if is_even else "mixed pace": (times, mg_dl.round()),
        "on a grid": (grid, np.interp(grid, times, mg_dl).round()),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every Nth person")
    arguments = parser.parse_args()
    pairs = defaultdict(list)
    for person in list(read_people(arguments.folder))[:: arguments.every]:
        for group, (times, mg_dl) in versions_of(person.record).items():
            theirs = iglu_figures(frame_of(times, mg_dl))
            ours = own_figures(times, mg_dl, person.record.zone)
            for name, figure in ours.items():
                pairs[group, name].append((figure, theirs[name]))
    for (group, name), both in sorted(pairs.items()):
        apart, (ours, theirs) = np.abs(np.subtract(*np.transpose(both))), np.sum(both, axis=0)
        totals = f"  totals {ours:.0f} and {theirs:.0f}" if name in EPISODES else ""
        print(
            f"{group:10} n={len(both)} {name:16} "
            f"differs by median {np.median(apart):.2f}, at most {apart.max():.2f}{totals}"
        )


if __name__ == "__main__":
    main()
