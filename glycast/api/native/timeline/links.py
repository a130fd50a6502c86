"""Which records are of one event: asking before an entry is saved, listing, and deciding."""

from enum import StrEnum
from typing import Annotated, Any

from pydantic import BaseModel, Field, StrictBool

from glycast.api.http.dependencies import Db, OwnPatient, ReadablePatient, patient_router
from glycast.api.native.shared.fields import Change, TimeOut
from glycast.api.native.shared.paging import SpanQuery
from glycast.api.native.timeline import entry_schemas
from glycast.api.native.timeline.entry_schemas import ClientId
from glycast.api.native.timeline.stored_schemas import EntrySource
from glycast.domain.entries import ENTRY_TYPES
from glycast.domain.errors import InvalidInputError
from glycast.domain.ingest import LinkState
from glycast.domain.limits import check_entry
from glycast.domain.stored_entries import Stored
from glycast.domain.time import now
from glycast.domain.users import Patient
from glycast.services.timeline import corrections, entry_checks, link_wording, links, pump_notices
from glycast.services.timeline.entry_checks import EntryQuestion

router = patient_router("entries")

EntryType = StrEnum("EntryType", list(ENTRY_TYPES))  # type: ignore[misc]


class LinkedRecord(BaseModel):
    id: str
    time: TimeOut
    source: EntrySource
    device: str | None
    text: str = Field(examples=["Loop recorded 4 U at 12:01"])


class LinkedPair(BaseModel):
    type: EntryType
    state: LinkState = Field(description="Only for `possible_copy` do both count")
    entry: LinkedRecord
    other: LinkedRecord


class PumpNotice(BaseModel):
    time: TimeOut
    text: str


class Links(BaseModel):
    links: list[LinkedPair] = Field(description=f"Questions first; at most {links.MOST_LINKS}")
    notices: list[PumpNotice] = Field(description="What to mend in a pump app, of the last day")


class LinkDecision(Change):
    type: EntryType
    ids: Annotated[list[ClientId], Field(min_length=2, max_length=2)]
    same: StrictBool


class EntryToCheck(Change):
    meal: entry_schemas.Meal | None = None
    dose: entry_schemas.Dose | None = None


class EntryQuestions(BaseModel):
    questions: list[EntryQuestion]


def _record(patient: Patient, record: Stored[Any]) -> LinkedRecord:
    return LinkedRecord(
        id=record.id,
        time=record.corrected.time,
        source=EntrySource(record.source),
        device=record.device or None,
        text=link_wording.told(patient, record),
    )


@router.get("/links")
def list_links(span: SpanQuery, patient: ReadablePatient, db: Db) -> Links:
    """Records that count as one event, and those that may be one."""
    return Links(
        links=[
            LinkedPair(
                type=EntryType(pair.type),
                state=pair.state,
                entry=_record(patient, pair.entry),
                other=_record(patient, pair.other),
            )
            for pair in links.pairs_between(db, patient, span.start, span.end)
        ],
        notices=[
            PumpNotice(time=time, text=text)
            for time, text in pump_notices.recent(db, patient)
            if span.start <= time < span.end
        ],
    )


@router.post("/links", status_code=204)
def decide_link(decision: LinkDecision, patient: OwnPatient, db: Db) -> None:
    """Link two records, or keep them apart. The answer holds against every later copy."""
    corrections.decide(db, patient, ENTRY_TYPES[decision.type], decision.ids, decision.same)


@router.post("/entry-checks")
def check_entry_before_saving(body: EntryToCheck, patient: OwnPatient, db: Db) -> EntryQuestions:
    """What to ask a person before their meal or dose is sent. Nothing is stored.

    With the `id` of a stored entry, it is checked as a correction of that one.
    """
    questions = []
    for item in filter(None, (body.meal, body.dose)):
        try:
            check_entry(entry := item.to_entry(), now())
        except ValueError as error:
            raise InvalidInputError(str(error)) from None
        questions += entry_checks.before_saving(db, patient, entry, item.id)
    return EntryQuestions(questions=questions)
