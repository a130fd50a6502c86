"""From samples at any rate to the windows that the network reads."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from glycast.domain.motion import CLIMATE_COLUMNS, MOTION_COLUMNS, Activity, Motion
from glycast.models.forecast.inputs import Arrays

Samples: TypeAlias = NDArray[np.float32]

HZ = 20
WINDOW_SECONDS = 6
HOP_SECONDS = WINDOW_SECONDS // 2
WINDOW_SAMPLES = WINDOW_SECONDS * HZ
CLASSES = tuple(Activity)
INPUT_WIDTHS = dict.fromkeys(MOTION_COLUMNS, WINDOW_SAMPLES) | {"upright": 3, "climate": 3}
OUTPUT_WIDTHS = {"scores": len(CLASSES)}
# Until the wearer has walked, it is not known which way is up.
NO_UPRIGHT = np.zeros(3, np.float32)

ANTI_ALIAS_HZ = 9
_ANTI_ALIAS_ORDER = 6


def resampled(motion: Motion) -> Samples:
    """At `HZ`, and a whole number of seconds long."""
    samples = motion.samples
    if motion.hz > HZ:
        from scipy.signal import butter, sosfiltfilt

        low_pass = butter(_ANTI_ALIAS_ORDER, ANTI_ALIAS_HZ, fs=motion.hz, output="sos")
        padding = min(len(samples) - 1, round(motion.hz))
        samples = sosfiltfilt(low_pass, samples, axis=0, padlen=padding)
    wanted, given = np.arange(motion.seconds * HZ) * (motion.hz / HZ), np.arange(len(samples))
    columns = [np.interp(wanted, given, column).astype(np.float32) for column in samples.T]
    return np.stack(columns, axis=1)


def window_starts(sample_count: int) -> NDArray[np.intp]:
    """Half overlapping, and the last one ends with the samples."""
    last = max(sample_count - WINDOW_SAMPLES, 0)
    return np.append(np.arange(0, last, HOP_SECONDS * HZ), last)


def cut(samples: Samples, starts: NDArray[np.intp]) -> Samples:
    """Indexed by window, sample and column. Samples too few for a window are repeated."""
    return samples.take(starts[:, None] + np.arange(WINDOW_SAMPLES), axis=0, mode="wrap")


def build_inputs(windows: Samples, upright: Samples) -> Arrays:
    climate = np.zeros((len(windows), 1 + len(CLIMATE_COLUMNS)), np.float32)
    if windows.shape[2] > len(MOTION_COLUMNS):
        climate[:, 0], climate[:, 1:] = 1, windows[:, :, len(MOTION_COLUMNS) :].mean(axis=1)
    series = {name: windows[:, :, n].copy() for n, name in enumerate(MOTION_COLUMNS)}
    return series | {"upright": upright, "climate": climate}


def direction(vectors: Samples) -> Samples:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-6), np.float32)
