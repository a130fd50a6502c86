"""Recognised activities as an amount of activity."""

from collections.abc import Sequence

import numpy as np

from glycast.domain.activity import ActivitySource, Epochs, Spans
from glycast.domain.motion import Activity, ActivitySpan
from glycast.domain.time import MINUTE

# Round figures for energy use in multiples of rest. Only their order and rough size matter.
METS = {
    Activity.LYING: 1.0,
    Activity.SITTING: 1.3,
    Activity.EATING: 1.5,
    Activity.DRINKING: 1.5,
    Activity.STANDING: 1.8,
    Activity.TOILET: 1.8,
    Activity.ITCHING: 1.8,
    Activity.WALKING: 3.5,
    Activity.WALKING_DOWNSTAIRS: 3.5,
    Activity.WALKING_UPSTAIRS: 6.0,
    Activity.CYCLING: 7.0,
    Activity.JOGGING: 7.0,
}

# From walking upwards.
EXERCISE = {activity for activity, mets in METS.items() if mets >= METS[Activity.WALKING]}


def as_epochs(recognised: Sequence[ActivitySpan]) -> Epochs:
    """What says nothing of effort, such as a phone that was put down, is missing and not zero."""
    known = [span for span in recognised if span.label in METS]
    spans = Spans.of([(span.start, span.end) for span in known])
    met_minutes = np.array([METS[span.label] for span in known]) * spans.seconds / MINUTE
    none = np.zeros(len(known), bool)
    return Epochs(ActivitySource.RECOGNISED, spans, met_minutes, resting=none, discarded=none)
