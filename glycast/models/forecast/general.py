"""Training the general model, which serves every patient until they have their own."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from glycast.domain.errors import InvalidInputError
from glycast.domain.forecast import ModelFile
from glycast.domain.record import Person
from glycast.models.forecast.examples import Examples, join, to_examples
from glycast.models.forecast.export import to_tflite
from glycast.models.forecast.fitting import fit, forecast_loss, low_loss
from glycast.models.forecast.forecaster import GENERAL_MODEL_FOLDER, write_model
from glycast.models.forecast.inputs import SLOTS, Arrays, build_inputs
from glycast.models.forecast.manifest import describe
from glycast.models.forecast.muon import Muon
from glycast.models.forecast.network import Network
from glycast.models.forecast.scores import BAND_QUANTILES
from glycast.models.forecast.usual_day import UsualDays
from glycast.models.forecast.verification import verify
from glycast.models.forecast.windows import cut_windows, forecast_origins
from glycast.models.training import Progress, Schedule, repeatable

# Raised whenever the shipped weights change.
VERSION = 2
SCHEDULE = Schedule(steps=2400, batch_size=512, learning_rate=6e-3, weight_decay=0.3)
# The licence of their data is not confirmed, so they may be measured on but not trained on.
_UNLICENSED_DATASETS = ("shanghai_t1dm", "shanghai_t2dm")
_ONE_SET_ASIDE_IN = 4
# Shares of windows that are shown as a new patient's: with no usual day, and with little history.
_STRANGER_SHARE = 0.3
_NEWCOMER_SHARE = 0.08
_TRAINED_ON = "trained-on.txt"


def training_people(people: Iterable[Person]) -> list[Person]:
    """Every fourth person of each data set, type and sensor is set aside for the final test."""
    strata = defaultdict(list)
    for person in sorted(people, key=lambda person: person.name):
        if person.dataset not in _UNLICENSED_DATASETS and len(forecast_origins(person.record)):
            strata[person.dataset, person.diabetes_type, person.cadence_minutes].append(person)
    return [
        person
        for stratum in strata.values()
        for place, person in enumerate(stratum)
        if place % _ONE_SET_ASIDE_IN != 1
    ]


def train_general(
    people: Sequence[Person], seed: int, schedule: Schedule = SCHEDULE, progress: Progress = iter
) -> ModelFile:
    if not people:
        raise InvalidInputError("nobody there has enough readings to train on")
    with repeatable(seed):
        parts = [_examples(person) for person in people]
        network = Network()
        pretrain(network, people, parts, schedule, progress)
    tflite, record = to_tflite(network), people[0].record
    verify(tflite, network, build_inputs(record, forecast_origins(record)))
    return ModelFile(tflite, {"version": VERSION, **describe(tflite)})


def pretrain(
    network: Network,
    people: Sequence[Person],
    parts: Sequence[Examples],
    schedule: Schedule,
    progress: Progress = iter,
) -> None:
    examples = join(parts)
    examples.features.usual[torch.rand(len(examples.change)) < _STRANGER_SHARE] = 0
    chances = torch.cat([_chances(p, len(x.change)) for p, x in zip(people, parts, strict=True)])

    def loss_of_rows(rows: Tensor) -> Tensor:
        batch = examples.take(rows)
        seen, memory = batch.features, network.remember(batch.features)
        changes, low_logit = network.changes(seen, memory), network.low_logit(seen, memory)
        return forecast_loss(changes, batch, BAND_QUANTILES) + low_loss(low_logit, batch)

    optimiser = Muon(network, schedule.weight_decay)
    fit(network.train(), loss_of_rows, chances, schedule, optimiser, progress)
    network.eval()


def write_general_model(model: ModelFile, people: Sequence[Person], folder: Path) -> None:
    write_model(model, folder)
    names = "".join(f"{person.name}\n" for person in people)
    (folder / _TRAINED_ON).write_text(names, encoding="utf-8")


def people_trained_on() -> set[str]:
    return set((GENERAL_MODEL_FOLDER / _TRAINED_ON).read_text(encoding="utf-8").splitlines())


def _examples(person: Person) -> Examples:
    windows = cut_windows(person.record, forecast_origins(person.record))
    _shorten_some_histories(windows.inputs)
    return to_examples(windows, UsualDays(person.record))


def _shorten_some_histories(inputs: Arrays) -> None:
    glucose, measured = inputs["glucose"], inputs["measured"]
    rows = np.flatnonzero(torch.rand(len(glucose)).numpy() < _NEWCOMER_SHARE)
    # From half an hour up, and short ones most often.
    kept_slots = (6 * (SLOTS / 6) ** torch.rand(len(rows))).int().tolist()
    for row, kept in zip(rows, kept_slots, strict=True):
        first = np.flatnonzero(measured[row, : SLOTS - kept + 1]).max(initial=0)
        glucose[row, :first], measured[row, :first] = glucose[row, first], 0


def _chances(person: Person, windows: int) -> Tensor:
    """A record counts by the root of its length, and most if its glucose is hard to forecast."""
    by_type = 1 if person.diabetes_type in ("T1D", None) else 0.1
    by_sensor = 0.7 if person.cadence_minutes == 15 else 1
    return torch.full((windows,), by_type * by_sensor / windows**0.5, dtype=torch.float64)
