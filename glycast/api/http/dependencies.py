"""What a route's signature can ask for. The type of `patient` says who may call it.

They are `async` because FastAPI sends each plain one to a thread, which costs more than they do.
"""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any, TypeAlias

from fastapi import APIRouter, Depends, Header, Path, Request, Response
from fastapi.routing import APIRoute
from starlette.background import BackgroundTask

from glycast.access import access
from glycast.api.http.credentials import bearer, presented_credential
from glycast.api.http.request_limits import allow_body_for_caller
from glycast.api.http.threads import in_thread, read_on_event_loop
from glycast.domain.sharing import Scope
from glycast.domain.users import Patient, Role, User
from glycast.services.accounts import logins
from glycast.settings import Settings
from glycast.storage.engine.database import Database

Handler: TypeAlias = Callable[[Request], Coroutine[Any, Any, Response]]


class AuthenticatedRoute(APIRoute):
    """Checks the token before the body is read; a dependency would run only afterwards."""

    def handler_once_authenticated(self) -> Handler:
        return super().get_route_handler()

    def get_route_handler(self) -> Handler:
        handle = self.handler_once_authenticated()

        async def authenticate_and_handle(request: Request) -> Response:
            kind, secret = await presented_credential(request)
            db = request.app.state.db
            request.state.caller, is_due = await read_on_event_loop(
                db, logins.caller_and_use, db, kind, secret
            )
            request.app.state.account_rate.count(request.state.caller.key)
            allow_body_for_caller(request.scope)
            response = await handle(request)
            if is_due and response.background is None:
                response.background = BackgroundTask(in_thread, logins.note_use, db, secret)
            return response

        return authenticate_and_handle


def authenticated_router(prefix: str, tag: str) -> APIRouter:
    return APIRouter(
        prefix=prefix, tags=[tag], route_class=AuthenticatedRoute, dependencies=[Depends(bearer)]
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


async def _public_url(request: Request) -> str:
    return request.app.state.settings.public_url or str(request.base_url)


async def _caller(request: Request) -> User:
    caller: User = request.state.caller
    return caller


async def _caller_secret(request: Request) -> str:
    return (await presented_credential(request))[1]


def _caller_in(*roles: Role) -> Any:
    async def caller(request: Request) -> User:
        return access.require_role(request.state.caller, *roles)

    return Depends(caller)


def _patient_with(needed: Scope) -> Any:
    async def patient(request: Request, patient_id: PatientId) -> Patient:
        db, action = request.app.state.db, request.scope["route"].name
        caller: User = request.state.caller
        if access.is_own(caller, patient_id):
            return caller
        return await in_thread(access.open_patient, db, caller, patient_id, needed, action)

    return Depends(patient)


Db = Annotated[Database, Depends(_database)]
AppSettings = Annotated[Settings, Depends(_settings)]
PublicUrl = Annotated[str, Depends(_public_url)]
Caller = Annotated[User, Depends(_caller)]
# The token or the cookie that the request came with.
CallerSecret = Annotated[str, Depends(_caller_secret)]
Admin = Annotated[User, _caller_in(Role.ADMIN)]
Clinician = Annotated[User, _caller_in(Role.CLINICIAN)]
GlucoseReadablePatient = Annotated[Patient, _patient_with(Scope.GLUCOSE)]
ReadablePatient = Annotated[Patient, _patient_with(Scope.ALL)]
# The caller themselves, or someone whose account they manage.
OwnPatient = Annotated[Patient, _patient_with(Scope.MANAGE)]
IdempotencyKey = Annotated[
    str | None,
    Header(max_length=200, description="Sending the same key again gives the first answer"),
]
