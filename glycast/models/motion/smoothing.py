"""From each window's scores to one activity a second. People keep at one thing for a while."""

import numpy as np
from numpy.typing import NDArray

from glycast.domain.motion import Activity
from glycast.models.motion.inputs import CLASSES, HZ, WINDOW_SAMPLES

Chances = NDArray[np.float64]

CHANCE_OF_CHANGE = 0.002
# No window is trusted so far that it alone can rule an activity out.
CHANCE_OF_ERROR = 0.02
# A stretch is named only if its windows give the name this probability on average.
LEAST_CONFIDENCE = 0.5
UNKNOWN, _SITTING = CLASSES.index(Activity.UNKNOWN), CLASSES.index(Activity.SITTING)
_AT_TABLE = [CLASSES.index(Activity.EATING), CLASSES.index(Activity.DRINKING)]


def probabilities(scores: NDArray[np.float32]) -> Chances:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=np.float64)
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def label_windows(chances: Chances) -> NDArray[np.intp]:
    """Indices into `CLASSES`."""
    path = _likeliest_path(np.log(chances + CHANCE_OF_ERROR))
    stretch = np.cumsum(np.diff(path, prepend=path[0]) != 0)
    # Doubt over whether someone is eating is no doubt that they are sitting.
    at_table = (path == _SITTING) * chances[:, _AT_TABLE].sum(axis=1)
    support = chances[np.arange(len(path)), path] + at_table
    confidence = np.bincount(stretch, support) / np.bincount(stretch)
    return np.where(confidence[stretch] >= LEAST_CONFIDENCE, path, UNKNOWN)


def by_second(labels: NDArray[np.intp], starts: NDArray[np.intp], seconds: int) -> NDArray[np.intp]:
    """Each second takes the label of the window whose middle is nearest."""
    middles = (starts + WINDOW_SAMPLES / 2) / HZ
    return labels[np.searchsorted((middles[:-1] + middles[1:]) / 2, np.arange(seconds) + 0.5)]


def _likeliest_path(evidence: Chances) -> NDArray[np.intp]:
    """Viterbi's algorithm, where every change of activity is as likely as any other."""
    penalty, best = np.log(CHANCE_OF_CHANGE), np.empty_like(evidence)
    best[0] = evidence[0]
    for n in range(1, len(evidence)):
        best[n] = np.maximum(best[n - 1], best[n - 1].max() + penalty) + evidence[n]
    path, stays = best.argmax(axis=1), best >= best.max(axis=1, keepdims=True) + penalty
    for n in range(len(evidence) - 2, -1, -1):
        if stays[n, path[n + 1]]:
            path[n] = path[n + 1]
    return np.asarray(path)
