"""Refuses a body past its limits while it arrives, before anything parses it."""

from typing import NamedTuple

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from glycast.api.http.compression import inflating
from glycast.api.http.problems import problem

MIB = 2**20


class BodyLimit(NamedTuple):
    most_bytes: int
    # Parsed, a value takes up to 100 bytes however short its text, and a wrong one ten times that.
    # They are counted by the punctuation before them. A file is spooled to disk, and has none.
    most_values: int | None


ANONYMOUS = BodyLimit(16 * 1024, None)
ORDINARY = BodyLimit(8 * MIB, 40_000)
# 10,000 items of any kind take under 4 MiB.
BATCH = BodyLimit(8 * MIB, 1_200_000)
# An hour of motion at full precision, or a Nightscout client's backlog.
BULK = BodyLimit(16 * MIB, 3_000_000)
UPLOAD = BodyLimit(50 * MIB, None)
# Five years of one-minute readings, as Nightscout exports them.
IMPORT = BodyLimit(1025 * MIB, None)

_BATCHES = ("readings", "meals", "doses", "activity", "sleep", "events")
_JSON_BY_ROUTE = {f"add_{kind}": BATCH for kind in _BATCHES} | {
    "submit_cgm_bundle": BATCH,
    "add_motion": BULK,
}
_FILES_BY_ROUTE = {"add_import": IMPORT, "add_log": UPLOAD, "upload_log": UPLOAD}


def allow_body_for_caller(scope: Scope) -> None:
    """A request may bring a large body only once its credential has been checked."""
    content_type = Headers(scope=scope).get("content-type", "").lower()
    is_form = content_type.partition(";")[0].strip() == "multipart/form-data"
    by_route = _FILES_BY_ROUTE if is_form else _JSON_BY_ROUTE
    allow_body(scope, by_route.get(scope["route"].name, ORDINARY))


def allow_body(scope: Scope, limit: BodyLimit) -> None:
    scope["state"]["body_limit"] = limit


class RequestLimits:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        # PostgreSQL cannot so much as compare text that holds a NUL.
        if "\0" in scope["path"] or b"%00" in scope["query_string"]:
            return await problem(400, "The address holds a NUL character.")(scope, receive, send)
        scope.setdefault("state", {})["body_limit"] = ANONYMOUS
        headers = Headers(scope=scope)
        if (encoding := headers.get("content-encoding", "identity").lower()) != "identity":
            receive = inflating(receive, encoding)
        size = values = 0

        async def receive_within_limit() -> Message:
            nonlocal size, values
            limit: BodyLimit = scope["state"]["body_limit"]
            _check(int(headers.get("content-length", 0)), limit.most_bytes, "bytes")
            message = await receive()
            piece = message.get("body", b"")
            size += len(piece)
            _check(size, limit.most_bytes, "bytes")
            if limit.most_values:
                values += len(piece) - len(piece.translate(None, b"[{,:&"))
                _check(values, limit.most_values, "values")
            return message

        await self._app(scope, receive_within_limit, send)


def _check(amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise HTTPException(413, f"body: is over the limit of {limit:,} {unit}")
