"""Refuses a body past its limit while it arrives, before anything parses it."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from glycast.api.http.problems import problem

MIB = 2**20
# 10,000 items of any kind take under 4 MiB.
MAX_BODY_BYTES = 8 * MIB
# An hour of samples at full precision.
MAX_MOTION_BYTES = 16 * MIB
MAX_UPLOAD_BYTES = 50 * MIB
# Five years of one-minute readings, as Nightscout exports them. It is spooled to disk.
MAX_IMPORT_BYTES = 1025 * MIB
MAX_ANONYMOUS_BODY_BYTES = 16 * 1024


def allow_body_for_caller(scope: Scope) -> None:
    """A request may bring a large body only once its credential has been checked."""
    is_upload = Headers(scope=scope).get("content-type", "").startswith("multipart/")
    upload_bytes = MAX_IMPORT_BYTES if scope["path"].endswith("/imports") else MAX_UPLOAD_BYTES
    body_bytes = MAX_MOTION_BYTES if scope["path"].endswith("/motion") else MAX_BODY_BYTES
    allow_body_of(scope, upload_bytes if is_upload else body_bytes)


def allow_body_of(scope: Scope, limit_bytes: int) -> None:
    scope["state"]["max_body_bytes"] = limit_bytes


class RequestLimits:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        # PostgreSQL cannot so much as compare text that holds a NUL.
        if "\0" in scope["path"] or b"%00" in scope["query_string"]:
            return await problem(400, "The address holds a NUL character.")(scope, receive, send)
        state = scope.setdefault("state", {})
        state["max_body_bytes"] = MAX_ANONYMOUS_BODY_BYTES
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            _check_size(int(Headers(scope=scope).get("content-length", 0)), state["max_body_bytes"])
            message = await receive()
            received += len(message.get("body", b""))
            _check_size(received, state["max_body_bytes"])
            return message

        await self._app(scope, receive_within_limit, send)


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPException(413, f"body: is over the limit of {limit:,} bytes")
