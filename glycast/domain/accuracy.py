"""A model's errors on one UTC day."""

from typing import NamedTuple

from glycast.domain.forecast import ModelKind
from glycast.domain.time import Instant


class HorizonErrors(NamedTuple):
    minutes: int
    forecasts: int
    mae_mg_dl: float
    mse_mg_dl_squared: float


class DailyErrors(NamedTuple):
    day: Instant
    kind: ModelKind
    errors: HorizonErrors
    # The one that made most of them. None for a day that 0.1.0 scored.
    version: int | None
