"""Training the general model, which serves every patient until they have their own."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import torch

from glycast.domain.errors import InvalidInputError
from glycast.domain.forecast import ModelFile
from glycast.domain.record import Person
from glycast.models.export import to_tflite
from glycast.models.manifest import describe
from glycast.models.network import Network
from glycast.models.training import Schedule, fit, join, repeatable, to_examples
from glycast.models.verification import verify
from glycast.models.windows import cut_windows, forecast_origins

VERSION = 1
SCHEDULE = Schedule(steps=1500, batch_size=512, learning_rate=6e-3, weight_decay=0.05)
WARNING_THRESHOLD = 0.3
# The licence of their data is not confirmed, so they may be measured on but not trained on.
_UNLICENSED_DATASETS = ("shanghai_t1dm", "shanghai_t2dm")
_ONE_SET_ASIDE_IN = 4


def training_people(people: Iterable[Person]) -> list[Person]:
    """Every fourth person of each data set, type and sensor is set aside for the final test."""
    strata = defaultdict(list)
    for person in sorted(people, key=lambda person: person.name):
        if person.dataset not in _UNLICENSED_DATASETS:
            strata[person.dataset, person.diabetes_type, person.cadence_minutes].append(person)
    return [
        person
        for stratum in strata.values()
        for place, person in enumerate(stratum)
        if place % _ONE_SET_ASIDE_IN != 1
    ]


def train_general(
    people: Sequence[Person],
    seed: int,
    schedule: Schedule = SCHEDULE,
    progress: Callable[[range], Iterable[int]] = iter,
) -> ModelFile:
    if not people:
        raise InvalidInputError("there is nobody to train on")
    with repeatable(seed):
        parts = [to_examples(cut_windows(p.record, forecast_origins(p.record))) for p in people]
        examples = join(parts)
        network = Network()
        fit(network, examples, torch.ones(len(examples.steps)), schedule, progress)
    tflite = to_tflite(network)
    record = people[0].record
    verify(tflite, network, cut_windows(record, forecast_origins(record)).inputs)
    manifest = describe(tflite, WARNING_THRESHOLD)
    return ModelFile(tflite, {"version": VERSION, **manifest})
