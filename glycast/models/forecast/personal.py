"""One patient's night: fine-tune, export, verify, gate."""

from dataclasses import asdict

import torch

from glycast.domain.forecast import ModelFile, TrainingOutcome
from glycast.domain.insulin import TYPICAL_THERAPY, Therapy
from glycast.domain.record import Record
from glycast.domain.time import DAY, Instant, format_time
from glycast.models.forecast.export import from_tflite, with_weights
from glycast.models.forecast.fine_tuning import fine_tune, kept_share, personal_examples
from glycast.models.forecast.forecaster import fitted_to, general_model
from glycast.models.forecast.gate import Trial, held_out_start
from glycast.models.forecast.inputs import watched_seconds
from glycast.models.forecast.manifest import describe
from glycast.models.forecast.network import Network
from glycast.models.forecast.sense import VerificationError
from glycast.models.forecast.verification import verify
from glycast.models.forecast.windows import between, forecast_origins
from glycast.models.training import repeatable

TRAINING_DAYS = 90
_FEWEST_TRAINING_DAYS = 2
# With the same layers for lows, another band still moves the Brier score a little.
_BAND_LEEWAY = 0.005
_TOO_LITTLE = (
    f"There is too little data: training needs {_FEWEST_TRAINING_DAYS} days of readings, and one "
    "more day, which no model has trained on, to judge the result."
)


def personalise(
    record: Record, in_service: ModelFile, therapy: Therapy = TYPICAL_THERAPY
) -> TrainingOutcome:
    """Starts from the general model every night, so that no bad night is inherited."""
    if not len(record.reading_times):
        return TrainingOutcome(None, _TOO_LITTLE, {})
    newest = int(record.reading_times[-1])
    record = between(record, newest - TRAINING_DAYS * DAY, newest + 1)
    start = held_out_start(record, in_service.trained_until)
    if start is None:
        return TrainingOutcome(None, _TOO_LITTLE, {})
    past, trial = (
        between(record, int(record.reading_times[0]), start),
        Trial(record, start, therapy),
    )
    days = watched_seconds(past.reading_times).sum() / DAY
    if days < _FEWEST_TRAINING_DAYS or not len(forecast_origins(past)) or not trial.can_be_marked():
        return TrainingOutcome(None, _TOO_LITTLE, {})
    figures = {"training_days": round(float(days), 1), "held_out_from": format_time(start)}
    try:
        with repeatable(seed=0):
            outcome = _judge(
                _trained(past, therapy), int(past.reading_times[-1]), in_service, trial
            )
    except VerificationError as error:
        return TrainingOutcome(None, f"The export failed verification: {error}.", figures)
    return TrainingOutcome(outcome.model, outcome.reason, figures | outcome.figures)


def _trained(past: Record, therapy: Therapy) -> Network:
    network = from_tflite(fitted_to(therapy, general_model()).tflite)
    examples, times, usual_days = personal_examples(past)
    fine_tune(network, examples, times, kept_share(past))
    network.features.usual_day.copy_(torch.from_numpy(usual_days.latest))
    return network


def _judge(
    network: Network, until: Instant, in_service: ModelFile, trial: Trial
) -> TrainingOutcome:
    candidate = _verified(network, until, trial)
    new, old = trial.mark(candidate), trial.mark(in_service)
    lows_kept = new.is_worse_at_lows_than(old)
    if lows_kept:
        # A few days hold few lows, so this is often chance. It need not cost the better forecast.
        earlier = from_tflite(fitted_to(trial.therapy, _with_the_same_lstm(in_service)).tflite)
        network.lows.load_state_dict(earlier.lows.state_dict())
        candidate = _verified(network, until, trial)
        new = trial.mark(candidate)
    figures = {"candidate": asdict(new), "in_service": asdict(old), "low_layers_kept": lows_kept}
    if not new.quantile_loss < old.quantile_loss:
        return TrainingOutcome(None, "The new model's forecasts were no closer.", figures)
    if new.is_worse_at_lows_than(old, _BAND_LEEWAY):
        return TrainingOutcome(None, "The new model was worse at foreseeing lows.", figures)
    reason = "The new model's forecasts were closer, and it was no worse at foreseeing lows."
    return TrainingOutcome(candidate, reason, figures)


def _with_the_same_lstm(in_service: ModelFile) -> ModelFile:
    general = general_model()
    same = in_service.manifest.get("general_version") == general.manifest["version"]
    return in_service if same else general


def _verified(network: Network, trained_until: Instant, trial: Trial) -> ModelFile:
    general = general_model()
    tflite = with_weights(general.tflite, network)
    verify(tflite, network, trial.windows.inputs)
    manifest = {"general_version": general.manifest["version"], **describe(tflite)}
    return ModelFile(tflite, manifest, trained_until)
