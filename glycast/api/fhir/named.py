"""The resources that a search names with `_id`."""

from contextlib import suppress
from datetime import timedelta
from operator import itemgetter

from fastapi import Request

from glycast.analysis.periods import midnight
from glycast.api.fhir import codes
from glycast.api.fhir.ids import ReadingId, SummaryId, parse_id
from glycast.api.fhir.patients import opened, subject_of
from glycast.api.fhir.search import Search
from glycast.domain.errors import InvalidInputError, NotFoundError
from glycast.domain.time import Instant
from glycast.domain.users import Patient

# Each may be a report to work out.
_MOST_IDS = 20


def named(request: Request, search: Search) -> list[tuple[Patient, ReadingId | SummaryId]]:
    """The ids that meet `patient`, `code` and `date` too. One not shared is one not found."""
    texts = set.intersection(*(set(value.split(",")) for value in search.all("_id")))
    if len(texts) > _MOST_IDS:
        raise InvalidInputError(f"_id: takes at most {_MOST_IDS} ids")
    subject = subject_of(request, search) if search.one("patient", "subject") else None
    found = []
    for text in sorted(texts):
        with suppress(NotFoundError):
            id_ = parse_id(text)
            patient = opened(request, id_.patient_id)
            (start, end), (first, after) = search.span(patient.zone), _span_of(id_, patient)
            is_asked = search.allows("code", codes.LOINC, id_.kind.loinc)
            if is_asked and max(start, first) < min(end, after) and subject in (None, patient):
                found.append((first, patient, id_))
    found.sort(key=itemgetter(0), reverse=search.one("_sort") == "-date")
    return [(patient, id_) for _, patient, id_ in found]


def _span_of(id_: ReadingId | SummaryId, patient: Patient) -> tuple[Instant, Instant]:
    if isinstance(id_, ReadingId):
        return id_.time, id_.time + 1
    day_after = id_.last_day + timedelta(days=1)
    return midnight(id_.first_day, patient.zone), midnight(day_after, patient.zone)
