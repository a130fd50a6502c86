"""The same four routes for meals, doses, activity, sleep and events."""

from typing import Any

from pydantic import create_model

from glycast.api.http.dependencies import Db, OwnPatient, ReadablePatient, patient_router
from glycast.api.native.shared.fields import Change
from glycast.api.native.shared.paging import PageQuery, UnitQuery
from glycast.api.native.timeline import entry_schemas
from glycast.api.native.timeline.batches import Items, read_items
from glycast.api.native.timeline.entry_schemas import EntryShape
from glycast.domain.errors import InvalidInputError
from glycast.domain.glucose import Unit
from glycast.domain.ingest import IngestResult, Sent, Source
from glycast.services.timeline import history
from glycast.services.timeline.ingest import entries as ingest
from glycast.storage.timeline.entries import Stored

router = patient_router("entries")


def shown(shape: type[EntryShape], stored: Stored[Any], unit: Unit) -> EntryShape:
    return shape.model_construct(id=stored.id, **shape.fields_of(stored.entry, unit))


def _add_routes(path: str, list_key: str, shape: Any) -> None:
    kind, title = shape.entry_type, shape.__name__
    batch_fields: dict[str, Any] = {list_key: (Items[shape], ...)}
    page_fields: dict[str, Any] = {list_key: (list[shape], ...), "next": (str | None, ...)}
    change_fields: dict[str, Any] = {
        name: (field.rebuild_annotation(), None) for name, field in shape.model_fields.items()
    }
    batch_shape: Any = create_model(f"{title}Batch", **batch_fields)
    page_shape = create_model(f"{title}Page", **page_fields)
    change_shape: Any = create_model(f"{title}Change", __base__=Change, **change_fields)

    @router.post(f"/{path}", name=f"add_{path}")
    def add(batch: batch_shape, patient: OwnPatient, db: Db) -> IngestResult:
        """Sending a batch again adds nothing. Without ids, equal items at one time are one."""
        unread = getattr(batch, list_key)
        items = read_items(unread, shape, lambda item: Sent(item.to_entry(), item.id))
        return ingest.add_entries(db, patient, kind, items, Source.API)

    @router.get(f"/{path}", name=f"list_{path}", response_model=page_shape)
    def read(
        page: PageQuery, patient: ReadablePatient, db: Db, unit: UnitQuery = Unit.MG_DL
    ) -> Any:
        """Oldest first."""
        fetched = history.entries_page(db, patient, kind, page.first, page.end, page.fetch_limit)
        found, cursor = page.cut(fetched, lambda stored: (stored.entry.time, stored.id))
        return {list_key: [shown(shape, stored, unit) for stored in found], "next": cursor}

    @router.patch(f"/{path}/{{entry_id:path}}", name=f"correct_{path}_entry", response_model=shape)
    def correct(entry_id: str, change: change_shape, patient: OwnPatient, db: Db) -> Any:
        """Change the fields that are given."""
        given = change.given()
        if given.pop("id", entry_id) != entry_id:
            raise InvalidInputError("id: cannot be changed")

        def corrected(entry: Any) -> Any:
            return shape.model_construct(**shape.fields_of(entry, Unit.MG_DL) | given).to_entry()

        stored = ingest.correct_entry(db, patient, kind, entry_id, corrected)
        return shown(shape, stored, given.get("unit") or Unit.MG_DL)

    @router.delete(f"/{path}/{{entry_id:path}}", name=f"delete_{path}_entry", status_code=204)
    def delete(entry_id: str, patient: OwnPatient, db: Db) -> None:
        """Sending the entry again does not bring it back."""
        ingest.delete_entry(db, patient, kind, entry_id)


_add_routes("meals", "meals", entry_schemas.Meal)
_add_routes("doses", "doses", entry_schemas.Dose)
_add_routes("activity", "epochs", entry_schemas.ActivityEpoch)
_add_routes("sleep", "periods", entry_schemas.SleepPeriod)
_add_routes("events", "events", entry_schemas.Event)
