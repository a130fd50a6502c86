"""A way round FastAPI's resolving of a signature, which outlasts a small request's own work."""

from collections.abc import Awaitable, Callable
from typing import TypeAlias

from fastapi import Request, Response
from fastapi.routing import APIRoute

from glycast.access import access
from glycast.api.http.dependencies import AuthenticatedRoute, Handler
from glycast.domain.users import Patient
from glycast.storage.engine.database import Database

# Answers a patient's own well-formed request. None leaves it to the route, which words the errors.
Shortcut: TypeAlias = Callable[[Request, Database, Patient], Awaitable[Response | None]]


def route_with(shortcut: Shortcut) -> type[APIRoute]:
    class Route(AuthenticatedRoute):
        def handler_once_authenticated(self) -> Handler:
            in_full = super().handler_once_authenticated()

            async def handle(request: Request) -> Response:
                caller = request.state.caller
                is_own = access.is_own(caller, request.path_params["patient_id"])
                answer = await shortcut(request, request.app.state.db, caller) if is_own else None
                return answer or await in_full(request)

            return handle

    return Route
