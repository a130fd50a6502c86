"""Resources are made on request, so an id says all that is needed to make one again."""

import re
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from glycast.api.fhir.codes import KINDS_BY_LOINC, READING_UNITS, Kind
from glycast.domain.errors import NotFoundError
from glycast.domain.time import Instant

_READING = re.compile(r"(\w+)\.([\d-]+)\.(-?\d{1,11})", re.ASCII)
_SUMMARY = re.compile(r"(\w+)\.([\d-]+)\.((?:19|2\d)\d{6})\.((?:19|2\d)\d{6})", re.ASCII)


class ReadingId(NamedTuple):
    patient_id: str
    kind: Kind
    time: Instant

    def __str__(self) -> str:
        return f"{self.patient_id}.{self.kind.loinc}.{self.time}"


class SummaryId(NamedTuple):
    patient_id: str
    kind: Kind
    first_day: date
    last_day: date

    def __str__(self) -> str:
        return f"{self.patient_id}.{self.kind.loinc}.{self.first_day:%Y%m%d}.{self.last_day:%Y%m%d}"


def parse_id(text: str) -> ReadingId | SummaryId:
    with suppress(KeyError, ValueError):
        if (found := _READING.fullmatch(text)) and KINDS_BY_LOINC[found[2]] in READING_UNITS:
            return ReadingId(found[1], KINDS_BY_LOINC[found[2]], int(found[3]))
        if (found := _SUMMARY.fullmatch(text)) and KINDS_BY_LOINC[found[2]] not in READING_UNITS:
            first_day, last_day = date.fromisoformat(found[3]), date.fromisoformat(found[4])
            if first_day <= last_day:
                return SummaryId(found[1], KINDS_BY_LOINC[found[2]], first_day, last_day)
    raise no_such_resource()


def no_such_resource() -> NotFoundError:
    return NotFoundError("There is no such resource.")
