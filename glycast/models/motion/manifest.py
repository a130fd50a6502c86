"""All that a phone needs to feed a recogniser's file and read its answer."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from glycast.domain.motion import GRAVITY_M_S2, MOTION_COLUMNS, Activity
from glycast.models.motion import falls, inputs, recogniser, smoothing
from glycast.models.tflite.runtime import SIGNATURE, Runtime

# Raised whenever a client written for the last one would feed or read a file wrongly.
CONTRACT_VERSION = 1

_ACCELERATION = ("m/s²", "One axis of the window, gravity included: up at rest reads +9.8.")
_ROTATION = ("rad/s", "One axis of the window, right-handed, in the accelerometer's axes.")
_INPUTS = {
    **dict(zip(MOTION_COLUMNS, [_ACCELERATION] * 3 + [_ROTATION] * 3, strict=True)),
    "upright": (
        "unit vector",
        "Zeros if the standard deviation of the acceleration's magnitude in this window is over "
        "moving_m_s2. Otherwise the direction of the mean acceleration in the latest such window "
        "that gave walking at least sure_of_walking, or zeros if there was none since a gap.",
    ),
    "climate": ("1, %, °F", "1, then the mean humidity and temperature; zeros without them."),
}


def describe(tflite: bytes, trained: Sequence[Activity], attribution: list[str]) -> dict[str, Any]:
    return {
        "contract": CONTRACT_VERSION,
        "signature": SIGNATURE,
        "notice": "Not a medical device, and not an alarm for falls.",
        "attribution": attribution,
        "classes": list(inputs.CLASSES),
        "trained_classes": [label for label in trained if label is not Activity.UNKNOWN],
        "windows": {
            "rule": "Samples faster than hz are low-passed at anti_alias_hz. All are joined by "
            "straight lines and read off at hz. A window begins every hop_seconds.",
            "hz": inputs.HZ,
            "anti_alias_hz": inputs.ANTI_ALIAS_HZ,
            "seconds": inputs.WINDOW_SECONDS,
            "hop_seconds": inputs.HOP_SECONDS,
            "moving_m_s2": recogniser.MOVING_M_S2,
            "sure_of_walking": recogniser.SURE_OF_WALKING,
        },
        "inputs": {name: _tensor(inputs.INPUT_WIDTHS[name], *_INPUTS[name]) for name in _INPUTS},
        "outputs": {
            "scores": _tensor(len(inputs.CLASSES), "log odds", "Softmax gives each of classes.")
        },
        "smoothing": {
            "rule": "Take the sequence of classes with the greatest product of probability plus "
            "chance_of_error, times chance_of_change at each change. A run whose class has a "
            "mean probability under least_confidence is unknown; eating and drinking count "
            "towards that of sitting.",
            "chance_of_change": smoothing.CHANCE_OF_CHANGE,
            "chance_of_error": smoothing.CHANCE_OF_ERROR,
            "least_confidence": smoothing.LEAST_CONFIDENCE,
        },
        "falls": {
            "rule": "A blow is the greatest magnitude within a second either way. It ends a fall "
            "if it reaches hard_blow_g, or soft_blow_g with a rotation of toppling_rad_s in "
            "drop_seconds; the magnitude goes down to drop_g in drop_seconds; the mean "
            "acceleration in both landed_seconds and after_seconds is turn_degrees from that in "
            "before_seconds; and the magnitude's standard deviation after is at most still_g.",
            **falls.RULE._asdict(),
        },
        "example": _example(tflite),
    }


def _tensor(width: int, unit: str, rule: str) -> dict[str, Any]:
    return {"shape": [1, width], "type": "float32", "unit": unit, "rule": rule}


def _example(tflite: bytes) -> dict[str, Any]:
    """A made-up swing, for a client to check its wiring against."""
    phase = 2 * np.pi * np.arange(inputs.WINDOW_SAMPLES) / inputs.HZ
    swing, bounce = np.sin(phase), np.cos(2 * phase)
    columns = (
        swing / 2,
        GRAVITY_M_S2 + 3 * bounce,
        2 * swing,
        swing + bounce,
        swing / 3,
        swing / 5,
    )
    window = np.stack(columns, axis=1).round(2).astype(np.float32)
    given = inputs.build_inputs(window[None], np.zeros((1, 3), np.float32))
    arrays = {"inputs": given, "outputs": Runtime(tflite).run(given)}
    return {
        side: {name: values.astype(float).round(3).tolist() for name, values in named.items()}
        for side, named in arrays.items()
    } | {"tolerance": 0.01}
