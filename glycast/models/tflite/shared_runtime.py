"""One interpreter for every file that has the same graph.

An interpreter takes half a megabyte, and ten times as long to open as to run. A server with
thousands of personal models therefore opens their graph once, and feeds it each one's constants.
"""

import threading
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from glycast.models.forecast.inputs import Arrays
from glycast.models.tflite.flatbuffer import constants_as_inputs, named_constants
from glycast.models.tflite.runtime import SIGNATURE, open_interpreter


class SharedRuntime:
    """Runs one row at a time. Safe to share between threads."""

    def __init__(self, tflite: bytes) -> None:
        self._interpreter = open_interpreter(constants_as_inputs(tflite))
        signature = self._interpreter.get_signature_runner(SIGNATURE)
        self._outputs = {name: x["index"] for name, x in signature.get_output_details().items()}
        del signature
        self._inputs = {x["name"]: x["index"] for x in self._interpreter.get_input_details()}
        self._interpreter.allocate_tensors()
        self._own = named_constants(tflite)
        self._fed: Arrays = {}
        self._lock = threading.Lock()

    def run(self, given: Mapping[str, NDArray[np.float32]]) -> Arrays:
        """`given` holds the inputs, and the constants that are not the file's. None may change."""
        interpreter, fed = self._interpreter, self._fed
        with self._lock:
            for name, values in {**self._own, **given}.items():
                if fed.get(name) is not values:
                    interpreter.set_tensor(self._inputs[name], values)
                    fed[name] = values
            interpreter.invoke()
            return {name: interpreter.get_tensor(index) for name, index in self._outputs.items()}
