"""Labelled motion, drawn as windows that vary the way people, phones and pockets do."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from glycast.domain.motion import Activity
from glycast.models.forecast.inputs import Arrays
from glycast.models.motion.inputs import CLASSES, WINDOW_SAMPLES, Samples, build_inputs, direction

# As a logarithm: from 0.8 to 1.25 times as fast.
_WIDEST_PACE = 0.223
# A phone at 10, 5, 2 or 1 Hz gives only every so many samples; and how often to pretend so.
_THINNING_CHANCES = {2: 0.08, 4: 0.06, 10: 0.02, 20: 0.02}
_TILT_RADIANS = 0.1
# In the data people turn only on landings, so that turning would otherwise mean stairs.
_CHANCE_OF_A_CORNER = 0.5
# Standing and sitting differ by little but the phone's tilt, so they are seldom turned at will.
_CHANCE_OF_ANY_TURN_AT_REST = 0.05


@dataclass(frozen=True)
class Lesson:
    """Samples at 20 Hz, at least a window long."""

    samples: Samples
    # Several where the label does not say which, as with stairs that go both ways.
    labels: frozenset[Activity]
    # Which way was up when this person walked; zeros if they never did.
    upright: Samples
    at_rest: bool
    weight: float = 1.0


class Lessons:
    def __init__(self, lessons: Sequence[Lesson], rng: np.random.Generator) -> None:
        self._rng = rng
        self._samples = np.concatenate([lesson.samples for lesson in lessons])
        self._lengths = np.array([len(lesson.samples) for lesson in lessons])
        self._starts = np.cumsum(self._lengths) - self._lengths
        chances = self._lengths * np.array([lesson.weight for lesson in lessons])
        self._chances = chances / chances.sum()
        self._allowed = np.array([[c in lesson.labels for c in CLASSES] for lesson in lessons])
        self._upright = np.stack([lesson.upright for lesson in lessons])
        self._at_rest = np.array([lesson.at_rest for lesson in lessons])

    def draw(self, count: int, at_any_rate: bool = True) -> tuple[Arrays, NDArray[np.bool_]]:
        """Inputs, and for each window which classes are right."""
        picks = self._rng.choice(len(self._chances), count, p=self._chances)
        windows = self._with_any_vigour(self._at_any_pace(picks))
        cornering = self._chance(_CHANCE_OF_A_CORNER * ~self._at_rest[picks])
        windows[cornering] = self._round_corners(windows[cornering])
        if at_any_rate:
            windows = self._at_any_rate(windows)
        upright = self._upright[picks] * self._chance(0.5 * self._at_rest[picks])[:, None]
        # Once it is known which way is up, the phone's own axes are not needed.
        free = np.where(upright.any(axis=1), 0.5, _CHANCE_OF_ANY_TURN_AT_REST)
        turns = self._turns(self._chance(np.where(self._at_rest[picks], free, 1)))
        # A mirror image is the other leg. Rotation, an axial vector, also changes its sign.
        mirror = np.where(self._chance(np.full(count, 0.5)), -1, 1)[:, None, None]
        windows[:, :, :3] = windows[:, :, :3] @ (turns * mirror).astype(np.float32)
        windows[:, :, 3:6] = windows[:, :, 3:6] @ turns
        slipped = upright[:, None] @ self._turns(np.zeros(count, bool)) @ turns
        return build_inputs(windows, direction(slipped[:, 0])), self._allowed[picks]

    def _chance(self, chances: NDArray[np.float64]) -> NDArray[np.bool_]:
        return self._rng.random(len(chances)) < chances

    def _at_any_pace(self, picks: NDArray[np.int64]) -> Samples:
        last = self._lengths[picks] - 1
        paces = np.exp(self._rng.uniform(-_WIDEST_PACE, _WIDEST_PACE, len(picks)))
        paces[self._chance(np.full(len(picks), 0.4))] = 1
        paces = np.minimum(paces, last / (WINDOW_SAMPLES - 1))
        firsts = np.floor(self._rng.random(len(picks)) * (last - paces * (WINDOW_SAMPLES - 1)))
        places = np.maximum(firsts, 0)[:, None] + paces[:, None] * np.arange(WINDOW_SAMPLES)
        before = np.minimum(places.astype(np.intp), last[:, None] - 1)
        share = (places - before).astype(np.float32)[:, :, None]
        rows = before + self._starts[picks, None]
        earlier, later = (self._samples.take(rows + step, axis=0) for step in (0, 1))
        windows: Samples = earlier + (later - earlier) * share
        return windows

    def _with_any_vigour(self, windows: Samples) -> Samples:
        gravity = windows[:, :, :3].mean(axis=1, keepdims=True)
        shake, turn = np.exp(self._rng.normal(-0.05, 0.2, (2, len(windows), 1, 1)), dtype="f")
        windows[:, :, :3] = gravity + (windows[:, :, :3] - gravity) * shake
        windows[:, :, 3:6] *= turn
        return windows

    def _round_corners(self, windows: Samples) -> Samples:
        """Two swells of rotation about the vertical, each of a few seconds."""
        shape = (len(windows), 2, 1)
        middles, widths = (
            self._rng.uniform(0, WINDOW_SAMPLES, shape),
            self._rng.uniform(6, 25, shape),
        )
        swells = np.exp(-(((np.arange(WINDOW_SAMPLES) - middles) / widths) ** 2))
        rad_s = (swells * self._rng.normal(0, 1.3, shape)).sum(axis=1)
        windows[:, :, 3:6] += rad_s[:, :, None] * direction(windows[:, :, :3].mean(axis=1))[:, None]
        return windows

    def _at_any_rate(self, windows: Samples) -> Samples:
        chances = [*_THINNING_CHANCES.values(), 1 - sum(_THINNING_CHANCES.values())]
        drawn = self._rng.choice([*_THINNING_CHANCES, 1], len(windows), p=chances)
        for every in _THINNING_CHANCES:
            windows[drawn == every] = _thinning(every) @ windows[drawn == every]
        return windows

    def _turns(self, at_will: NDArray[np.bool_]) -> Samples:
        """Rotation matrices: any at all where asked, and elsewhere a slight tilt."""
        from scipy.spatial.transform import Rotation

        quaternions = self._rng.normal(size=(len(at_will), 4))
        quaternions[~at_will, 3] = 2 / _TILT_RADIANS
        return np.asarray(Rotation.from_quat(quaternions).as_matrix(), np.float32)


@cache
def _thinning(every: int) -> Samples:
    """Keeps every so many samples, and joins them with straight lines."""
    places = np.arange(WINDOW_SAMPLES)
    impulses = np.eye(WINDOW_SAMPLES)[:, ::every]
    return np.array([np.interp(places, places[::every], x) for x in impulses], np.float32).T
