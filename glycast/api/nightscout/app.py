"""Takes Nightscout's paths ahead of FastAPI, whose work on a request costs more than ours does."""

import logging
import re
from http import HTTPStatus
from typing import NamedTuple

from starlette.background import BackgroundTask
from starlette.exceptions import HTTPException
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.routing import compile_path
from starlette.types import ASGIApp, Receive, Scope, Send

from glycast.api.http.problems import status_of
from glycast.api.http.threads import in_thread
from glycast.api.nightscout import properties, status, v1, v3
from glycast.api.nightscout.calls import Call, Handler, answer
from glycast.domain.errors import RateLimitedError, RefusalError
from glycast.services.nightscout import uploaders
from glycast.storage.engine.database import UNAVAILABLE

log = logging.getLogger(__name__)


class _Route(NamedTuple):
    path: str
    pattern: re.Pattern[str]
    handlers: dict[str, Handler]


def _route(path: str, **handlers: Handler) -> _Route:
    # Nightscout serves all of v1 under v2 as well.
    pattern = compile_path(path)[0].pattern.replace("/api/v1/", "/api/v[12]/")
    return _Route(path, re.compile(pattern), handlers)


_ROUTES = (
    _route("/api/v1/status", GET=status.v1_status),
    _route("/api/v1/verifyauth", GET=status.verify),
    _route("/api/v2/properties", GET=properties.current),
    _route("/api/v2/summary", GET=properties.recent_hours),
    _route("/pebble", GET=properties.pebble),
    _route("/api/v1/{collection}", GET=v1.search, POST=v1.add, PUT=v1.put, DELETE=v1.delete),
    _route("/api/v1/experiments/test", GET=status.write_check),
    _route("/api/v2/properties/{names}", GET=properties.current),
    _route("/api/v1/{collection}/{name}", GET=v1.search, DELETE=v1.delete),
    _route("/api/v2/authorization/request/{token}", GET=status.exchange_token),
    _route("/api/v3/version", GET=status.v3_version),
    _route("/api/v3/status", GET=status.v3_status),
    _route("/api/v3/lastModified", GET=v3.last_modified),
    _route("/api/v3/{collection}", GET=v3.search, POST=v3.add),
    _route("/api/v3/{collection}/history", GET=v3.history),
    _route("/api/v3/{collection}/history/{since}", GET=v3.history),
    _route("/api/v3/{collection}/{name}", GET=v3.get, PUT=v3.edit, PATCH=v3.edit, DELETE=v3.delete),
)
# No cookie counts on these.
PATHS = ("/api/", "/pebble")
_OPEN = (status.exchange_token, status.v3_version, status.verify)
_GZIP_FROM_BYTES = 4096
_EXTENSIONS = ("json", "csv", "tsv", "txt")


class NightscoutRoutes:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._sockets: ASGIApp | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["path"].startswith(PATHS):
            response = await _respond(Call(scope, receive))
            # A day of readings shrinks tenfold, which a follower on mobile data notices.
            sender = (
                GZipMiddleware(response, _GZIP_FROM_BYTES, compresslevel=1)
                if scope["method"] == "GET"
                else response
            )
            await sender(scope, receive, send)
        elif scope["type"] != "lifespan" and scope["path"].startswith("/socket.io"):
            await self._socket_app(scope)(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    def _socket_app(self, scope: Scope) -> ASGIApp:
        if self._sockets is None:
            # Only AAPS uses it, and it takes megabytes.
            from glycast.api.nightscout.sockets import socket_app

            self._sockets = socket_app(scope["app"].state.db, scope["app"].state.changes)
        return self._sockets


async def _respond(call: Call) -> Response:
    try:
        handler = _handler(call)
        return await (handler(call) if handler in _OPEN else _authenticated(handler, call))
    except RefusalError as refusal:
        is_v3 = call.scope["path"].startswith("/api/v3/")
        as_nightscout = {422: 400} if is_v3 else {422: 400, 403: 401}
        response = _error(as_nightscout.get(status_of(refusal), status_of(refusal)), str(refusal))
        if isinstance(refusal, RateLimitedError):
            response.headers["Retry-After"] = str(refusal.retry_after_seconds)
        return response
    except HTTPException as error:
        return _error(error.status_code, error.detail)
    except ClientDisconnect:
        return _error(400, "The body was cut short.")
    except UNAVAILABLE as error:
        log.error("The database is unavailable", exc_info=error)
        return _error(503, "Storage is unavailable; send this again shortly.")


async def _authenticated(handler: Handler, call: Call) -> Response:
    await call.authenticate()
    call.app.state.account_rate.count(call.access.uploader.id)
    if call.method not in ("GET", "HEAD"):
        call.require_write()
    response = await handler(call)
    if not uploaders.was_seen_lately(call.access.uploader):
        response.background = BackgroundTask(
            in_thread, uploaders.note_seen, call.db, call.access.uploader
        )
    return response


def _handler(call: Call) -> Handler:
    path = call.scope["path"].rstrip("/")
    stem, _, extension = path.rpartition(".")
    if extension in _EXTENSIONS:
        path, call.extension = stem, extension
    for route in _ROUTES:
        if found := route.pattern.match(path):
            call.scope.update(route=route, path_params=found.groupdict())
            if handler := route.handlers.get("GET" if call.method == "HEAD" else call.method):
                return handler
            raise HTTPException(405, f"This path takes {', '.join(route.handlers)}.")
    raise HTTPException(404, "Glycast does not serve this part of Nightscout's API.")


def _error(status_code: int, cause: str) -> Response:
    # v1 gives the cause as `description`, and v3 as `message`.
    message = HTTPStatus(401).phrase if status_code == 401 else cause
    return answer({"status": status_code, "message": message, "description": cause}, status_code)
