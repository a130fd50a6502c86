"""Training the general recogniser, which serves every patient until they teach their own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from glycast.domain.errors import InvalidInputError
from glycast.domain.forecast import ModelFile
from glycast.domain.motion import Recording
from glycast.models.motion import curriculum
from glycast.models.motion.export import WINDOWS_CHECKED, exported
from glycast.models.motion.lessons import Lessons
from glycast.models.motion.memory import Memory, condense
from glycast.models.motion.network import Network
from glycast.models.motion.preprocessing import Recipe
from glycast.models.motion.training import as_tensors, cross_entropy
from glycast.models.training import Adam, Progress, Schedule, minimise, repeatable

VERSION = 2
SCHEDULE = Schedule(steps=4000, batch_size=128, learning_rate=8e-3, weight_decay=0.05)
_WINDOWS_TO_FIT_PREPROCESSING = 2048
_BATCHES_TO_REMEMBER = 100
_CREDITS = {
    "motionsense": "MotionSense: Malekzadeh, Clegg, Cavallaro and Haddadi, Mobile Sensor Data "
    "Anonymization, IoTDI 2019, doi:10.1145/3302505.3310068. MIT licence, copyright 2018 "
    "Mohammad Malekzadeh.",
    "wisdm": "Weiss, WISDM Smartphone and Smartwatch Activity and Biometrics Dataset, UCI Machine "
    "Learning Repository, 2019, doi:10.24432/C5HK59. CC BY 4.0; resampled and relabelled.",
    "dsads": "Barshan and Altun, Daily and Sports Activities, UCI Machine Learning Repository, "
    "2010, doi:10.24432/C5C59F. CC BY 4.0; resampled and relabelled.",
}


def train_general(
    recordings: Sequence[Recording],
    seed: int,
    schedule: Schedule = SCHEDULE,
    recipe: Recipe = Recipe(),  # noqa: B008
    progress: Progress = iter,
) -> tuple[ModelFile, Memory]:
    rng, real = np.random.default_rng(seed), curriculum.lessons_from(recordings)
    if not real:
        raise InvalidInputError("there is no labelled motion that may be trained on")
    off_the_leg = [*curriculum.waist_lessons(real, rng), *curriculum.trunk_lessons(real, rng)]
    taught = [*real, *off_the_leg, *curriculum.made_up_lessons(rng)]
    lessons = Lessons(taught, rng)
    with repeatable(seed):
        network = Network(recipe)
        network.allow({min(lesson.labels) for lesson in taught if len(lesson.labels) == 1})
        sample, _ = lessons.draw(_WINDOWS_TO_FIT_PREPROCESSING)
        network.preprocessing.fit(network.body_frame(as_tensors(sample))[0])

        def next_loss() -> Tensor:
            inputs, is_right = lessons.draw(schedule.batch_size)
            return cross_entropy(network(as_tensors(inputs))["scores"], torch.from_numpy(is_right))

        optimiser = Adam(list(network.parameters()), schedule.weight_decay)
        minimise(next_loss, optimiser, schedule, progress)
        datasets = sorted({r.dataset for r in recordings} - {*curriculum.UNLICENSED_DATASETS})
        credits = [_CREDITS.get(dataset, dataset) for dataset in datasets]
        model = exported(network, lessons.draw(WINDOWS_CHECKED)[0], credits)
        memory = _memory_of(network, lessons, min(schedule.steps, _BATCHES_TO_REMEMBER), rng)
    return replace(model, manifest={"version": VERSION, **model.manifest}), memory


@torch.no_grad()
def _memory_of(
    network: Network, lessons: Lessons, batches: int, rng: np.random.Generator
) -> Memory:
    draws = (lessons.draw(SCHEDULE.batch_size)[0] for _ in range(batches))
    summaries = torch.cat([network.summarise(as_tensors(inputs)) for inputs in draws])
    classes = network.classify(summaries, torch.zeros(len(summaries), 3)).argmax(1)
    return condense(summaries.numpy(), classes.numpy(), rng)
