"""`from`, `to`, `days` and `targets`, the same on every report."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Annotated

from fastapi import Depends, Query
from pydantic import PlainValidator, TypeAdapter, WithJsonSchema

from glycast.analysis.periods import USUAL_DAYS, Period, period_of
from glycast.api.native.shared.fields import QueryTime
from glycast.domain.errors import InvalidInputError
from glycast.domain.time import Instant, now
from glycast.domain.users import Patient, TargetGroup

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_query_time = TypeAdapter(QueryTime)


def _time_or_date(text: str) -> Instant | date:
    if not _DATE.fullmatch(text):
        return _query_time.validate_python(text)
    return date.fromisoformat(text)


Edge = Annotated[
    Instant | date,
    PlainValidator(_time_or_date),
    WithJsonSchema({"type": "string", "examples": ["2026-03-01T00:00:00Z", "2026-03-01"]}),
]
_EDGE = "A time, or a date for the patient's midnight"


@dataclass(frozen=True, slots=True)
class AskedPeriod:
    start: Instant | date | None
    end: Instant | date | None
    days: int | None

    def of(self, patient: Patient) -> Period:
        return period_of(patient.zone, now(), self.start, self.end, self.days or USUAL_DAYS)


async def _period(
    start: Annotated[Edge | None, Query(alias="from", description=f"{_EDGE}; inclusive")] = None,
    end: Annotated[Edge | None, Query(alias="to", description=f"{_EDGE}; exclusive")] = None,
    days: Annotated[
        int | None, Query(ge=1, le=36_500, description="Instead of `from`; 14 if neither is given")
    ] = None,
) -> AskedPeriod:
    if start is not None and days is not None:
        raise InvalidInputError("days: give this or `from`, not both")
    return AskedPeriod(start, end, days)


PeriodQuery = Annotated[AskedPeriod, Depends(_period)]
TargetsQuery = Annotated[TargetGroup | None, Query(description="Instead of the patient's own")]
