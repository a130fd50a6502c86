"""Every error as an RFC 9457 problem document that names the cause and echoes no input."""

import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from glycast.domain import errors
from glycast.storage.engine.database import UNAVAILABLE

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
_MOST_CAUSES = 20
_STATUSES: dict[type, int] = {
    errors.UnauthenticatedError: 401,
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.OutdatedError: 412,
    errors.TooLargeError: 413,
    errors.InvalidInputError: 422,
    errors.RateLimitedError: 429,
    errors.TryAgainError: 503,
}


class FieldError(BaseModel):
    field: str
    cause: str

    def __str__(self) -> str:
        return f"{self.field}: {self.cause}" if self.field else self.cause


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    errors: list[FieldError] | None = None


DOCUMENTED: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": f"A problem document ({MEDIA_TYPE})"}
    for status in ("4XX", "5XX")
}


def problem(
    status: int,
    detail: str,
    headers: Mapping[str, str] | None = None,
    causes: list[FieldError] | None = None,
) -> JSONResponse:
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail, errors=causes)
    return JSONResponse(body.model_dump(exclude_none=True), status, headers, MEDIA_TYPE)


def field_error(location: Sequence[int | str], error: Mapping[str, Any]) -> FieldError:
    if error["type"] == "json_invalid":
        return FieldError(field="body", cause=f"is not JSON: {error['ctx']['error']}")
    field = ".".join(map(str, location)).encode(errors="replace").decode()[:200]
    return FieldError(field=field, cause=error["msg"].removeprefix("Value error, "))


def status_of(refusal: errors.RefusalError) -> int:
    return next(_STATUSES[kind] for kind in type(refusal).__mro__ if kind in _STATUSES)


async def _refused(_request: Request, refusal: errors.RefusalError) -> JSONResponse:
    headers = {}
    if isinstance(refusal, errors.UnauthenticatedError):
        headers["WWW-Authenticate"] = "Bearer"
    if isinstance(refusal, errors.RateLimitedError):
        headers["Retry-After"] = str(refusal.retry_after_seconds)
    return problem(status_of(refusal), str(refusal), headers)


async def _invalid(_request: Request, invalid: RequestValidationError) -> JSONResponse:
    if isinstance(invalid.body, bytes):
        return problem(415, "Send the body as JSON, with Content-Type: application/json.")
    found = invalid.errors()[:_MOST_CAUSES]
    causes = [field_error(error["loc"][1:] or error["loc"], error) for error in found]
    return problem(422, "; ".join(map(str, causes)), causes=causes)


async def _http(_request: Request, error: HTTPException) -> JSONResponse:
    if isinstance(error.__cause__, RecursionError):
        return problem(400, "body: is nested too deeply")
    return problem(error.status_code, str(error.detail), error.headers)


async def _unavailable(_request: Request, error: Exception) -> JSONResponse:
    log.error("The database is unavailable", exc_info=error)
    return problem(503, "Storage is unavailable; send this again shortly.", {"Retry-After": "5"})


async def _unexpected(_request: Request, _error: Exception) -> JSONResponse:
    return problem(500, "The server failed; its log has the cause.")


def install(app: FastAPI) -> None:
    app.exception_handler(errors.RefusalError)(_refused)
    app.exception_handler(RequestValidationError)(_invalid)
    app.exception_handler(HTTPException)(_http)
    for kind in UNAVAILABLE:
        app.exception_handler(kind)(_unavailable)
    app.exception_handler(Exception)(_unexpected)
