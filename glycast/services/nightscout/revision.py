"""One transaction's changes to the documents of a collection."""

from collections.abc import Sequence
from typing import Any

import orjson
from sqlalchemy import Connection

from glycast.domain.entries import Entry
from glycast.domain.nightscout import Collection, Written
from glycast.domain.users import Patient
from glycast.formats.nightscout.documents import aaps_would_ignore
from glycast.formats.nightscout.fields import as_json, digest_id
from glycast.services.nightscout import scheduled_basal, timeline
from glycast.services.nightscout.arrivals import Arrival
from glycast.services.nightscout.scheduled_basal import Form
from glycast.services.nightscout.timeline import Told
from glycast.storage.forecasts import therapies
from glycast.storage.nightscout import nightscout_documents as documents
from glycast.storage.nightscout import retired_treatments
from glycast.storage.nightscout.nightscout_documents import StoredDocument


class Revision:
    """The patient must be locked. Nothing is written until `finish`.

    When `copying` from another site, what is here already is newer, and is left alone.
    """

    def __init__(
        self,
        connection: Connection,
        patient: Patient,
        collection: Collection,
        copying: bool = False,
        by_v3: bool = False,
    ) -> None:
        self._copying, self._by_v3 = copying, by_v3
        self._retired: list[tuple[int, dict[str, Any]]] = []
        self._connection, self._patient, self._collection = connection, patient, collection
        self._by_name: dict[str, StoredDocument] = {}
        self._by_content: dict[str, StoredDocument] = {}
        self._changed: dict[str, StoredDocument] = {}
        # Each changed document as it is now, and unless it is new, as it was.
        self._after: dict[str, tuple[dict[str, Any], Sequence[Entry]]] = {}
        self._before: dict[str, Form] = {}
        # Documents that no app has been given yet, and those that repeat one of their own app's.
        self._unlisted: set[str] = set()
        self._twins: dict[str, str] = {}

    def store(self, arrivals: Sequence[Arrival], now_ms: int) -> list[Written]:
        names = {name for one in arrivals for name in one.names}
        for stored in self._among(
            id=names | {one.id_if_new for one in arrivals},
            identifier=names,
            alias=names,
            own_key={one.own_key for one in arrivals if one.own_key},
            time_ms={one.time_ms for one in arrivals},
        ):
            self._remember(stored)
        return [self._store(one, now_ms) for one in arrivals]

    def delete(self, stored: StoredDocument) -> None:
        old = orjson.loads(stored.document)
        self._keep_old(stored.id, stored.time_ms, old)
        self._rewrite(stored, old | {"isValid": False}, [])

    def finish(self) -> None:
        if not self._changed:
            return
        told = {id_: self._told(stored) for id_, stored in self._changed.items()}
        forms = [(self._changed[id_].time_ms, one.document, one.parts) for id_, one in told.items()]
        self._write(told)
        forms += self._before.values()
        scheduled_basal.redraw(self._connection, self._patient, self._collection, forms)
        if self._collection is Collection.PROFILE:
            therapies.forget(self._connection, self._patient.key)

    def _write(self, told: dict[str, Told]) -> None:
        moved = [
            id_ for id_, one in told.items() if one.parts != one.earlier or id_ in self._unlisted
        ]
        echoes = self._echoes_of({id_ for id_ in told if self._changed[id_].deleted}.union(moved))
        # An edit stands for the echoes too. A deletion does not: their apps still hold them.
        self._free([echo for echo in echoes if self._changed[str(echo.echo_of)].deleted])
        placing = [told[id_] for id_ in moved] + [self._told(echo) for echo in echoes]
        placing = [one if self._is_placed(one) else one._replace(parts=[]) for one in placing]
        repeats = self._twins | timeline.update(self._connection, self._patient, placing)
        for id_ in self._unlisted & self._changed.keys():
            self._changed[id_].echo_of = repeats.get(id_)
        retired_treatments.add(self._connection, self._patient.key, self._retired)
        changed = list(self._changed.values())
        new_ids = self._after.keys() - self._before.keys()
        documents.save(
            self._connection, self._patient.key, self._collection, changed, new_ids, self._copying
        )

    def _is_placed(self, told: Told) -> bool:
        """An app's echo of itself is not, nor an echo whose original has been edited."""
        id_ = told.document_id
        is_listed = id_ in self._changed and not self._changed[id_].echo_of
        return id_ not in self._twins and (is_listed or id_ in self._unlisted)

    def _echoes_of(self, ids: set[str]) -> list[StoredDocument]:
        older = ids & self._before.keys()
        found = self._among(echo_of=older)
        return [echo for echo in found if echo.id not in self._changed and not echo.deleted]

    def _free(self, echoes: list[StoredDocument]) -> None:
        first: dict[str, str] = {}
        for echo in echoes:
            self._changed[echo.id] = echo
            self._unlisted.add(echo.id)
            if first.setdefault(echo.content_key, echo.id) != echo.id:
                self._twins[echo.id] = first[echo.content_key]

    def _store(self, new: Arrival, now_ms: int) -> Written:
        keys = (*new.names, new.own_key or "", new.id_if_new)
        known = next(filter(None, map(self._by_name.get, keys)), None)
        twin = self._by_content.get(new.content_key)
        if twin and (twin.deleted or twin.content_key != new.content_key):
            twin = None
        if not new.has_id:
            known = twin or known
            # With no id to say otherwise, this is a resend of what has since been described better.
            if known and not known.deleted and (known.id != new.id_if_new or known is not twin):
                return Written(known.document)
        if known and self._copying:
            return Written(known.document)
        is_new = known is None or known.deleted
        known = known or StoredDocument(new.id_if_new, 0, "", "", None)
        if is_new or (known.echo_of and known.content_key != new.content_key):
            self._unlisted.add(known.id)
            if twin and self._is_echo(new, twin):
                self._twins[known.id] = twin.id
        self._take(known, new, now_ms)
        return Written(known.document, is_new)

    def _is_echo(self, new: Arrival, twin: StoredDocument) -> bool:
        """An app that sends two equal treatments together means two, and Loop never echoes."""
        if twin.own_key and new.document.get("syncIdentifier"):
            return False
        came_together = twin.id in self._unlisted
        return not came_together or (self._copying and not new.own_key)

    def _take(self, stored: StoredDocument, new: Arrival, now_ms: int) -> None:
        old, old_ms = orjson.loads(stored.document or "{}"), stored.time_ms
        others = [name for name in new.names if name not in (stored.id, stored.identifier)]
        if not old:
            stored.identifier = others.pop() if others else None
        stored.alias = others[0] if others else stored.alias
        if old and self._needs_new_identifier(old, old_ms, new):
            self._retired.append((old_ms, old))
            stored.alias = stored.identifier or stored.alias
            stored.identifier = digest_id(stored.id, stored.identifier)
        stored.time_ms, stored.own_key = new.time_ms, new.own_key
        stored.content_key = new.content_key
        document = new.document | {"_id": stored.id, "srvCreated": old.get("srvCreated", now_ms)}
        document.pop("srvModified", None)
        document.pop("identifier", None)
        if stored.identifier:
            document["identifier"] = stored.identifier
        if document != old or others:
            self._keep_old(stored.id, old_ms, old)
            self._rewrite(stored, document, new.parts)
        self._remember(stored)

    def _needs_new_identifier(self, old: dict[str, Any], old_ms: int, new: Arrival) -> bool:
        """For an edit that AAPS would ignore. A v3 app goes by the identifier, so its own stays."""
        if self._by_v3 or self._collection is not Collection.TREATMENTS:
            return False
        return aaps_would_ignore(old, old_ms, new.document, new.time_ms)

    def _keep_old(self, document_id: str, time_ms: int, old: dict[str, Any]) -> None:
        if document_id not in self._after and old:
            self._before[document_id] = time_ms, old, self._parts_of(old)

    def _rewrite(
        self, stored: StoredDocument, document: dict[str, Any], parts: Sequence[Entry]
    ) -> None:
        self._after[stored.id] = document, parts
        stored.document, stored.deleted = as_json(document, 2**31), document.get("isValid") is False
        self._changed[stored.id] = stored

    def _remember(self, stored: StoredDocument) -> None:
        for key in filter(None, (stored.id, stored.identifier, stored.alias, stored.own_key)):
            if key not in self._by_name or not stored.deleted:
                self._by_name[key] = stored
        if not (stored.deleted or stored.echo_of or stored.id in self._twins):
            self._by_content[stored.content_key] = stored

    def _told(self, stored: StoredDocument) -> Told:
        if stored.id in self._after:
            before = self._before.get(stored.id)
            return Told(stored.id, *self._after[stored.id], before[2] if before else None)
        parts = self._parts_of(document := orjson.loads(stored.document))
        return Told(stored.id, document, parts, parts)

    def _parts_of(self, document: dict[str, Any]) -> Sequence[Entry]:
        return timeline.parts_of(self._collection, document, self._patient.unit)

    def _among(self, **columns: Any) -> list[StoredDocument]:
        return documents.among(self._connection, self._patient.key, self._collection, **columns)
