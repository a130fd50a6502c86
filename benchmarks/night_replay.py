"""How the personal model's gain grows, replayed night after night through the gate.

    python benchmarks/night_replay.py RECORDS [--nights N]

For people with type 1 and a 5-minute sensor whom the general model never saw. Each day is forecast
by the model that the night before left in service.
"""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np

from glycast.domain.time import DAY, utc_midnight
from glycast.formats.record_folder import read_people
from glycast.models.forecast import scores
from glycast.models.forecast.evaluation.baselines import persistence
from glycast.models.forecast.forecaster import fitted_to, general_model
from glycast.models.forecast.general import people_trained_on
from glycast.models.forecast.personal import personalise
from glycast.models.forecast.physiology.therapy import estimate_therapy, history_end
from glycast.models.forecast.windows import between, cut_windows, forecast_origins
from glycast.models.tflite.runtime import Runtime

MINUTES = (30, 60)


def replay(record, nights):
    """For each night: whether it promoted, and the next day's errors by method and horizon."""
    in_service, times = general_model(), record.reading_times
    origins = forecast_origins(record)
    for night in range(1, nights + 1):
        midnight = utc_midnight(int(times[0])) + night * DAY
        therapy = estimate_therapy(record, history_end(midnight))
        outcome = personalise(between(record, 0, midnight), in_service, therapy)
        in_service = outcome.model or in_service
        day = cut_windows(record, origins[(times[origins] - midnight) // DAY == 0])
        values = [persistence(day)(day.inputs)] + [
            Runtime(fitted_to(therapy, model).tflite).run(day.inputs)["value"]
            if len(day)
            else day.future
            for model in (general_model(), in_service)
        ]
        yield bool(outcome.model), [[scores.errors_at(m, x, day) for m in MINUTES] for x in values]


def rmse(nights):
    days = [errors for _, errors in nights]
    return [
        [np.sqrt(np.mean(np.concatenate(errors) ** 2)) for errors in zip(*method, strict=True)]
        for method in zip(*days, strict=True)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path)
    parser.add_argument("--nights", type=int, default=28)
    arguments = parser.parse_args()
    seen = people_trained_on()
    replays = [
        list(replay(person.record, arguments.nights))
        for person in read_people(arguments.records)
        if person.name not in seen and (person.diabetes_type, person.cadence_minutes) == ("T1D", 5)
    ]
    print(f"{len(replays)} people. RMSE is in percent under persistence, at 30 / 60 minutes.")
    print("| nights | promoted | general | in service | people over 1% worse than general |")
    spans = list(pairwise([0, 3, *range(7, arguments.nights, 7), arguments.nights]))
    for start, end in [*spans, (0, arguments.nights)]:
        errors = np.array([rmse(nights[start:end]) for nights in replays])
        unchanged, *models = np.nanmean(errors, axis=0)
        gains = (" / ".join(f"{x:.1f}" for x in 100 * (1 - model / unchanged)) for model in models)
        promoted = np.mean([night[0] for nights in replays for night in nights[start:end]])
        worse = (errors[:, 2] > 1.01 * errors[:, 1]).any(axis=1).sum()
        print(f"| {start + 1} to {end} | {promoted:.0%} | {' | '.join(gains)} | {worse} |")


if __name__ == "__main__":
    main()
