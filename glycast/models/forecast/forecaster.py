"""A forecast from the graph and weights that phones download. Imports neither torch nor pandas."""

import hashlib
import json
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glycast.domain.basal import BASAL_RATE_HOLDS_SECONDS
from glycast.domain.errors import TryAgainError
from glycast.domain.forecast import (
    INSULIN_WARNING_THRESHOLD,
    LOW_WARNING_THRESHOLD,
    Forecast,
    ModelFile,
    NoForecastError,
)
from glycast.domain.insulin import THERAPIES_IN_MEMORY, TYPICAL_THERAPY, Therapy
from glycast.domain.record import Record
from glycast.domain.time import MINUTE, Instant
from glycast.models.forecast import inputs
from glycast.models.forecast.physiology.model import constants_of
from glycast.models.tflite.flatbuffer import named_constants, with_constants
from glycast.models.tflite.shared_runtime import SharedRuntime

# How much of each series before `at` a forecast can depend on, both ends included.
READINGS_LOOKBACK_SECONDS = inputs.STALE_AFTER_SECONDS + inputs.HISTORY_SECONDS
TREATMENTS_LOOKBACK_SECONDS = READINGS_LOOKBACK_SECONDS + BASAL_RATE_HOLDS_SECONDS

GENERAL_MODEL_FOLDER = Path(__file__).parent / "general_model"


@cache
def general_model() -> ModelFile:
    return read_model(GENERAL_MODEL_FOLDER)


def read_model(folder: Path) -> ModelFile:
    tflite = (folder / "model.tflite").read_bytes()
    manifest = json.loads((folder / "manifest.json").read_bytes())
    if manifest.pop("sha256") != hashlib.sha256(tflite).hexdigest():
        raise TryAgainError("The general model's file is damaged. Glycast must be installed again.")
    return ModelFile(tflite, manifest)


def write_model(model: ModelFile, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.tflite").write_bytes(model.tflite)
    manifest = {"sha256": hashlib.sha256(model.tflite).hexdigest(), **model.manifest}
    fields = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in manifest.items()]
    (folder / "manifest.json").write_text("{\n" + ",\n".join(fields) + "\n}\n", encoding="utf-8")


def fitted_to(therapy: Therapy, model: ModelFile) -> ModelFile:
    """The model's weights in today's graph, with this person's therapy as its constants.

    The manifest is left as it was, since only a download needs it: see `manifest.describe`.
    """
    constants = _own_weights(model) | _therapy_constants(therapy)
    return replace(model, tflite=with_constants(general_model().tflite, constants))


def _own_weights(model: ModelFile) -> inputs.Arrays:
    """What the file has learnt that the general one has not, in memory of its own."""
    general = _general_weights()
    return {
        name: values.copy()
        for name, values in named_constants(model.tflite).items()
        if name in general and values.tobytes() != general[name]
    }


@cache
def _general_weights() -> dict[str, bytes]:
    constants = named_constants(general_model().tflite)
    return {name: x.tobytes() for name, x in constants.items() if not name.startswith("safety.")}


@lru_cache(maxsize=THERAPIES_IN_MEMORY)
def _therapy_constants(therapy: Therapy) -> inputs.Arrays:
    return {f"safety.person.{name}": x for name, x in constants_of(therapy)._asdict().items()}


@cache
def _runtime(_is_personal: bool) -> SharedRuntime:
    """There are two, so that the general weights need not be fed again after each patient's."""
    return SharedRuntime(general_model().tflite)


def warns_of_low(outputs: inputs.Arrays) -> NDArray[np.bool_]:
    return outputs["low_warning_score"][:, 0].astype(np.float64) >= LOW_WARNING_THRESHOLD


def warns_of_insulin(outputs: inputs.Arrays) -> NDArray[np.bool_]:
    return outputs["insulin_warning_score"][:, 0] >= INSULIN_WARNING_THRESHOLD


class Question(NamedTuple):
    """The inputs for one forecast and the patient's therapy, which any model can answer."""

    based_on: Instant
    inputs: inputs.Arrays


def question_at(record: Record, at: Instant, therapy: Therapy) -> Question:
    """Uses only data timed at or before `at`."""
    origin = _origin(record, at)
    fed = inputs.build_inputs(record, origin, np.array([at]))
    return Question(record.reading_times[origin].item(), fed | _therapy_constants(therapy))


class Forecaster:
    """Safe to share between threads."""

    def __init__(self, model: ModelFile) -> None:
        self._weights = _own_weights(model)

    def forecast(self, record: Record, at: Instant, therapy: Therapy = TYPICAL_THERAPY) -> Forecast:
        return self.answer(question_at(record, at, therapy))

    def answer(self, question: Question) -> Forecast:
        outputs = _runtime(bool(self._weights)).run(self._weights | question.inputs)
        band = np.concatenate([outputs[name] for name in ("value", "lower", "upper")], dtype=float)
        value, lower, upper = band.round(2).tolist()
        return Forecast(
            based_on=question.based_on,
            value=value,
            lower=lower,
            upper=upper,
            low_probability=round(outputs["low_probability"].item(), 5),
            low_warning=warns_of_low(outputs).item(),
            if_nothing_eaten=outputs["if_nothing_eaten"][0].tolist(),
            insulin_warning=warns_of_insulin(outputs).item(),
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
