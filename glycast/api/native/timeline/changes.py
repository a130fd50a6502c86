"""The feed by which an app keeps its own copy of a timeline."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections import defaultdict
from typing import Annotated, Any

from fastapi import Query, Response
from pydantic import BaseModel, Field

from glycast.api.http.dependencies import Db, ReadablePatient, patient_router
from glycast.api.native.shared.paging import MAX_PAGE_ITEMS, UnitQuery
from glycast.api.native.shared.series import json_answer
from glycast.api.native.timeline import readings, stored_schemas
from glycast.api.native.timeline.entry_schemas import SHAPES
from glycast.domain.errors import InvalidInputError
from glycast.domain.glucose import Unit
from glycast.services.timeline import change_feed, history
from glycast.services.timeline.change_feed import READINGS, Position

router = patient_router("changes")

_LARGEST_NUMBER = 2**50


class TimelineChange(BaseModel):
    type: str = Field(description="The name of its list", examples=[READINGS, *SHAPES])
    id: str
    item: dict[str, Any] | None = Field(
        description="As its list gives it. Null once it is deleted, or linked to another entry"
    )


class ChangePage(BaseModel):
    changes: list[TimelineChange] = Field(description="Empty when the caller is up to date")
    next: str


def _position(cursor: str) -> Position:
    try:
        stamp, table, number, entry_id = urlsafe_b64decode(cursor).decode().split(" ", 3)
        position = Position(int(stamp), int(table), int(number), entry_id)
        if max(map(abs, position[:3])) < _LARGEST_NUMBER and "\0" not in entry_id:
            return position
    except ValueError:
        pass
    raise InvalidInputError("cursor: is not the `next` of an earlier page")


@router.get("/changes", response_model=ChangePage)
def list_changes(
    patient: ReadablePatient,
    db: Db,
    cursor: Annotated[str | None, Query(description="The last `next`; unset, the start")] = None,
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE_ITEMS)] = 1000,
    unit: UnitQuery = Unit.MG_DL,
) -> Response:
    """Every addition, correction, link and deletion, in the order in which they were committed."""
    page = change_feed.after(db, patient, _position(cursor) if cursor else Position(), limit)
    by_type: defaultdict[str, list[Any]] = defaultdict(list)
    for change in page.changes:
        if change.item:
            by_type[change.type].append(change.item)
    items = {
        READINGS: iter(readings.to_response(by_type.pop(READINGS, []), page.device_names, unit))
    }
    for name, heads in by_type.items():
        copies = history.copies_of(db, patient, SHAPES[name].entry_type, heads)
        items[name] = iter(stored_schemas.to_response(SHAPES[name], heads, copies, unit))
    changes = [
        {"type": type_name, "id": id_, "item": item and next(items[type_name])}
        for _, type_name, id_, item in page.changes
    ]
    following = urlsafe_b64encode(" ".join(map(str, page.next)).encode()).decode()
    return json_answer({"changes": changes, "next": following})
