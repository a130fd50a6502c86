"""A way round FastAPI's resolving of a signature, which outlasts a small request's own work."""

from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeAlias

from fastapi import Request, Response
from fastapi.routing import APIRoute

from glycast.accounts import access
from glycast.api.credentials import presented_credential
from glycast.api.dependencies import AuthenticatedRoute
from glycast.api.request_limits import allow_body_for_caller
from glycast.api.threads import glance
from glycast.domain.users import Patient
from glycast.services import logins
from glycast.storage.database import Database

# Answers a patient's own well-formed request. None leaves it to the route, which words the errors.
Shortcut: TypeAlias = Callable[[Request, Database, Patient], Awaitable[Response | None]]


def route_with(shortcut: Shortcut) -> type[APIRoute]:
    class Route(AuthenticatedRoute):
        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            in_full = super().get_route_handler()

            async def handle(request: Request) -> Response:
                db = request.app.state.db
                caller = await glance(
                    db, logins.caller_with, db, *await presented_credential(request)
                )
                if not access.is_own(caller, request.path_params["patient_id"]):
                    return await in_full(request)
                request.app.state.account_rate.count(caller.key)
                allow_body_for_caller(request.scope)
                return await shortcut(request, db, caller) or await in_full(request)

            return handle

    return Route
