"""One person's backtest: the first 80% of their readings train, and the rest test."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from glycast.domain.forecast import ModelFile, ModelKind, TrainingOutcome
from glycast.domain.record import Person, Record
from glycast.domain.time import DAY, Instant
from glycast.models.forecast import scores
from glycast.models.forecast.evaluation.baselines import Baseline
from glycast.models.forecast.forecaster import fitted_to, general_model
from glycast.models.forecast.inputs import Arrays
from glycast.models.forecast.lows import Watch
from glycast.models.forecast.personal import TRAINING_DAYS, personalise
from glycast.models.forecast.physiology.therapy import estimate_therapy, history_end
from glycast.models.forecast.windows import Windows, between, cut_windows, forecast_origins
from glycast.models.tflite.runtime import Runtime

REPORTED_MINUTES = (30, 60, 120)
_TRAINING_SHARE = 0.8
_FEWEST_WINDOWS = 12


@dataclass(frozen=True)
class Backtest:
    """`outputs` is by method. A baseline has only `value`; ours have every output of the file."""

    person: Person
    windows: Windows
    watch: Watch
    outputs: dict[str, Arrays]
    training: TrainingOutcome


def split_time(record: Record) -> Instant:
    return int(record.reading_times[int(len(record.reading_times) * _TRAINING_SHARE)])


def backtest(person: Person, baselines: Mapping[str, Baseline]) -> Backtest | None:
    """None if the record is too short to score."""
    if not len(person.record.reading_times):
        return None
    return backtest_from(split_time(person.record), person, baselines)


def backtest_from(
    split: Instant, person: Person, baselines: Mapping[str, Baseline]
) -> Backtest | None:
    """As in service, a person whose candidate fails the gate stays on the general model."""
    past = between(person.record, split - TRAINING_DAYS * DAY, split)
    past_origins, origins = forecast_origins(past), forecast_origins(person.record, split)
    if min(len(past_origins), len(origins)) < _FEWEST_WINDOWS:
        return None
    past_windows, windows = cut_windows(past, past_origins), cut_windows(person.record, origins)
    if any(scores.rmse(minutes, windows.future, windows) is None for minutes in REPORTED_MINUTES):
        return None
    therapy = estimate_therapy(past, history_end(split))
    training = personalise(past, general_model(), therapy)
    models: dict[str, ModelFile] = {
        ModelKind.GENERAL: fitted_to(therapy, general_model()),
        ModelKind.PERSONAL: training.model or fitted_to(therapy, general_model()),
    }
    outputs = {
        name: {"value": fit(past_windows)(windows.inputs)} for name, fit in baselines.items()
    }
    outputs |= {name: Runtime(model.tflite).run(windows.inputs) for name, model in models.items()}
    watch = Watch(person.record, origins)
    # The inputs are most of the memory, and no score needs them.
    return Backtest(person, replace(windows, inputs={}), watch, outputs, training)
