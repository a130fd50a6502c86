"""API v3, which AAPS and Juggluco use."""

from collections.abc import Sequence
from email.utils import formatdate, parsedate_to_datetime
from typing import Any
from urllib.parse import quote

import orjson
from starlette.responses import Response

from glycast.api.http.threads import in_thread
from glycast.api.nightscout.calls import Call, answer
from glycast.domain.errors import InvalidInputError, NotFoundError
from glycast.domain.nightscout import Collection, Row, Written
from glycast.formats.nightscout.documents import for_v3
from glycast.formats.nightscout.queries import END_MS, V3_MOST, v3_search
from glycast.formats.nightscout.times import milliseconds
from glycast.services.nightscout import editing, reading
from glycast.storage.timeline.change_sequence import now_ms

_NO_SUCH = "There is no such document."


async def search(call: Call) -> Response:
    rows = reading.found(call.db, call.access, v3_search(call.collection, call.parameters), v3=True)
    return _result(await in_thread(lambda: _shown(call, list(rows))))


async def history(call: Call) -> Response:
    asked, since_ms = v3_search(call.collection, call.parameters), _since_ms(call)
    if asked.filters or asked.skip or asked.newest_first:
        raise InvalidInputError("History takes only limit and fields.")
    limit = V3_MOST if asked.count is None else asked.count
    changes = (call.access, call.collection, since_ms, limit)
    rows = await in_thread(reading.changed_since, call.db, *changes)
    cursor_ms = rows[-1][1] if rows else since_ms
    # AAPS reads its cursor out of the ETag.
    return _result(_shown(call, rows), {"ETag": f'W/"{cursor_ms}"', **_modified(cursor_ms)})


async def last_modified(call: Call) -> Response:
    collections = await in_thread(reading.last_changes_ms, call.db, call.access)
    return _result(
        {"srvDate": now_ms(), "collections": {c.value: t for c, t in collections.items()}}
    )


async def get(call: Call) -> Response:
    row = await in_thread(reading.one_named, call.db, call.access, *_target(call))
    if row is None:
        raise NotFoundError(_NO_SUCH)
    if orjson.loads(row[2]).get("isValid") is False:
        return answer({"status": 410}, 410)
    return _result(_shown(call, [row])[0], _modified(row[1]))


async def add(call: Call) -> Response:
    document = await call.document() | {"subject": call.access.uploader.name}
    [written] = await call.store([document], by_v3=True)
    return _acknowledged(call, written)


async def edit(call: Call) -> Response:
    document = await call.document() | {"modifiedBy": call.access.uploader.name}
    if await _is_retired(call):
        return answer({"status": 200})
    target = (call.access.patient, *_target(call))
    written = await in_thread(editing.edit, call.db, *target, document, call.method == "PUT")
    return _acknowledged(call, written) if written.is_new else answer({"status": 200})


async def delete(call: Call) -> Response:
    """Deleting what is gone already succeeds: Juggluco would send it again for ever."""
    if not await _is_retired(call):
        await in_thread(editing.delete_named, call.db, call.access.patient, *_target(call))
    return answer({"status": 200})


async def _is_retired(call: Call) -> bool:
    return await in_thread(reading.is_retired, call.db, call.access, *_target(call))


def _target(call: Call) -> tuple[Collection, str]:
    return call.collection, call.path_params["name"]


def _since_ms(call: Call) -> int:
    try:
        if since := call.path_params.get("since"):
            return milliseconds(since)
        return round(
            parsedate_to_datetime(call.headers.get("last-modified", "")).timestamp() * 1000
        )
    except ValueError:
        raise InvalidInputError("History needs a time, in the path or as Last-Modified.") from None


def _shown(call: Call, rows: Sequence[Row]) -> list[dict[str, Any]]:
    documents = [for_v3(call.collection, row) for row in rows]
    fields = dict(call.parameters).get("fields", "_all").split(",")
    if fields == ["_all"]:
        return documents
    return [{name: one[name] for name in fields if name in one} for one in documents]


def _acknowledged(call: Call, written: Written) -> Response:
    document, status = orjson.loads(written.document), 201 if written.is_new else 200
    identifier, time_ms = str(document.get("identifier") or document["_id"]), now_ms()
    body = {"status": status, "identifier": identifier, "lastModified": time_ms}
    if written.refusal:
        body["rejected"] = written.refusal
    elif not written.is_new:
        body["isDeduplication"] = True
    location = {"Location": f"/api/v3/{call.collection}/{quote(identifier[:200], safe='')}"}
    return answer(body, status, location | _modified(time_ms))


def _result(result: Any, headers: dict[str, str] | None = None) -> Response:
    return answer({"status": 200, "result": result}, 200, headers)


def _modified(time_ms: int) -> dict[str, str]:
    return {"Last-Modified": formatdate(min(max(time_ms, 0), END_MS) / 1000, usegmt=True)}
