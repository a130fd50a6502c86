"""One patient's night: fine-tune, export, verify, gate."""

from typing import Any

import numpy as np
import torch

from glycast.domain.forecast import ModelFile, TrainingOutcome
from glycast.domain.record import Record
from glycast.domain.time import DAY
from glycast.models import scores
from glycast.models.export import from_tflite, to_tflite
from glycast.models.forecaster import general_model
from glycast.models.manifest import describe
from glycast.models.runtime import Runtime
from glycast.models.training import Schedule, fit, repeatable, to_examples
from glycast.models.verification import VerificationError, verify
from glycast.models.windows import Windows, between, cut_windows, forecast_origins

TRAINING_DAYS = 90
SCHEDULE = Schedule(steps=150, batch_size=256, learning_rate=1e-3)


def personalise(record: Record, in_service: ModelFile) -> TrainingOutcome:
    if len(record.reading_times) < 200:
        return TrainingOutcome(None, "There is too little data.", {})
    newest = int(record.reading_times[-1])
    record = between(record, newest - TRAINING_DAYS * DAY, newest + 1)
    start = newest - max(DAY, min(7 * DAY, (newest - int(record.reading_times[0])) // 6))
    start = max(start, (in_service.trained_until or 0) + 1)
    past = between(record, 0, start)
    origins, held_out = forecast_origins(past), forecast_origins(record, start)
    if newest - start < DAY or len(origins) < 150 or len(held_out) < 60:
        return TrainingOutcome(None, "There is too little data.", {})
    with repeatable(0):
        network = from_tflite(general_model().tflite)
        fit(network, to_examples(cut_windows(past, origins)), torch.ones(len(origins)), SCHEDULE)
    tflite, windows = to_tflite(network), cut_windows(record, held_out)
    try:
        verify(tflite, network, windows.inputs)
    except VerificationError as error:
        return TrainingOutcome(None, f"The export failed verification: {error}.", {})
    new, old = _figures(tflite, windows), _figures(in_service.tflite, windows)
    figures = {"candidate": new, "in_service": old}
    if new["quantile_loss"] >= old["quantile_loss"] or new["low_brier"] > old["low_brier"]:
        return TrainingOutcome(None, "The candidate is no better.", figures)
    manifest = describe(tflite, general_model().manifest["low_warning"]["threshold"])
    model = ModelFile(tflite, manifest, int(past.reading_times[-1]))
    return TrainingOutcome(model, "The candidate is better.", figures)


def _figures(tflite: bytes, windows: Windows) -> dict[str, Any]:
    outputs = Runtime(tflite).run(windows.inputs)
    return {
        "quantile_loss": float(np.nanmean(scores.quantile_losses(outputs, windows))),
        "low_brier": scores.low_brier_score(outputs, windows),
        "rmse_30": scores.rmse(30, outputs["value"], windows),
        "rmse_60": scores.rmse(60, outputs["value"], windows),
    }
