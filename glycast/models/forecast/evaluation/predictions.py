"""Each prediction of a backtest, as the rows of a table."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

import numpy as np

from glycast.domain.forecast import HORIZON_MINUTES, ModelKind
from glycast.models.forecast.evaluation.backtest import Backtest

_OF_OUR_MODELS = ("lower", "upper", "low_probability", "insulin_warning_score", "if_nothing_eaten")


def header(test: Backtest) -> list[str]:
    ours = [f"{kind}_{output}" for kind in ModelKind for output in _OF_OUR_MODELS]
    return ["person", "based_on", "minutes", "measured", *test.outputs, *ours]


def rows(test: Backtest, horizons: Sequence[int]) -> Iterator[list[Any]]:
    """Glucose is in mg/dL, and a time is on the person's clock. `measured` may be None."""
    series = [test.windows.future, *(outputs["value"] for outputs in test.outputs.values())]
    series += [test.outputs[kind][output] for kind in ModelKind for output in _OF_OUR_MODELS]
    columns = np.array([HORIZON_MINUTES.index(minutes) for minutes in horizons])
    table = np.stack(
        [
            x[:, columns * (x.shape[1] > 1)].astype(np.float64).round(2 if x.shape[1] > 1 else 5)
            for x in series
        ],
        axis=2,
    )
    for time, by_horizon in zip(test.windows.times.tolist(), table, strict=True):
        clock = datetime.fromtimestamp(time, test.person.record.zone).replace(tzinfo=None)
        for minutes, (measured, *forecasts) in zip(horizons, by_horizon.tolist(), strict=True):
            known = None if np.isnan(measured) else measured
            yield [test.person.name, clock.isoformat(), minutes, known, *forecasts]
