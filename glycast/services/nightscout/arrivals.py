"""An uploaded document, checked, with the keys by which it may be one that is already stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from glycast.domain.entries import Entry
from glycast.domain.glucose import Unit
from glycast.domain.limits import check_time
from glycast.domain.nightscout import Collection
from glycast.domain.time import DAY
from glycast.formats.nightscout.documents import complete
from glycast.formats.nightscout.fields import (
    Document,
    app_of,
    as_json,
    client_id,
    digest_id,
    digest_of_json,
    is_object_id,
    own_id,
)
from glycast.formats.nightscout.shared import is_ours
from glycast.services.nightscout import timeline

# These may be planned ahead; a status or a meter value from the future is a wrong clock.
_PLANNED = (Collection.TREATMENTS, Collection.PROFILE)
# What tells two documents of one app and one second apart. In other collections, everything does.
_TELLING_FIELDS = {
    Collection.TREATMENTS: ("eventType", "carbs", "insulin", "fat", "protein", "foodType"),
    Collection.ENTRIES: ("type", "mbg"),
}
_BOOKKEEPING = ("_id", "identifier", "srvCreated", "srvModified", "subject", "modifiedBy")


@dataclass(slots=True)
class Arrival:
    document: dict[str, Any]
    time_ms: int
    parts: Sequence[Entry]
    # The `_id` and `identifier` that the client gave, if any.
    names: list[str]
    own_key: str | None
    content_key: str
    id_if_new: str

    @property
    def has_id(self) -> bool:
        return bool(self.names or self.own_key)


def arrival(collection: Collection, item: Any, now_ms: int, unit: Unit) -> Arrival:
    """Raises ValueError for a document that must not be served."""
    if not isinstance(item, dict):
        raise ValueError("must be a JSON object")
    if collection is Collection.TREATMENTS and is_ours(item):
        raise ValueError("came from Glycast, and counts already; correct it there")
    document = dict(item)
    time_ms = complete(collection, document, now_ms)
    if collection is not Collection.PROFILE or time_ms > now_ms:
        check_time(time_ms // 1000, now_ms // 1000 + DAY * (collection in _PLANNED))
    timeline.check(parts := timeline.parts_of(collection, document, unit))
    as_json(document)
    names = [name for field in ("_id", "identifier") if (name := client_id(document, field))]
    own_key = _own_key(collection, document, time_ms)
    content_key = _content_key(collection, document, time_ms)
    has_object_id = names and is_object_id(names[0])
    new_id = names[0] if has_object_id else digest_id(names[0] if names else own_key or content_key)
    return Arrival(document, time_ms, parts, names, own_key, content_key, new_id)


def _own_key(collection: Collection, document: Document, time_ms: int) -> str | None:
    own = own_id(document)
    if own is None or collection not in _TELLING_FIELDS:
        return None
    if own[0] in ("syncIdentifier", "uuid"):
        return digest_id(own)
    # Trio gives one `id` to all the later parts of a meal, and a pump's numbers come round again.
    amounts = [bool(document.get(field)) for field in ("carbs", "insulin")]
    return digest_id(own, time_ms // 1000, document.get("eventType"), amounts)


def _content_key(collection: Collection, document: Document, time_ms: int) -> str:
    if collection is Collection.DEVICE_STATUS:
        return digest_of_json({n: value for n, value in document.items() if n not in _BOOKKEEPING})
    if collection not in _TELLING_FIELDS:
        return digest_id(sorted(pair for pair in document.items() if pair[0] not in _BOOKKEEPING))
    said = [document.get(field) or None for field in _TELLING_FIELDS[collection]]
    if not (document.get("carbs") or document.get("insulin")):
        said.append(document.get("notes") or None)
    if document.get("eventType") == "Temporary Target":
        # AAPS ends one target and begins the next within a second.
        said.append(time_ms)
    return digest_id(app_of(document), time_ms // 1000, said)
