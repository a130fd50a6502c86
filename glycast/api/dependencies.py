"""What a route's signature can ask for. The type of `patient` says who may call it.

They are `async` because FastAPI sends each plain one to a thread, which costs more than they do.
"""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Path, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer

from glycast.accounts import access
from glycast.api.request_limits import allow_body_for_caller
from glycast.domain.errors import UnauthenticatedError
from glycast.domain.users import Patient, User
from glycast.services import logins
from glycast.settings import Settings
from glycast.storage.database import Database

_bearer = HTTPBearer(auto_error=False, description="A device token, from POST /v1/tokens")


class AuthenticatedRoute(APIRoute):
    """Checks the token before the body is read; a dependency would run only afterwards."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def authenticate_and_handle(request: Request) -> Response:
            bearer = await _bearer(request)
            if bearer is None:
                raise UnauthenticatedError("Send a token as 'Authorization: Bearer TOKEN'.")
            db, token = request.app.state.db, bearer.credentials
            request.state.caller = await run_in_threadpool(logins.caller_with_token, db, token)
            allow_body_for_caller(request.scope)
            return await handle(request)

        return authenticate_and_handle


def authenticated_router(prefix: str, tag: str) -> APIRouter:
    return APIRouter(
        prefix=prefix, tags=[tag], route_class=AuthenticatedRoute, dependencies=[Depends(_bearer)]
    )


def patient_router(tag: str) -> APIRouter:
    return authenticated_router("/v1/patients/{patient_id}", tag)


PatientId = Annotated[str, Path(description="A patient's id, or `me`")]


async def _database(request: Request) -> Database:
    db: Database = request.app.state.db
    return db


async def _settings(request: Request) -> Settings:
    settings: Settings = request.app.state.settings
    return settings


async def _caller(request: Request) -> User:
    caller: User = request.state.caller
    return caller


async def _admin(request: Request) -> User:
    return access.require_admin(request.state.caller)


def _patient_by(rule: Callable[[Database, User, str], Patient]) -> Any:
    async def patient(request: Request, patient_id: PatientId) -> Patient:
        db, caller = request.app.state.db, request.state.caller
        if access.is_own(caller, patient_id):
            return rule(db, caller, patient_id)
        return await run_in_threadpool(rule, db, caller, patient_id)

    return Depends(patient)


Db = Annotated[Database, Depends(_database)]
AppSettings = Annotated[Settings, Depends(_settings)]
Caller = Annotated[User, Depends(_caller)]
Admin = Annotated[User, Depends(_admin)]
ReadablePatient = Annotated[Patient, _patient_by(access.readable_patient)]
OwnPatient = Annotated[Patient, _patient_by(access.own_patient)]
IdempotencyKey = Annotated[
    str | None,
    Header(max_length=200, description="Sending the same key again gives the first answer"),
]
