"""A patient's labelled motion, parted into what is learnt from and what the gate keeps back."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from glycast.domain.motion import Activity, Motion
from glycast.domain.time import MINUTE, Instant
from glycast.models.motion.inputs import HZ, WINDOW_SAMPLES, Samples, direction, resampled

FEWEST_SECONDS = 45
FEWEST_SECONDS_AN_OCCASION = 30
# Long enough to get up and settle again, which shifts the phone.
_BREAK_SECONDS = MINUTE
_HELD_OUT_SHARE = 1 / 3
_POCKET_UPRIGHT = np.array([0, 1, 0], np.float32)


class Labelled(NamedTuple):
    start: Instant
    label: Activity
    motion: Motion


class Split(NamedTuple):
    """Stretches at 20 Hz, each at least a window long."""

    training: list[Samples]
    held_out: list[Samples]
    # Whether a break lies between the two. The rest of one sitting says little of the next.
    is_apart: bool


Examples: TypeAlias = Mapping[Activity, Split]


def examples_of(labelled: Sequence[Labelled]) -> Examples:
    """Activities with too little motion are left out."""
    oldest_first = sorted(labelled, key=lambda each: each.start)
    splits = {
        label: _split([each for each in oldest_first if each.label is label])
        for label in sorted({each.label for each in labelled})
    }
    return {label: split for label, split in splits.items() if split}


def upright_of(examples: Examples) -> Samples:
    """Which way is up in this patient's pocket, once they are on their feet."""
    on_foot = examples.get(Activity.WALKING) or examples.get(Activity.STANDING)
    return direction(on_foot.training[-1][:, :3].mean(axis=0)) if on_foot else _POCKET_UPRIGHT


def _split(recordings: Sequence[Labelled]) -> Split | None:
    """At the break that leaves nearest a third after it; without a break, at that third."""
    stretches = [resampled(each.motion) for each in recordings]
    lengths = np.array([len(samples) * (len(samples) >= WINDOW_SAMPLES) for samples in stretches])
    firsts, total = lengths.cumsum() - lengths, lengths.sum()
    ends = np.maximum.accumulate([each.start + each.motion.seconds for each in recordings])
    after_a_break = np.array([each.start for each in recordings[1:]]) - ends[:-1] >= _BREAK_SECONDS
    breaks = firsts[1:][after_a_break]
    breaks = breaks[np.minimum(breaks, total - breaks) >= FEWEST_SECONDS_AN_OCCASION * HZ]
    third = round(total * (1 - _HELD_OUT_SHARE))
    cut = min(breaks, key=lambda at: abs(at - third), default=third)
    pieces = [np.split(s, [max(cut - at, 0)]) for s, at in zip(stretches, firsts, strict=True)]
    earlier, later = ([p[n] for p in pieces if len(p[n]) >= WINDOW_SAMPLES] for n in (0, 1))
    is_enough = total >= FEWEST_SECONDS * HZ and earlier and later
    return Split(earlier, later, is_apart=len(breaks) > 0) if is_enough else None
