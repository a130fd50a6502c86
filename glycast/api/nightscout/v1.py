"""API v1: entries, treatments, device status, profiles, food and activity."""

from collections.abc import AsyncIterator, Callable, Sequence
from email.utils import formatdate
from functools import partial
from itertools import islice
from operator import itemgetter

import orjson
from starlette.responses import Response, StreamingResponse

from glycast.api.http.threads import in_thread, read_on_event_loop
from glycast.api.nightscout.calls import JSON, Call, answer
from glycast.domain.errors import InvalidInputError
from glycast.domain.nightscout import Collection, Row, Written
from glycast.formats.nightscout.filters import Condition
from glycast.formats.nightscout.queries import Search, v1_search
from glycast.services.nightscout import editing, reading

_ENTRY_TYPES = ("sgv", "mbg", "cal")
_DEFAULT_COUNTS = {Collection.TREATMENTS: 100, Collection.FOOD: None, Collection.ACTIVITY: None}
_TEXT_COLUMNS = ("dateString", "date", "sgv", "direction", "device")
_TEXT = "text/plain; charset=utf-8"


async def add(call: Call) -> Response:
    """Always 200, with an item for each one sent: an app resends a failed batch for ever."""
    content = await call.content()
    return _listed(await call.store(content if isinstance(content, list) else [content]))


async def put(call: Call) -> Response:
    content = await call.content()
    if isinstance(content, list):
        return _listed(await call.store(content))
    if call.collection is Collection.ENTRIES and isinstance(content, dict) and content.get("_id"):
        target = (call.access.patient, call.collection, str(content["_id"]).replace("\0", ""))
        written = await in_thread(editing.edit, call.db, *target, content, True)
    else:
        [written] = await call.store([content])
    return Response(written.document, media_type=JSON)


async def delete(call: Call) -> Response:
    name = call.path_params.get("name", "*")
    search = v1_search(call.collection, call.parameters, strict=True)
    if name == "*" or _is_type(call, name):
        if search.filters and name != "*":
            search.filters.append(Condition("type", "eq", (name,)))
        count = await in_thread(editing.delete_found, call.db, call.access, search)
    elif search.filters:
        raise InvalidInputError("Name what to delete by its id or with find[FIELD], not both.")
    else:
        target = (call.access.patient, call.collection, name)
        count = await in_thread(editing.delete_named, call.db, *target)
    return answer({"acknowledged": True, "deletedCount": count, "n": count})


async def search(call: Call) -> Response:
    asked = _search(call)
    rows, size = reading.found(call.db, call.access, asked), reading.page_rows(call.collection)
    is_brief = asked.count is not None and asked.count <= size // 5
    page: list[Row] = await (
        read_on_event_loop(call.db, list, islice(rows, size))
        if is_brief and reading.filters_by_time_alone(asked)
        else in_thread(list, islice(rows, size))
    )
    if call.collection is Collection.PROFILE and call.path_params.get("name") == "current":
        return Response(page[0][2] if page else "null", media_type=JSON)
    headers = {"Last-Modified": formatdate(page[0][0] / 1000, usegmt=True)} if page else {}
    (opening, joint, closing), spell, media_type = _spelling(call)
    if len(page) < size:
        return Response(f"{opening}{spell(page)}{closing}", 200, headers, media_type)

    def next_chunk() -> bytes:
        more = list(islice(rows, size))
        return f"{joint}{spell(more)}".encode() if more else b""

    async def chunks() -> AsyncIterator[str | bytes]:
        yield opening + spell(page)
        while chunk := await in_thread(next_chunk):
            yield chunk
        yield closing

    return StreamingResponse(chunks(), 200, headers, media_type)


def _search(call: Call) -> Search:
    search, name = v1_search(call.collection, call.parameters), call.path_params.get("name")
    if search.count is None:
        is_filtered = search.filters and call.collection is Collection.TREATMENTS
        search.count = 1000 if is_filtered else _DEFAULT_COUNTS.get(call.collection, 10)
    if name == "current":
        search.count, name = 1, "sgv" if call.collection is Collection.ENTRIES else None
    if name and _is_type(call, name):
        search.filters.append(Condition("type", "eq", (name,)))
    elif name:
        search.filters.append(Condition("_id", "eq", (name,)))
    return search


def _is_type(call: Call, name: str) -> bool:
    return call.collection is Collection.ENTRIES and name in _ENTRY_TYPES


def _spelling(call: Call) -> tuple[tuple[str, str, str], Callable[[Sequence[Row]], str], str]:
    wants_json = call.extension == "json" or (
        not call.extension and "json" in call.headers.get("accept", "")
    )
    if wants_json or call.collection is not Collection.ENTRIES:
        return ("[", ",", "]"), _as_json, JSON
    separator = "," if call.extension == "csv" else "\t"
    return ("", "\r\n", ""), partial(_as_text, separator), _TEXT


def _as_json(rows: Sequence[Row]) -> str:
    return ",".join(map(itemgetter(2), rows))


def _as_text(separator: str, rows: Sequence[Row]) -> str:
    lines = []
    for document in (orjson.loads(row[2]) for row in rows):
        cells = (orjson.dumps(document[c]).decode() if c in document else "" for c in _TEXT_COLUMNS)
        lines.append(separator.join(cells))
    return "\r\n".join(lines)


def _listed(written: list[Written]) -> Response:
    return Response(f"[{','.join(map(itemgetter(0), written))}]", media_type=JSON)
