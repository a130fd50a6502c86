"""From the recogniser's network to a verified TFLite file, and back."""

import numpy as np
import torch

from glycast.domain.forecast import ModelFile
from glycast.models.forecast.export import to_tflite
from glycast.models.forecast.inputs import Arrays
from glycast.models.forecast.sense import require
from glycast.models.forecast.verification import run_checked
from glycast.models.motion.inputs import CLASSES, INPUT_WIDTHS, OUTPUT_WIDTHS
from glycast.models.motion.manifest import describe
from glycast.models.motion.network import Network
from glycast.models.motion.smoothing import probabilities
from glycast.models.motion.training import as_tensors
from glycast.models.tflite.flatbuffer import named_constants

WINDOWS_CHECKED = 128
_PROBABILITY_TOLERANCE = 2e-3
_LARGEST_FILE_BYTES = 600_000


def exported(network: Network, real_inputs: Arrays, attribution: list[str]) -> ModelFile:
    """Raises VerificationError unless the file, reopened in LiteRT, does what the network does."""
    tflite = to_tflite(network.eval(), INPUT_WIDTHS, "Glycast activity recogniser")
    verify(tflite, network, real_inputs)
    return ModelFile(tflite, describe(tflite, network.trained_classes, attribution))


def verify(tflite: bytes, network: Network, inputs: Arrays) -> None:
    outputs = run_checked(tflite, inputs, INPUT_WIDTHS, OUTPUT_WIDTHS, _LARGEST_FILE_BYTES)
    chances = probabilities(outputs["scores"])
    with torch.no_grad():
        expected = probabilities(network(as_tensors(inputs))["scores"].numpy())
    require(np.abs(chances - expected).max() <= _PROBABILITY_TOLERANCE, "it disagrees with torch")
    untrained = [label not in network.trained_classes for label in CLASSES]
    require(not chances[:, untrained].any(), "it can name a class that it was not trained on")


def network_of(model: ModelFile) -> Network:
    network, constants = Network(), named_constants(model.tflite)
    network.load_state_dict({name: torch.tensor(values) for name, values in constants.items()})
    return network.eval()
