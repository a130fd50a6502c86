"""FHIR's media type, and its way of refusing: an OperationOutcome."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic_core import to_json
from starlette.exceptions import HTTPException

from glycast.api.fhir.codes import Json
from glycast.api.http import problems
from glycast.api.http.credentials import bearer
from glycast.api.http.dependencies import AuthenticatedRoute
from glycast.domain.errors import RateLimitedError, RefusalError

PREFIX = "/fhir"
_ISSUE_CODES = {
    401: "login",
    403: "forbidden",
    404: "not-found",
    406: "not-supported",
    413: "too-costly",
    429: "throttled",
}
_MOST_CAUSES = 20


class FhirResponse(JSONResponse):
    media_type = "application/fhir+json"

    def render(self, content: Any) -> bytes:
        return to_json(content)


class _FhirRoute(AuthenticatedRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_or_refuse(request: Request) -> Response:
            try:
                return await handle(request)
            except RefusalError as refusal:
                answer = _refusal(problems.status_of(refusal), str(refusal))
                if isinstance(refusal, RateLimitedError):
                    answer.headers["Retry-After"] = str(refusal.retry_after_seconds)
                return answer
            except HTTPException as error:
                return _refusal(error.status_code, str(error.detail))
            except RequestValidationError as invalid:
                errors = invalid.errors()[:_MOST_CAUSES]
                causes = (problems.field_error(error["loc"][1:], error) for error in errors)
                return _refusal(400, "; ".join(map(str, causes)))

        return handle_or_refuse


RESOURCE = {FhirResponse.media_type: {"schema": {"type": "object"}}}
ANSWERS: dict[int | str, Json] = {
    200: {"description": "A FHIR resource", "content": RESOURCE},
    "4XX": {"description": "An OperationOutcome", "content": RESOURCE},
}


def fhir_router() -> APIRouter:
    return APIRouter(
        prefix=PREFIX,
        tags=["fhir"],
        route_class=_FhirRoute,
        dependencies=[Depends(bearer)],
        default_response_class=FhirResponse,
        responses=ANSWERS,
    )


def base_url(request: Request) -> str:
    return str(request.app.state.settings.public_url or request.base_url).rstrip("/") + PREFIX


def outcome(severity: str, code: str, text: str) -> Json:
    issue = {"severity": severity, "code": code, "diagnostics": text}
    return {"resourceType": "OperationOutcome", "issue": [issue]}


def _refusal(status: int, text: str) -> FhirResponse:
    # FHIR answers a request that it cannot make sense of with 400.
    status = 400 if status == 422 else status
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return FhirResponse(
        outcome("error", _ISSUE_CODES.get(status, "invalid"), text), status, headers
    )
