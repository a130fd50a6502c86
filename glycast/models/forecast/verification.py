"""What a file must prove, reopened in LiteRT, before anyone is served from it."""

import numpy as np
import torch

from glycast.models.forecast.inputs import INPUT_WIDTHS, Arrays, take
from glycast.models.forecast.network import Network
from glycast.models.forecast.sense import TOLERANCE_MG_DL, VerificationError, check_sense, require
from glycast.models.tflite.flatbuffer import has_custom_operators
from glycast.models.tflite.runtime import OUTPUT_WIDTHS, SIGNATURE, Runtime

_PROBABILITY_TOLERANCE = 1e-4
_LARGEST_FILE_BYTES = 300_000
_WINDOWS_CHECKED = 128


def verify(tflite: bytes, network: Network, real_inputs: Arrays) -> float:
    """Returns the largest difference from torch, in mg/dL."""
    rows = len(real_inputs["glucose"])
    inputs = take(real_inputs, np.linspace(0, rows - 1, min(rows, _WINDOWS_CHECKED), dtype=np.intp))
    outputs = run_checked(tflite, inputs, INPUT_WIDTHS, OUTPUT_WIDTHS, _LARGEST_FILE_BYTES)
    check_sense(tflite, inputs)
    return _check_against_torch(outputs, network, inputs)


def run_checked(
    tflite: bytes,
    inputs: Arrays,
    input_widths: dict[str, int],
    output_widths: dict[str, int],
    largest_bytes: int,
) -> Arrays:
    """The checks that every model's file must pass, and its outputs."""
    require(len(tflite) < largest_bytes, "the file is too large")
    try:
        runtime = Runtime(tflite)
        require(not has_custom_operators(tflite), "it has operators that are not built in")
        _check_signature(runtime, input_widths, output_widths)
        outputs = _run_as_a_phone(runtime, inputs)
        require(all(np.isfinite(x).all() for x in outputs.values()), "an output is not finite")
        again = _run_as_a_phone(runtime, inputs)
        require(all((outputs[n] == again[n]).all() for n in outputs), "a second answer differs")
    except (ValueError, RuntimeError) as error:
        raise VerificationError("LiteRT cannot run the file") from error
    return outputs


def _check_signature(
    runtime: Runtime, input_widths: dict[str, int], output_widths: dict[str, int]
) -> None:
    signature = runtime.interpreter.get_signature_runner(SIGNATURE)
    for details, widths in (
        (signature.get_input_details(), input_widths),
        (signature.get_output_details(), output_widths),
    ):
        found = {name: (list(tensor["shape"]), tensor["dtype"]) for name, tensor in details.items()}
        promised = {name: ([1, width], np.float32) for name, width in widths.items()}
        require(found == promised, "its names, shapes or types are not the manifest's")


def _run_as_a_phone(runtime: Runtime, inputs: Arrays) -> Arrays:
    rows = range(len(next(iter(inputs.values()))))
    answers = [runtime.run(take(inputs, slice(row, row + 1))) for row in rows]
    return {name: np.concatenate([answer[name] for answer in answers]) for name in answers[0]}


def _check_against_torch(outputs: Arrays, network: Network, inputs: Arrays) -> float:
    with torch.no_grad():
        expected = network.eval()({name: torch.from_numpy(x) for name, x in inputs.items()})
    gaps = {name: float(np.abs(outputs[name] - expected[name].numpy()).max()) for name in outputs}
    largest = max(gaps.pop(name) for name in ("lower", "value", "upper", "if_nothing_eaten"))
    agrees = largest <= TOLERANCE_MG_DL and max(gaps.values()) <= _PROBABILITY_TOLERANCE
    require(agrees, "it disagrees with torch")
    return largest
