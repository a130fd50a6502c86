"""An entry as it is sent and as it is stored, and the answer to a batch."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from functools import cache
from typing import Any

from pydantic import BaseModel, Field, StrictBool, create_model

from glycast.api.native.shared.fields import Name
from glycast.api.native.shared.series import moments
from glycast.api.native.timeline.entry_schemas import ClientId, EntryShape
from glycast.domain.glucose import Unit
from glycast.domain.ingest import IngestResult, Link, Rejection, Source
from glycast.domain.stored_entries import Stored
from glycast.services.timeline.entry_checks import QuestionCode

_TIME_FIELDS = ("time", "start", "end")
# A draft's items have a `Source` too, and generated clients need two names.
EntrySource = StrEnum("EntrySource", {source.name: source.value for source in Source})  # type: ignore[misc]


class Told(BaseModel):
    device: Name | None = Field(
        None, description="The pump, pen or watch that recorded it. Unset, a person entered it"
    )
    same_as: ClientId | None = Field(None, description="The id of an entry of the same event")
    separate: StrictBool = Field(False, description="It is none of the entries that are near it")


class Kept(BaseModel):
    id: str
    version: int = Field(description="Rises with every change. Send it as `If-Match`")
    source: EntrySource
    device: str | None
    copies: list[str] = Field(description="The ids of other sources' records of this event")
    possible_copy_of: str | None = Field(description="Both count until `POST links` settles it")


class EntryWarning(BaseModel):
    index: int
    code: QuestionCode
    text: str


class BatchResult(BaseModel):
    accepted: int
    duplicates: int = Field(description="Sent before, or linked to an entry that counts already")
    rejected: list[Rejection]


class EntryBatchResult(BatchResult):
    links: list[Link] = Field([], description="Left out when there are none")
    warnings: list[EntryWarning] = Field(
        [], description="Stored, but the person should be asked. Left out when there are none"
    )


def counts_of(result: IngestResult) -> dict[str, Any]:
    """In the shape of `BatchResult`."""
    return {name: getattr(result, name) for name in BatchResult.model_fields}


@cache
def sent_shape(shape: type[EntryShape]) -> Any:
    return create_model(f"New{shape.__name__}", __base__=(Told, shape), __doc__=shape.__doc__)


@cache
def stored_shape(shape: type[EntryShape]) -> Any:
    return create_model(f"Stored{shape.__name__}", __base__=(Kept, shape), __doc__=shape.__doc__)


def to_response(
    shape: type[EntryShape],
    heads: Sequence[Stored[Any]],
    copies: Mapping[str, list[str]],
    unit: Unit,
) -> list[dict[str, Any]]:
    """In the stored shape, for `json_answer`."""
    unset = dict.fromkeys(shape.model_fields)
    items = [
        {
            **unset,
            **shape.fields_of(head.entry, unit),
            "id": head.id,
            "version": head.changed_ms,
            "source": head.source,
            "device": head.device or None,
            "copies": copies.get(head.id, ()),
            "possible_copy_of": head.possible_copy_of,
        }
        for head in heads
    ]
    for name in unset.keys() & _TIME_FIELDS:
        for item, moment in zip(items, moments([item[name] for item in items]), strict=True):
            item[name] = moment
    return items
