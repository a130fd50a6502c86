"""The figures of a group's backtests.

Errors and coverage are means over people, so that a long record counts no more than a short one.
Lows are too rare for that, and are pooled.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from glycast.domain.forecast import HORIZON_MINUTES, ModelKind
from glycast.models.forecast.evaluation import clarke, parkes
from glycast.models.forecast.evaluation.backtest import REPORTED_MINUTES, Backtest
from glycast.models.forecast.evaluation.measures import Errors, errors_of, interval
from glycast.models.forecast.forecaster import warns_of_low
from glycast.models.forecast.lows import Tally

# By method and horizon.
_PersonsErrors: TypeAlias = dict[tuple[str, int], Errors]

_FALSE_ALARMS_A_DAY = (0.5, 1, 2)
_PROBABILITY_EDGES = (0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.9)
_THIRTY_MINUTES = HORIZON_MINUTES.index(30)


def summarise(tests: Sequence[Backtest]) -> dict[str, Any]:
    errors = [
        {(name, m): errors_of(test, name, m) for name in test.outputs for m in REPORTED_MINUTES}
        for test in tests
    ]
    people = {t.person.name: _person(t, own) for t, own in zip(tests, errors, strict=True)}
    return {
        "people": people,
        "promoted": sum(person["promoted"] for person in people.values()),
        "worse_than_general": sum(person["worse_than_general"] for person in people.values()),
        "methods": {method: _method(tests, errors, method) for method in tests[0].outputs},
        "models": {kind.value: _model(tests, kind) for kind in ModelKind},
    }


def paired_at_30_minutes(tests: Sequence[Backtest], method: str) -> NDArray[np.float32]:
    """Two rows: what was measured, and what had been forecast."""
    pairs = np.hstack(
        [
            np.stack([t.windows.future, t.outputs[method]["value"]])[..., _THIRTY_MINUTES]
            for t in tests
        ]
    )
    return pairs[:, ~np.isnan(pairs[0])]


def _person(test: Backtest, errors: _PersonsErrors) -> dict[str, Any]:
    rmse = {
        method: {minutes: errors[method, minutes].rmse for minutes in REPORTED_MINUTES}
        for method in test.outputs
    }
    worse = any(rmse["personal"][minutes] > 1.01 * rmse["general"][minutes] for minutes in (30, 60))
    promoted, reason = test.training.model is not None, test.training.reason
    return {"promoted": promoted, "reason": reason, "worse_than_general": worse, "rmse": rmse}


def _method(
    tests: Sequence[Backtest], errors: Sequence[_PersonsErrors], method: str
) -> dict[str, Any]:
    figures: dict[str, Any] = {"errors": {}, "intervals": {}}
    for minutes in REPORTED_MINUTES:
        own = np.array([person[method, minutes] for person in errors])
        by_name = dict(zip(Errors._fields, own.T, strict=True))
        unchanged = np.array([person["persistence", minutes].rmse for person in errors])
        gain = float(1 - by_name["rmse"].mean() / unchanged.mean()) if unchanged.any() else None
        means = {name: float(x.mean()) for name, x in by_name.items()}
        figures["errors"][minutes] = means | {"under_persistence": gain}
        paired = np.column_stack([by_name["rmse"], unchanged])
        figures["intervals"][minutes] = {name: interval(x) for name, x in by_name.items()} | {
            "under_persistence": interval(paired, lambda ours, theirs: 1 - ours / theirs)
        }
    pairs = paired_at_30_minutes(tests, method)
    for name, grid in (("parkes_30", parkes), ("clarke_30", clarke)):
        zones = grid.zones(*pairs)
        figures[name] = {zone: float(np.mean(zones == i)) for i, zone in enumerate(grid.ZONES)}
    return figures | _warning_curve(tests, method)


def _warning_curve(tests: Sequence[Backtest], method: str) -> dict[str, Any]:
    """Every threshold, tried after the fact. A baseline warns by its lowest value in 30 minutes."""
    alarm = [
        outputs["low_warning_score"][:, 0]
        if "low_warning_score" in outputs
        else -outputs["value"][:, : _THIRTY_MINUTES + 1].min(axis=1)
        for outputs in (test.outputs[method] for test in tests)
    ]
    tallies = [
        sum((t.watch.tally(x >= threshold) for t, x in zip(tests, alarm, strict=True)), Tally())
        for threshold in np.quantile(np.concatenate(alarm), 1 - np.geomspace(0.001, 0.3, 60))
    ]
    if not tallies[0].events:
        return {"warning_curve": [], "warned_at": dict.fromkeys(_FALSE_ALARMS_A_DAY)}
    rates = np.maximum.accumulate([0, *(tally.false_alarms_a_day for tally in tallies)])
    shares = [0, *(tally.warned_share for tally in tallies)]
    return {
        "warning_curve": list(zip(rates.tolist(), shares, strict=True)),
        "warned_at": {rate: float(np.interp(rate, rates, shares)) for rate in _FALSE_ALARMS_A_DAY},
    }


def _model(tests: Sequence[Backtest], kind: str) -> dict[str, Any]:
    tallies = [test.watch.tally(warns_of_low(test.outputs[kind])) for test in tests]
    tally = sum(tallies, Tally())
    return {
        "coverage": _coverage(tests, kind),
        "calibration": _calibration(tests, kind),
        "default_rule": {
            "events": tally.events,
            "days": tally.days,
            "warned": tally.warned_share if tally.events else None,
            "false_alarms_a_day": tally.false_alarms_a_day if tally.days else None,
            "median_lead_minutes": np.median(tally.lead_minutes) if tally.lead_minutes else None,
            "warned_interval": interval(
                [(len(t.lead_minutes), t.events) for t in tallies], np.divide
            ),
            "false_alarms_interval": interval(
                [(t.false_alarms, t.days) for t in tallies], np.divide
            ),
        },
    }


def _coverage(tests: Sequence[Backtest], kind: str) -> dict[int, float]:
    """Only at the horizons at which each person has readings: every third, for slow sensors."""
    measured = np.array([(~np.isnan(t.windows.future)).sum(0) for t in tests])
    inside = np.array([_inside_band(t, kind).sum(0) for t in tests])
    return {
        minutes: float(np.mean(hits / counts))
        for minutes, hits, counts in zip(HORIZON_MINUTES, inside.T, measured.T, strict=True)
        if counts.all()
    }


def _inside_band(test: Backtest, kind: str) -> NDArray[np.bool_]:
    future, outputs = test.windows.future, test.outputs[kind]
    return (outputs["lower"] <= future) & (future <= outputs["upper"])


def _calibration(tests: Sequence[Backtest], kind: str) -> list[dict[str, float]]:
    stated = np.concatenate([t.outputs[kind]["low_probability"][:, 0] for t in tests])
    happened = np.concatenate([t.windows.went_low for t in tests])
    stated, happened = stated[~np.isnan(happened)], happened[~np.isnan(happened)]
    bins = np.digitize(stated, _PROBABILITY_EDGES)
    return [
        {
            "stated": float(stated[rows].mean()),
            "happened": float(happened[rows].mean()),
            "forecasts": int(rows.sum()),
        }
        for rows in (bins == index for index in np.unique(bins))
    ]
