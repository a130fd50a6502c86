"""Pictures of a group's backtests."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from glycast.domain.forecast import HORIZON_MINUTES
from glycast.domain.glucose import LOW_MG_DL
from glycast.domain.time import DAY, HOUR, MINUTE
from glycast.models.forecast.evaluation import clarke, parkes
from glycast.models.forecast.evaluation.backtest import Backtest
from glycast.models.forecast.evaluation.summary import paired_at_30_minutes

_OURS = {"personal": "#0b5cad", "general": "#d9730d"}


class _Grid(NamedTuple):
    name: str
    edge_mg_dl: int
    lines: Sequence[Sequence[tuple[float, float]]]
    # Each zone's letter, and where it is written.
    labels: Sequence[tuple[str, int, int]]


_PARKES = _Grid(
    "Parkes",
    parkes.GRID_EDGE_MG_DL,
    parkes.TOO_HIGH + parkes.TOO_LOW,
    [
        *zip("ABCDE", (480, 290, 170, 80, 20), [490] * 5, strict=True),
        *zip("BCD", [500] * 3, (310, 180, 60), strict=True),
    ],
)
_CLARKE = _Grid(
    "Clarke",
    clarke.GRID_EDGE_MG_DL,
    clarke.BORDERS,
    [
        *zip("ABCDE", (20, 280, 150, 30, 30), (30, 365, 365, 125, 365), strict=True),
        *zip("BCDE", (370, 165, 370, 370), (240, 10, 120, 30), strict=True),
    ],
)


def save_plots(tests: Sequence[Backtest], summary: dict[str, Any], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    by_error = sorted(tests, key=lambda t: summary["people"][t.person.name]["rmse"]["personal"][30])
    figures = {
        "trace": _trace(by_error[len(by_error) // 2]),
        "parkes": _error_grid(tests, _PARKES),
        "clarke": _error_grid(tests, _CLARKE),
        "warnings": _warnings(summary),
    }
    for name, figure in figures.items():
        figure.savefig(folder / f"{name}.png", dpi=100)


def _trace(test: Backtest) -> Figure:
    """The first test day, of the person with the median error."""
    figure = Figure(figsize=(10, 4), layout="constrained")
    axes = figure.subplots()
    record, start = test.person.record, test.windows.times[0]
    column, due = HORIZON_MINUTES.index(30), test.windows.times + 30 * MINUTE
    gaps = np.flatnonzero(np.diff(due) > 20 * MINUTE) + 1
    hours, value, lower, upper = (
        np.insert(series, gaps, np.nan)
        for series in (
            (due - start) / HOUR,
            *(test.outputs["personal"][name][:, column] for name in ("value", "lower", "upper")),
        )
    )
    shown = ~(hours > DAY / HOUR)
    colour = _OURS["personal"]
    band = (hours[shown], lower[shown], upper[shown])
    axes.fill_between(*band, color=colour, alpha=0.2, linewidth=0, label="80% band")
    axes.plot(hours[shown], value[shown], color=colour, label="forecast made 30 minutes before")
    day = slice(*np.searchsorted(record.reading_times, [start, start + DAY]))
    measured = (record.reading_times[day] - start) / HOUR, record.reading_mg_dl[day]
    axes.plot(*measured, "k.", markersize=4, label="measured")
    axes.axhline(LOW_MG_DL, color="#b3261e", linewidth=0.8, label=f"{LOW_MG_DL} mg/dL")
    axes.set(xlabel="hours into the test", ylabel="mg/dL", xlim=(0, 24), xticks=range(0, 25, 3))
    axes.set_title(f"Personal model, first test day of {test.person.name}", parse_math=False)
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    return figure


def _error_grid(tests: Sequence[Backtest], grid: _Grid) -> Figure:
    figure = Figure(figsize=(6.4, 5.6), layout="constrained")
    axes = figure.subplots()
    edges = (0, grid.edge_mg_dl)
    measured, forecast = paired_at_30_minutes(tests, "personal")
    cells = axes.hexbin(measured, forecast, gridsize=90, bins="log", extent=edges + edges, mincnt=1)
    figure.colorbar(cells, label="forecasts")
    for line in grid.lines:
        axes.plot(*np.transpose(line), "k", linewidth=0.8)
    for zone, x, y in grid.labels:
        axes.text(x, y, zone, fontsize=14, horizontalalignment="center")
    axes.set(xlabel="measured, mg/dL", ylabel="forecast, mg/dL", xlim=edges, ylim=edges)
    axes.set(title=f"{grid.name} error grid, personal model at 30 minutes", aspect="equal")
    return figure


def _warnings(summary: dict[str, Any]) -> Figure:
    figure = Figure(figsize=(11, 4.8), layout="constrained")
    curves, calibration = figure.subplots(1, 2, width_ratios=(3, 2))
    others = cycle(("0.6", "#2e7d32", "#8e24aa", "#795548", "#00acc1", "#c2185b", "#9e9d24"))
    for name, method in summary["methods"].items():
        style = {"lw": 2.5, "c": _OURS[name]} if name in _OURS else {"lw": 1, "c": next(others)}
        curves.plot(*np.reshape(method["warning_curve"], (-1, 2)).T, label=name, **style)
    for kind, model in summary["models"].items():
        rule, groups = model["default_rule"], model["calibration"]
        if rule["events"]:
            curves.plot(rule["false_alarms_a_day"], rule["warned"], "o", c=_OURS[kind], mec="k")
        stated, happened = ([group[key] for group in groups] for key in ("stated", "happened"))
        calibration.plot(stated, happened, "o-", color=_OURS[kind], label=kind)
    curves.set(xlabel="false alarms a day", ylabel="lows warned 10 to 30 minutes ahead")
    curves.set(xlim=(0, 3), ylim=(0, 1), title="Warnings (dots mark the default rule)")
    calibration.plot((0, 1), (0, 1), "k:", linewidth=1)
    calibration.set(xlabel="stated chance of a low", ylabel="a low followed", title="Calibration")
    calibration.xaxis.set_major_formatter(PercentFormatter(1))
    for axes in (curves, calibration):
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(alpha=0.3)
        axes.legend(loc="lower right", fontsize="small")
    return figure
