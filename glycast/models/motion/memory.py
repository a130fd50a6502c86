"""What the general model knows, as clusters of its own summaries of the training windows.

A patient's lessons are mixed with draws from these, so that learning one activity does not wipe out
the others, and no recording of anyone else need be shipped.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from glycast.models.motion.inputs import Samples

# Indexed by mean or standard deviation, cluster, and place in the summary.
Memory = NDArray[np.float16]

_FILE_NAME = "memory.npy"
_CLUSTERS_A_CLASS = 24
_FEWEST_MEMBERS = 3


def condense(summaries: Samples, classes: NDArray[np.int64], rng: np.random.Generator) -> Memory:
    from scipy.cluster.vq import kmeans, vq

    clusters = []
    for label in np.unique(classes):
        rows = summaries[classes == label]
        count = min(_CLUSTERS_A_CLASS, len(rows) // (3 * _FEWEST_MEMBERS) + 1)
        nearest, _ = vq(rows, kmeans(rows, count, iter=1, rng=rng)[0])
        clusters += [rows[nearest == n] for n in np.unique(nearest)]
    moments = [(rows.mean(0), rows.std(0)) for rows in clusters if len(rows) >= _FEWEST_MEMBERS]
    return np.array(moments, np.float16).swapaxes(0, 1)


def recall(memory: Memory, count: int, rng: np.random.Generator) -> Samples:
    means, deviations = memory[:, rng.integers(memory.shape[1], size=count)].astype(np.float32)
    return np.asarray(means + deviations * rng.normal(size=means.shape), np.float32)


def read_memory(folder: Path) -> Memory:
    return np.asarray(np.load(folder / _FILE_NAME))


def write_memory(memory: Memory, folder: Path) -> None:
    np.save(folder / _FILE_NAME, memory)
