"""A researcher's own model, named by its import path, as one more baseline."""

import copy
import pkgutil
import sys
from pathlib import Path

import numpy as np

from glycast.domain.errors import InvalidInputError
from glycast.models.forecast.evaluation.baselines import HORIZONS, Baseline, Predictor, Values
from glycast.models.forecast.inputs import Arrays
from glycast.models.forecast.windows import Windows


def own_model(path: str) -> Baseline:
    """`path` is `module:function`. The module may lie in the current folder."""
    sys.path.append(str(Path.cwd()))
    try:
        fit = pkgutil.resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise InvalidInputError(f"--model {path}: {error}. Give it as module:function.") from None
    if not callable(fit):
        raise InvalidInputError(f"--model {path} is not a function. Give it as module:function.")

    # It gets copies, so that nothing it does can change another method's score.
    def fitted(past: Windows) -> Predictor:
        predict = fit(copy.deepcopy(past))
        if not callable(predict):
            raise InvalidInputError(f"--model {path} must return a function of the inputs.")
        return lambda inputs: _checked(path, predict(copy.deepcopy(inputs)), inputs)

    return fitted


def _checked(path: str, answer: Values, inputs: Arrays) -> Values:
    values, shape = np.asarray(answer, np.float32), (len(inputs["glucose"]), HORIZONS)
    if values.shape != shape:
        raise InvalidInputError(f"--model {path} gave the shape {values.shape}, and not {shape}.")
    if not np.isfinite(values).all():
        raise InvalidInputError(f"--model {path} gave a value that is not finite.")
    return values
