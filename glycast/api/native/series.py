"""Whole arrays into JSON values at once; a call for each would take most of a request's time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from fastapi import Response
from numpy.typing import ArrayLike
from pydantic_core import to_json

from glycast.analysis.trace import Times
from glycast.domain.glucose import Unit
from glycast.domain.time import Instant


def formatted_times(times: Times | Sequence[Instant]) -> list[str]:
    moments = np.asarray(times, np.int64).astype("datetime64[s]")
    texts: list[str] = np.datetime_as_string(moments, timezone="UTC").tolist()
    return texts


def in_unit(mg_dl: ArrayLike, unit: Unit) -> Any:
    """A number or lists of them, as the array was. NaN stays, and `json_answer` makes it null."""
    return (np.asarray(mg_dl) / unit.mg_dl_each).round(2).tolist()


def json_answer(body: Any) -> Response:
    """For a route whose `response_model` documents the body, but must not copy it."""
    return Response(to_json(body, inf_nan_mode="null"), media_type="application/json")
