"""A forecast from the very file that phones download. Imports neither torch nor pandas."""

import json
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from glycast.domain.entries import BASAL_RATE_HOLDS_SECONDS
from glycast.domain.forecast import Forecast, ModelFile, NoForecastError
from glycast.domain.record import Record
from glycast.domain.time import MINUTE, Instant
from glycast.models.forecast import inputs
from glycast.models.tflite.runtime import Runtime

# How much of each series before `at` a forecast can depend on, both ends included.
READINGS_LOOKBACK_SECONDS = inputs.STALE_AFTER_SECONDS + inputs.HISTORY_SECONDS
TREATMENTS_LOOKBACK_SECONDS = READINGS_LOOKBACK_SECONDS + BASAL_RATE_HOLDS_SECONDS

GENERAL_MODEL_FOLDER = Path(__file__).parent / "general_model"


@cache
def general_model() -> ModelFile:
    return read_model(GENERAL_MODEL_FOLDER)


def read_model(folder: Path) -> ModelFile:
    manifest = json.loads((folder / "manifest.json").read_bytes())
    return ModelFile((folder / "model.tflite").read_bytes(), manifest)


def write_model(model: ModelFile, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.tflite").write_bytes(model.tflite)
    fields = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in model.manifest.items()]
    (folder / "manifest.json").write_text("{\n" + ",\n".join(fields) + "\n}\n", encoding="utf-8")


def warns(model: ModelFile, outputs: inputs.Arrays) -> NDArray[np.bool_]:
    """The default rule for a predicted low."""
    rule = model.manifest["low_warning"]
    return np.asarray(outputs[rule["output"]][:, 0].astype(np.float64) >= rule["threshold"])


class Forecaster:
    """Safe to share between threads."""

    def __init__(self, model: ModelFile) -> None:
        self._runtime = Runtime(model.tflite)
        self._model = model

    def forecast(self, record: Record, at: Instant) -> Forecast:
        """Uses only data timed at or before `at`."""
        origin = _origin(record, at)
        outputs = self._runtime.run(inputs.build_inputs(record, origin, np.array([at])))
        value, lower, upper = (
            outputs[name][0].astype(np.float64).round(2).tolist()
            for name in ("value", "lower", "upper")
        )
        return Forecast(
            based_on=record.reading_times[origin].item(),
            value=value,
            lower=lower,
            upper=upper,
            low_probability=round(outputs["low_probability"].item(), 5),
            low_warning=warns(self._model, outputs).item(),
        )


def _origin(record: Record, at: Instant) -> inputs.Indices:
    times = record.reading_times
    origin = np.searchsorted(times, [at], side="right") - 1
    if origin[0] < 0 or at - times[origin[0]] > inputs.STALE_AFTER_SECONDS:
        raise NoForecastError(
            "The data is stale or missing: there is no reading in the last "
            f"{inputs.STALE_AFTER_SECONDS // MINUTE} minutes."
        )
    if not inputs.has_trend(times, origin)[0]:
        raise NoForecastError(
            f"There is too little data: a forecast needs {inputs.FEWEST_RECENT_READINGS} readings "
            f"that span {inputs.SHORTEST_RECENT_SPAN_SECONDS // MINUTE} of the last "
            f"{inputs.RECENT_SECONDS // MINUTE} minutes."
        )
    return origin
