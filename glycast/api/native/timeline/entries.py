"""The same routes for meals, doses, activity, sleep and events."""

from collections.abc import Sequence
from typing import Any

from fastapi import Response
from pydantic import Field, create_model

from glycast.api.http.dependencies import Db, OwnPatient, ReadablePatient, patient_router
from glycast.api.native.shared.fields import Change
from glycast.api.native.shared.paging import PageQuery, UnitQuery
from glycast.api.native.shared.series import json_answer
from glycast.api.native.timeline import entry_schemas
from glycast.api.native.timeline.batches import Items, read_items
from glycast.api.native.timeline.stored_schemas import (
    EntryBatchResult,
    EntryWarning,
    Kept,
    counts_of,
    sent_shape,
    stored_shape,
    to_response,
)
from glycast.api.native.timeline.versions import SeenVersion, etag
from glycast.domain.errors import InvalidInputError
from glycast.domain.glucose import Unit
from glycast.domain.ingest import Sent, Source, Unreadable
from glycast.domain.stored_entries import Stored
from glycast.domain.users import Patient
from glycast.services.timeline import corrections, entry_checks, history, pump_notices
from glycast.services.timeline.ingest import entries as ingest
from glycast.storage.engine.database import Database

router = patient_router("entries")

_WARNINGS: Any = (list[str], Field([], description="For the person. Left out when there are none"))


def _as_sent(item: Any) -> Sent[Any]:
    answers = {"same_as": item.same_as, "is_separate": item.separate}
    return Sent(item.to_entry(), item.id, device=item.device or "", **answers)


def _added(
    db: Database, patient: Patient, kind: type[Any], items: Sequence[Sent[Any] | Unreadable]
) -> dict[str, Any]:
    result = ingest.add_entries(db, patient, kind, items, Source.API)
    refused = {rejection.index for rejection in result.rejected}
    by_hand = {
        index: item.entry
        for index, item in enumerate(items)
        if isinstance(item, Sent) and not (item.device or item.same_as or index in refused)
    }
    warnings = [
        EntryWarning(index=index, code=question.code, text=question.text)
        for index, question in entry_checks.after_saving(db, patient, by_hand)
    ]
    return counts_of(result) | _unless_empty(links=result.links, warnings=warnings)


def _one(shape: Any, event: Sequence[Stored[Any]], unit: Unit, warnings: list[str]) -> Response:
    head, *copies = event
    [item] = to_response(shape, [head], {head.id: sorted(copy.id for copy in copies)}, unit)
    answer = json_answer(item | _unless_empty(warnings=warnings))
    answer.headers.update(etag(head.changed_ms))
    return answer


def _unless_empty(**lists: list[Any]) -> dict[str, list[Any]]:
    return {name: items for name, items in lists.items() if items}


def _add_routes(path: str, shape: Any) -> None:
    kind, title, list_key = shape.entry_type, shape.__name__, shape.list_key
    new_shape, kept_shape = sent_shape(shape), stored_shape(shape)
    batch_fields: dict[str, Any] = {list_key: (Items[new_shape], ...)}  # type: ignore[valid-type]
    page_fields: dict[str, Any] = {list_key: (list[kept_shape], ...), "next": (str | None, ...)}  # type: ignore[valid-type]
    change_fields: dict[str, Any] = {
        name: (field.rebuild_annotation(), None) for name, field in kept_shape.model_fields.items()
    }
    batch_shape: Any = create_model(f"{title}Batch", **batch_fields)
    page_shape = create_model(f"{title}Page", **page_fields)
    change_shape: Any = create_model(f"{title}Change", __base__=Change, **change_fields)
    corrected_shape = create_model(f"Corrected{title}", __base__=kept_shape, warnings=_WARNINGS)
    one = f"/{path}/{{entry_id:path}}"

    @router.post(f"/{path}", name=f"add_{path}", response_model=EntryBatchResult)
    def add(batch: batch_shape, patient: OwnPatient, db: Db) -> Response:
        """Sending a batch again adds nothing. Without ids, equal items at one time are one."""
        items = read_items(getattr(batch, list_key), new_shape, _as_sent)
        return json_answer(_added(db, patient, kind, items))

    @router.get(f"/{path}", name=f"list_{path}", response_model=page_shape)
    def read(
        page: PageQuery, patient: ReadablePatient, db: Db, unit: UnitQuery = Unit.MG_DL
    ) -> Response:
        """Oldest first."""
        fetched = history.entries_page(db, patient, kind, page.first, page.end, page.fetch_limit)
        found, cursor = page.cut(fetched, lambda stored: (stored.entry.time, stored.id))
        listed = to_response(shape, found, history.copies_of(db, patient, kind, found), unit)
        return json_answer({list_key: listed, "next": cursor})

    @router.get(one, name=f"get_{path}_entry", response_model=kept_shape)
    def get(
        entry_id: str, patient: ReadablePatient, db: Db, unit: UnitQuery = Unit.MG_DL
    ) -> Response:
        """For the id of a copy, the entry that counts in its place."""
        return _one(shape, history.event_with(db, patient, kind, entry_id), unit, [])

    @router.patch(one, name=f"correct_{path}_entry", response_model=corrected_shape)
    def correct(
        entry_id: str, change: change_shape, patient: OwnPatient, db: Db, version: SeenVersion
    ) -> Response:
        """Change the fields that are given. No later copy or resend undoes that."""
        if change.given().get("id", entry_id) != entry_id:
            raise InvalidInputError("id: cannot be changed")
        # A client may send back all that it read.
        given = {name: v for name, v in change.given().items() if name not in Kept.model_fields}
        unit = given.get("unit") or Unit.MG_DL

        def corrected(entry: Any) -> Any:
            return shape.corrected(entry, given)

        event = corrections.correct_entry(db, patient, kind, entry_id, corrected, version)
        questions = entry_checks.after_saving(db, patient, {0: event[0].entry})
        warnings = [question.text for _, question in questions]
        return _one(shape, event, unit, warnings + pump_notices.about(db, patient, event))

    @router.delete(one, name=f"delete_{path}_entry", status_code=204)
    def delete(entry_id: str, patient: OwnPatient, db: Db, version: SeenVersion) -> None:
        """Neither sending the entry again, nor a copy of it, brings it back."""
        corrections.delete_entry(db, patient, kind, entry_id, version)


for _path, _shape in entry_schemas.SHAPES.items():
    _add_routes(_path, _shape)
