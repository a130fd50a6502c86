"""Whole arrays into JSON values at once; a call for each would take most of a request's time."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
import orjson
from fastapi import Response
from numpy.typing import ArrayLike
from pydantic import BaseModel

from glycast.analysis.trace import Times
from glycast.domain.glucose import Unit
from glycast.domain.time import Instant


def moments(times: Times | Sequence[Instant]) -> list[datetime]:
    """For `json_answer`, which spells them as UTC."""
    found: list[datetime] = np.asarray(times, np.int64).view("datetime64[s]").tolist()
    return found


def in_unit(mg_dl: ArrayLike, unit: Unit) -> Any:
    """A number or lists of them, as the array was. NaN stays, and `json_answer` makes it null."""
    return (np.asarray(mg_dl) / unit.mg_dl_each).round(2).tolist()


def json_answer(body: Any) -> Response:
    """For a route whose `response_model` documents the body, but must not copy it."""
    options = orjson.OPT_NAIVE_UTC | orjson.OPT_UTC_Z
    return Response(orjson.dumps(body, _of_model, options), media_type="application/json")


def _of_model(model: BaseModel) -> orjson.Fragment:
    return orjson.Fragment(model.model_dump_json())
