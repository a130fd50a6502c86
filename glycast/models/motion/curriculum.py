"""What the general model learns from: the open data sets, and motion that is no activity."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from glycast.domain.motion import GRAVITY_M_S2, Activity, Recording
from glycast.models.motion import trunk, waist
from glycast.models.motion.inputs import (
    HZ,
    NO_UPRIGHT,
    WINDOW_SAMPLES,
    Samples,
    direction,
    resampled,
)
from glycast.models.motion.lessons import Lesson
from glycast.models.motion.recogniser import is_moving

# Its licence is in dispute, so it may be measured on but not trained on.
UNLICENSED_DATASETS = ("umafall",)
_FOLDS = 4

_OTHER = frozenset({Activity.UNKNOWN})
_ON_FOOT = frozenset({Activity.STANDING, Activity.UNKNOWN})
_STAIRS = frozenset({Activity.WALKING_UPSTAIRS, Activity.WALKING_DOWNSTAIRS})
# What is known of the data sets' other activities.
_BY_ORIGINAL_LABEL = {
    "stairs": _STAIRS,
    **dict.fromkeys(("basketball", "cross_trainer", "jumping", "rowing", "stepper"), _OTHER),
    **dict.fromkeys(("dribbling", "kicking"), _OTHER),
    **dict.fromkeys(("catch", "folding", "moving_in_elevator"), _ON_FOOT),
    **dict.fromkeys(("clapping", "typing", "writing"), frozenset({Activity.SITTING})),
}
# The data has three minutes at table for each of plain sitting. A day is the other way round.
_WEIGHTS = {Activity.EATING: 0.1, Activity.DRINKING: 0.1}
_VAGUE_WEIGHT, _WAIST_WEIGHT = 0.3, 0.15
_MADE_UP_LESSONS = 60
# Slower than any stride, and faster than any step.
_RHYTHMS_OF_NO_GAIT_HZ = ((0.15, 0.45), (3.5, 7.0))


def set_aside(recordings: Sequence[Recording], fold: int = 1) -> set[tuple[str, str]]:
    """Every fourth person of each data set, as data set and person."""
    people = defaultdict(set)
    for recording in recordings:
        people[recording.dataset].add(recording.person)
    return {
        (dataset, person)
        for dataset, persons in people.items()
        for person in sorted(persons)[fold::_FOLDS]
    }


def lessons_from(recordings: Sequence[Recording]) -> list[Lesson]:
    usable = [r for r in recordings if r.dataset not in UNLICENSED_DATASETS]
    uprights = {
        (r.dataset, r.person): direction(r.motion.samples[:, :3].mean(axis=0))
        for r in usable
        if (r.labels == Activity.WALKING).all()
    }
    return [
        lesson(samples, labels, uprights.get((recording.dataset, recording.person), NO_UPRIGHT))
        for recording in usable
        for samples, labels in _stretches(recording)
    ]


def lesson(samples: Samples, labels: frozenset[Activity], upright: Samples) -> Lesson:
    whole_windows = samples[: len(samples) // WINDOW_SAMPLES * WINDOW_SAMPLES]
    windows = whole_windows.reshape(-1, WINDOW_SAMPLES, samples.shape[1])
    weight = _VAGUE_WEIGHT if labels == _ON_FOOT else _WEIGHTS.get(min(labels), 1.0)
    return Lesson(samples, labels, upright, bool(is_moving(windows).mean() < 0.5), weight)


def waist_lessons(lessons: Sequence[Lesson], rng: np.random.Generator) -> Iterator[Lesson]:
    for lesson in lessons:
        gait, *others = lesson.labels
        if gait in waist.BOUNCE and not others:
            # Each piece gets a body of its own.
            count = len(lesson.samples) // (2 * WINDOW_SAMPLES)
            for piece in np.array_split(lesson.samples, count) if count else ():
                samples = waist.at_the_waist(piece, gait, rng)
                yield replace(lesson, samples=samples, weight=_WAIST_WEIGHT)


def trunk_lessons(lessons: Sequence[Lesson], rng: np.random.Generator) -> Iterator[Lesson]:
    """Only of what the data has too: no activity is claimed on made-up motion alone."""
    real_samples = sum(len(lesson.samples) * lesson.weight for lesson in lessons)
    for gait in trunk.GAITS:
        labels = frozenset({gait.label})
        if any(lesson.labels == labels for lesson in lessons):
            for _ in range(round(gait.share * real_samples / trunk.SAMPLES)):
                yield Lesson(trunk.made_up(gait, rng), labels, NO_UPRIGHT, at_rest=False)


def made_up_lessons(rng: np.random.Generator) -> Iterator[Lesson]:
    """A phone that lies on a table, is rattled, or swings to no gait: all are `unknown`."""
    shape = (3 * HZ * 10, 6)
    for _ in range(_MADE_UP_LESSONS):
        upright = direction(rng.normal(size=3).astype(np.float32))
        flat = np.array([*rng.normal(0, 0.1, 2), GRAVITY_M_S2, 0, 0, 0])
        hiss = np.repeat([10 ** rng.uniform(-4, -1.7), 10 ** rng.uniform(-4, -2.4)], 3)
        resting = flat + rng.normal(size=shape) * hiss
        yield Lesson(resting.astype(np.float32), _OTHER, upright, at_rest=True)
        rattle = np.repeat([10 ** rng.uniform(0, 1.1), 10 ** rng.uniform(-0.7, 0.8)], 3)
        rattled = flat * rng.integers(2) + rng.normal(size=shape) * rattle
        yield Lesson(rattled.astype(np.float32), _OTHER, upright, at_rest=False, weight=0.5)
        for hz in _RHYTHMS_OF_NO_GAIT_HZ:
            swung = flat + rng.normal(size=shape) * hiss + _swinging(shape[0], hz, rng)
            yield Lesson(swung.astype(np.float32), _OTHER, upright, at_rest=False, weight=0.4)


def _swinging(count: int, hz: tuple[float, float], rng: np.random.Generator) -> Samples:
    phase = 2 * np.pi * np.cumsum(rng.normal(rng.uniform(*hz), 0.3, count)) / HZ
    waves = np.sin(phase[:, None] + rng.uniform(0, 2 * np.pi, 6)) * rng.normal(size=6)
    return np.asarray(waves * np.repeat(rng.uniform([0.5, 0.3], [3, 1.5]), 3), np.float32)


def _stretches(recording: Recording) -> Iterator[tuple[Samples, frozenset[Activity]]]:
    samples, labels = resampled(recording.motion), recording.labels
    changes = np.flatnonzero(labels[1:] != labels[:-1]) + 1
    for first, end in zip([0, *changes], [*changes, len(labels)], strict=True):
        stretch = samples[slice(*(round(n * HZ / recording.motion.hz) for n in (first, end)))]
        if labels[first]:
            known = frozenset({Activity(labels[first])})
        else:
            known = _BY_ORIGINAL_LABEL.get(recording.original_label, frozenset())
        if known and len(stretch) >= WINDOW_SAMPLES:
            yield stretch, known
