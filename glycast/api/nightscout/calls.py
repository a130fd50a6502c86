"""A request from a Nightscout client: who makes it, what it asks, and what it brings."""

from collections.abc import Awaitable, Callable, Mapping
from functools import cached_property
from typing import Any, TypeAlias
from urllib.parse import parse_qsl

import orjson
from starlette.requests import Request
from starlette.responses import Response

from glycast.api.http.group_commit import group_commit
from glycast.api.http.request_limits import BULK, allow_body
from glycast.api.http.threads import INLINE_ITEMS, in_thread, read_on_event_loop
from glycast.domain.errors import (
    ForbiddenError,
    InvalidInputError,
    NotFoundError,
    TooLargeError,
    UnauthenticatedError,
)
from glycast.domain.nightscout import Access, Collection, Written
from glycast.services.nightscout import uploaders, writing
from glycast.services.timeline.ingest.group_commit import Batch
from glycast.storage.engine.database import Database

JSON = "application/json; charset=utf-8"
# Juggluco's largest batch is 10,440 readings.
MAX_DOCUMENTS = 50_000
# Parsed, a body of empty objects would be many times its size.
_MOST_CONTAINERS = 500_000
# Smaller work takes less than handing it to a thread.
_INLINE_BYTES = 512 * 1024
_COLLECTIONS = {c.value: c for c in Collection} | {"profiles": Collection.PROFILE}


class Call(Request):
    access: Access
    # Of the path, without the dot.
    extension: str = ""

    @cached_property
    def db(self) -> Database:
        db: Database = self.app.state.db
        return db

    @cached_property
    def parameters(self) -> list[tuple[str, str]]:
        query = self.scope["query_string"].decode(errors="replace")
        return parse_qsl(query, keep_blank_values=True) if query else []

    @cached_property
    def collection(self) -> Collection:
        try:
            return _COLLECTIONS[self.path_params["collection"]]
        except KeyError:
            raise NotFoundError("There is no such collection.") from None

    def credentials(self) -> list[str]:
        """A follower may send a token in the query, and an empty secret's SHA-1 beside it."""
        sent = [value for name, value in self.parameters if name in ("token", "secret")]
        scheme, _, bearer = self.headers.get("authorization", "").partition(" ")
        sent += [bearer.strip()] if scheme.lower() == "bearer" else []
        sent.append(self.headers.get("api-secret", "").removeprefix("token="))
        return [credential for credential in sent if credential][:3]

    async def authenticate(self) -> None:
        refusal = UnauthenticatedError("Send an API secret, a token or a JWT.")
        for credential in self.credentials():
            try:
                self.access = await read_on_event_loop(
                    self.db, uploaders.access_with, self.db, credential
                )
            except UnauthenticatedError as error:
                refusal = error
            else:
                self.credential = credential
                return
        raise refusal

    def require_write(self) -> None:
        if self.access.uploader.read_only:
            raise ForbiddenError("This token may only read.")

    async def content(self) -> Any:
        allow_body(self.scope, BULK)
        body = await self.body()
        if len(body) > _INLINE_BYTES:
            return await in_thread(_parsed, body, self.headers)
        return _parsed(body, self.headers)

    async def document(self) -> dict[str, Any]:
        if not isinstance(content := await self.content(), dict):
            raise InvalidInputError("body: must be one JSON object")
        return content

    async def store(self, items: list[Any], by_v3: bool = False) -> list[Written]:
        patient, collection = self.access.patient, self.collection
        if len(items) > MAX_DOCUMENTS:
            raise TooLargeError(f"body: holds over {MAX_DOCUMENTS:,} documents")
        if len(items) > INLINE_ITEMS or not all(writing.is_reading(collection, i) for i in items):
            return await in_thread(writing.add, self.db, patient, collection, items, by_v3)
        uploads = writing.uploads_of(items)
        verdicts = await group_commit(self.app).add(Batch(patient, writing.UPLOADED, uploads))
        written, refusals = writing.outcomes(items, uploads, verdicts)
        if refusals:
            await in_thread(writing.keep_refusals, self.db, patient, refusals)
        return written


Handler: TypeAlias = Callable[[Call], Awaitable[Response]]


def answer(body: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(orjson.dumps(body), status, headers, JSON)


def _parsed(body: bytes, headers: Mapping[str, str]) -> Any:
    if "x-www-form-urlencoded" in headers.get("content-type", "") and body[:1] not in b"[{":
        return dict(parse_qsl(body[:_INLINE_BYTES].decode(errors="replace")))
    if len(body) > _MOST_CONTAINERS and body.count(b"{") + body.count(b"[") > _MOST_CONTAINERS:
        raise TooLargeError(f"body: holds over {_MOST_CONTAINERS:,} objects and arrays")
    try:
        return orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise InvalidInputError(f"body: is not JSON: {error.msg}, at {error.pos}") from None
