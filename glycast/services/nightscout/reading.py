"""What the Nightscout routes serve.

Pump apps dose on the treatments that they download. So treatments are read from the documents that
clients stored, never from the timeline, unless the patient has opted this credential in.
"""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any, TypeAlias

import orjson
from sqlalchemy import Connection

from glycast.domain.nightscout import Access, Collection, Row
from glycast.domain.sensors import MOST_SENSORS_AT_ONCE
from glycast.domain.time import DAY
from glycast.domain.users import Patient
from glycast.formats.nightscout.documents import for_v3
from glycast.formats.nightscout.entries import bare_reading, time_in_id
from glycast.formats.nightscout.fields import as_json
from glycast.formats.nightscout.filters import Condition
from glycast.formats.nightscout.queries import END_MS, SLACK_MS, Search
from glycast.formats.nightscout.shared import edition_of, is_ours
from glycast.services.nightscout import held_times
from glycast.storage.engine.database import Database
from glycast.storage.nightscout import nightscout_documents as documents
from glycast.storage.nightscout import nightscout_rows, retired_treatments
from glycast.storage.nightscout.nightscout_rows import SHARED_TABLES, Window
from glycast.storage.timeline import change_sequence
from glycast.storage.timeline.entries import EntryTable

_Fetch: TypeAlias = Callable[[Connection, Window], Sequence[Row]]

_PAGE_ROWS = {Collection.ENTRIES: 5000}
# A device status can be a hundred times the size of a reading.
_OTHER_PAGE_ROWS = 500
_FILTERED_PAGE_ROWS = 200
_ALL_TIED = 2**31
# As in Nightscout, a v1 search that names neither a time nor a document looks back only this far.
_RECENT_MS = 4 * DAY * 1000
_TIMELESS = (Collection.PROFILE, Collection.FOOD, Collection.SETTINGS)
_ONLY_READINGS = Condition("type", "eq", ("sgv",))
_AS_TRIO_ASKS = Condition("carbs", "exists", (True,))
# AAPS replaces its own profile with any that v3 gives it, so v3 gives only those that came by v3.
_V3_PROFILE_MARKS = ('"subject":', '"modifiedBy":', '"app":"AAPS"')


def found(
    db: Database, access: Access, search: Search, v3: bool = False, with_echoes: bool = False
) -> Iterator[Row]:
    """Reads a page at a time, and holds no connection between pages."""
    if name := _reading_id(search):
        return _standing(db, access, name)
    span, names = search.span_ms(), tuple(search.named())
    first, last = span or (-END_MS, END_MS)
    if not (span or names or v3 or search.collection in _TIMELESS):
        first = change_sequence.now_ms() - _RECENT_MS
    most = page_rows(search.collection)
    wanted = most if search.count is None else search.skip + search.count + 1
    is_plain = filters_by_time_alone(search)
    size = min(wanted if is_plain else max(wanted, _FILTERED_PAGE_ROWS), most)
    window = Window(
        access.patient.key,
        first - SLACK_MS,
        last + SLACK_MS,
        size,
        search.newest_first,
        names=names or tuple(search.event_type()) or (_marks(search.collection) if v3 else ()),
        with_echoes=with_echoes or bool(names),
    )

    def passes(row: Row) -> bool:
        document = orjson.loads(row[2])
        if v3:
            document |= for_v3(search.collection, row)
        return all(one.holds(document, row[0]) for one in search.filters)

    def passing(page: Sequence[Row]) -> Sequence[Row]:
        if not search.filters:
            return page
        # Only near the ends of a span is a row's own time too coarse to go by.
        low, high = (first + SLACK_MS, last - SLACK_MS) if is_plain else (0, -1)
        if low <= page[0][0] <= high and low <= page[-1][0] <= high:
            return page
        return [row for row in page if low <= row[0] <= high or passes(row)]

    sources = _sources(access, search.collection)
    if search.collection is Collection.ENTRIES and _ONLY_READINGS in search.filters:
        sources = [_readings]
    streams = []
    for source in sources:
        pages = _pages(db, source, window)
        if source is _readings and not window.with_echoes:
            pages = map(_one_a_second, pages)
        streams.append(chain.from_iterable(map(passing, pages)))
    rows: Iterator[Row] = heapq.merge(*streams, reverse=search.newest_first)
    if access.uploader.share_treatments and not v3 and _AS_TRIO_ASKS in search.filters:
        rows = held_times.kept(db, access.patient, rows)
    return islice(rows, search.skip, None if search.count is None else search.skip + search.count)


def _marks(collection: Collection) -> tuple[str, ...]:
    return _V3_PROFILE_MARKS if collection is Collection.PROFILE else ()


def _one_a_second(page: Sequence[Row]) -> Sequence[Row]:
    """Nightscout's clients expect one reading for an instant, the last that was uploaded."""
    if len(set(map(itemgetter(0), page))) == len(page):
        return page
    return [max(tied) for _, tied in groupby(page, itemgetter(0))]


def _reading_id(search: Search) -> str | None:
    """An entry's id holds its time, so it is found without a scan, and even with no document."""
    match search:
        case Search(
            Collection.ENTRIES, [Condition("_id" | "identifier", "eq", (str(name),))], skip=0
        ):
            return name
    return None


def _standing(db: Database, access: Access, name: str) -> Iterator[Row]:
    with db.read() as connection:
        row = named(connection, access.patient, Collection.ENTRIES, name)
    if row:
        yield row


def page_rows(collection: Collection) -> int:
    return _PAGE_ROWS.get(collection, _OTHER_PAGE_ROWS)


def filters_by_time_alone(search: Search) -> bool:
    """Such a search reads little more than it returns."""
    is_entries = search.collection is Collection.ENTRIES
    return all(search.is_time(f) or (is_entries and f == _ONLY_READINGS) for f in search.filters)


def changed_since(
    db: Database, access: Access, collection: Collection, after_ms: int, limit: int
) -> list[Row]:
    """In the order of the changes. Deleted documents are marked `isValid: false`."""
    window = Window(access.patient.key, after_ms + 1, END_MS, limit + 1, by_change=True)
    with db.read() as connection:
        # Read first, so that no source can show a change later than one that another has missed.
        settled = change_sequence.latest(connection, [access.patient.key]).get(
            access.patient.key, 0
        )
        window = window._replace(last_ms=settled, names=_marks(collection))
        rows = [row for fetch in _sources(access, collection) for row in fetch(connection, window)]
        if collection is Collection.TREATMENTS:
            shares = access.uploader.share_treatments
            rows += retired_treatments.changed_between(connection, *window[:4], shares)
    rows.sort(key=itemgetter(1))
    if len(rows) <= limit:
        return rows
    # Copied history can share a stamp, and the next page begins after the last one given.
    return [row for row in rows if row[1] < rows[limit][1]] or rows[:limit]


def last_changes_ms(db: Database, access: Access) -> dict[Collection, int]:
    key, shared = access.patient.key, access.uploader.share_treatments
    with db.read() as connection:
        times = {c: nightscout_rows.last_change_ms(connection, key, c, shared) for c in Collection}
    return {collection: time for collection, time in times.items() if time}


def is_retired(db: Database, access: Access, collection: Collection, identifier: str) -> bool:
    """AAPS reports back that it has dropped such a treatment, and its successor must stay."""
    if collection is not Collection.TREATMENTS:
        return False
    with db.read() as connection:
        return retired_treatments.holds(connection, access.patient.key, identifier)


def latest_stamps(db: Database, patient_keys: Iterable[int]) -> dict[int, int]:
    with db.read() as connection:
        return change_sequence.latest(connection, list(patient_keys))


def one_named(db: Database, access: Access, collection: Collection, name: str) -> Row | None:
    """Deleted or not."""
    with db.read() as connection:
        row = named(connection, access.patient, collection, name, deleted_too=True)
    if row or not is_ours({"_id": name}):
        return row
    searches = (Search(collection, [Condition(f, "eq", (name,))], 1) for f in ("identifier", "_id"))
    return next(
        chain.from_iterable(found(db, access, search, v3=True) for search in searches), None
    )


def named(
    connection: Connection,
    patient: Patient,
    collection: Collection,
    name: str,
    deleted_too: bool = False,
) -> Row | None:
    if stored := documents.named(connection, patient.key, collection, name):
        is_given = deleted_too or not stored.deleted
        return (stored.time_ms, stored.changed_ms, stored.document) if is_given else None
    if collection is not Collection.ENTRIES:
        return None
    windows = [Window(patient.key, -END_MS, END_MS, _FILTERED_PAGE_ROWS, True, names=(name,))]
    if (time_ms := time_in_id(name)) is not None:
        windows.insert(0, Window(patient.key, time_ms - 999, time_ms, MOST_SENSORS_AT_ONCE))
    for row in chain.from_iterable(_readings(connection, window) for window in windows):
        document = orjson.loads(row[2])
        if name in (document["_id"], document.get("identifier")):
            return row
    return None


def _sources(access: Access, collection: Collection) -> list[_Fetch]:
    sources: list[_Fetch] = [partial(_documents, collection)]
    if collection is Collection.ENTRIES:
        sources.append(_readings)
    elif collection is Collection.TREATMENTS and access.uploader.share_treatments:
        sources += [partial(_shared, table) for table in SHARED_TABLES]
    return sources


def _documents(collection: Collection, connection: Connection, window: Window) -> Sequence[Any]:
    return nightscout_rows.of_documents(connection, collection, window)


def _readings(connection: Connection, window: Window) -> Sequence[Row]:
    rows = nightscout_rows.of_readings(connection, window)
    if window.by_change:
        return [_described(*row) for row in rows]
    return [row[:3] if row[2][0] == "{" else _described(*row) for row in rows]


def _described(time_ms: int, stamp: int, text: str, slot: int, deleted: bool = False) -> Row:
    if not text.startswith("{"):
        mg_dl, _, change = text.partition(" ")
        text = bare_reading(time_ms, slot, float(mg_dl), float(change) if change else None)
    return time_ms, stamp, as_json(orjson.loads(text) | {"isValid": False}) if deleted else text


def _shared(table: EntryTable[Any], connection: Connection, window: Window) -> Sequence[Row]:
    rows = []
    for stamp, entry_id, edition, entry in nightscout_rows.of_shared(connection, table, window):
        time_ms, document = edition_of(entry_id, edition, entry)
        rows.append((time_ms, stamp, as_json(document | {"isValid": True})))
    return rows


def _pages(db: Database, fetch: _Fetch, window: Window) -> Iterator[Sequence[Row]]:
    def read(part: Window) -> Sequence[Row]:
        with db.read() as connection:
            return fetch(connection, part)

    while len(page := read(window)) == window.limit:
        # The page may have ended among rows of one time.
        edge = page[-1][0]
        if before_edge := page[: next(n for n, row in enumerate(page) if row[0] == edge)]:
            yield before_edge
        if at_edge := read(window._replace(first_ms=edge, last_ms=edge, limit=_ALL_TIED)):
            yield at_edge
        if window.newest_first:
            window = window._replace(last_ms=edge - 1)
        else:
            window = window._replace(first_ms=edge + 1)
    if page:
        yield page
