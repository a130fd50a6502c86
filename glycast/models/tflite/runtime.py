"""Running a TFLite file in the LiteRT interpreter."""

import threading

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from glycast.domain.forecast import HORIZON_MINUTES, PATH_MINUTES
from glycast.models.forecast.inputs import Arrays, take

SIGNATURE = "serving_default"
OUTPUT_WIDTHS = {
    "value": len(HORIZON_MINUTES),
    "lower": len(HORIZON_MINUTES),
    "upper": len(HORIZON_MINUTES),
    "low_probability": 1,
    "low_warning_score": 1,
    "if_nothing_eaten": len(PATH_MINUTES),
    "insulin_warning_score": 1,
}
_MOST_ROWS = 256


def open_interpreter(tflite: bytes) -> Interpreter:
    """Without XNNPACK, which opens a file more slowly and keeps its own copy of the weights."""
    resolver = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    return Interpreter(model_content=tflite, num_threads=1, experimental_op_resolver_type=resolver)


class Runtime:
    """Safe to share between threads."""

    def __init__(self, tflite: bytes) -> None:
        self.interpreter = open_interpreter(tflite)
        self._signature = self.interpreter.get_signature_runner(SIGNATURE)
        self._lock = threading.Lock()

    def run(self, inputs: Arrays) -> Arrays:
        rows = len(next(iter(inputs.values())))
        if rows <= _MOST_ROWS:
            with self._lock:
                return dict(self._signature(**inputs))
        starts = range(0, rows, _MOST_ROWS)
        parts = [self.run(take(inputs, slice(start, start + _MOST_ROWS))) for start in starts]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
