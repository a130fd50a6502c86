"""FHIR's search parameters, and the pages that answer them."""

import re
from collections.abc import Collection, Sequence
from datetime import date, timedelta
from typing import TypeVar
from urllib.parse import parse_qsl, urlencode
from zoneinfo import ZoneInfo

from fastapi import Depends, HTTPException, Request

from glycast.analysis.periods import Period, local_day, midnight, period_of
from glycast.api.fhir.answers import FhirResponse, base_url
from glycast.api.fhir.codes import Json
from glycast.domain.errors import InvalidInputError
from glycast.domain.time import END_OF_TIME, MINUTE, Instant, now, parse_time

T = TypeVar("T")

USUAL_COUNT, MOST_COUNT = 100, 1000
_ALWAYS_KNOWN = ("_count", "_cursor", "_format", "_pretty", "_total")
_DATE = re.compile(r"(eq|ge|gt|le|lt)?(((?:19|2\d)\d\d)(?:-(\d\d)(?:-(\d\d)(T.+)?)?)?)", re.ASCII)
_DATE_FORM = (
    "date: must be such as ge2026-03-01 or lt2026-03-01T08:30:00Z, with eq, ge, gt, le or lt"
)


async def _read_posted_parameters(request: Request) -> None:
    request.state.posted_parameters = parse_qsl((await request.body()).decode(errors="replace"))


# FHIR requires every search by POST too, which keeps a patient's name out of proxies' logs.
BY_POST: Json = {"dependencies": [Depends(_read_posted_parameters)], "include_in_schema": False}


class Search:
    def __init__(self, request: Request, resource_type: str, known: Collection[str]) -> None:
        self.base, self._type = base_url(request), resource_type
        posted = getattr(request.state, "posted_parameters", ())
        self._given = [pair for pair in (*request.query_params.multi_items(), *posted) if pair[1]]
        for name, _ in self._given:
            # Passing over a filter would answer with data that was not asked for.
            if name not in known and name not in _ALWAYS_KNOWN:
                raise InvalidInputError(f"{name[:50]}: is not one of {', '.join(known)}")
        if "json" not in (self.one("_format") or "json"):
            raise HTTPException(406, "_format: must be json")
        count = self.one("_count") or str(USUAL_COUNT)
        if not re.fullmatch("[0-9]{1,9}", count):
            raise InvalidInputError("_count: must be a whole number")
        self.count = min(int(count), MOST_COUNT)

    def all(self, *names: str) -> list[str]:
        return [value for name, value in self._given if name in names]

    def one(self, *names: str) -> str | None:
        if len(values := set(self.all(*names))) > 1:
            raise InvalidInputError(f"{names[0]}: may be given only once")
        return values.pop() if values else None

    def cursor(self, pattern: str) -> str | None:
        if (cursor := self.one("_cursor")) and not re.fullmatch(pattern, cursor):
            raise InvalidInputError("_cursor: is not from the `next` link of an earlier page")
        return cursor

    def allows(self, name: str, system: str, code: str) -> bool:
        """Whether a token meets the parameter: every repeat of it, in any of its alternatives."""
        spellings = {code, f"{system}|{code}", f"{system}|"}
        return all(spellings.intersection(value.split(",")) for value in self.all(name))

    def span(self, zone: ZoneInfo) -> tuple[Instant, Instant]:
        start, end = -END_OF_TIME, END_OF_TIME
        for value in self.all("date"):
            prefix, first, after = _date(value, zone)
            start = max(start, {"eq": first, "ge": first, "gt": after}.get(prefix, start))
            end = min(end, {"eq": after, "le": after, "lt": first}.get(prefix, end))
        return start, max(start, end)

    def whole_days(self, zone: ZoneInfo) -> Period:
        """The patient's days that `date` touches; with no start, 14 of them."""
        start, end = self.span(zone)
        first_day = None if start == -END_OF_TIME else local_day(start, zone)
        day_after = None if end == END_OF_TIME else local_day(end - 1, zone) + timedelta(days=1)
        return period_of(zone, now(), first_day, first_day if start == end else day_after)

    def page(
        self,
        matches: Sequence[Json],
        total: int | None,
        next_cursor: str | None = None,
        included: Sequence[Json] = (),
    ) -> FhirResponse:
        links = [self._link("self", self._given)]
        if next_cursor and self.count:
            others = [pair for pair in self._given if pair[0] != "_cursor"]
            links.append(self._link("next", [*others, ("_cursor", next_cursor)]))
        bundle: Json = {"resourceType": "Bundle", "type": "searchset", "link": links}
        if total is not None:
            bundle["total"] = total
        entries = [self._entry(resource, "match") for resource in matches]
        if entries := entries + [self._entry(resource, "include") for resource in included]:
            bundle["entry"] = entries
        return FhirResponse(bundle)

    def cut(self, found: Sequence[T]) -> tuple[Sequence[T], str | None]:
        """This page's part of them, and the cursor of the next."""
        first = int(self.cursor("[0-9]{1,9}") or 0)
        stop = first + self.count
        return found[first:stop], str(stop) if stop < len(found) else None

    def page_of(self, found: Sequence[Json], members: Sequence[Json] = ()) -> FhirResponse:
        """For matches that are few enough to have all been made."""
        matches, next_cursor = self.cut(found)
        wanted = {link["reference"] for match in matches for link in match.get("hasMember", ())}
        included = [m for m in members if f"Observation/{m['id']}" in wanted and m not in matches]
        return self.page(matches, len(found), next_cursor, included)

    def _link(self, relation: str, parameters: list[tuple[str, str]]) -> Json:
        url = f"{self.base}/{self._type}?{urlencode(parameters)}".removesuffix("?")
        return {"relation": relation, "url": url}

    def _entry(self, resource: Json, mode: str) -> Json:
        url = f"{self.base}/{resource['resourceType']}/{resource['id']}"
        return {"fullUrl": url, "resource": resource, "search": {"mode": mode}}


def documented(*names: str) -> Json:
    """For OpenAPI, which cannot see parameters that are read by hand. FHIR lets each repeat."""
    texts = {"type": "array", "items": {"type": "string"}}
    return {"parameters": [{"name": name, "in": "query", "schema": texts} for name in names]}


def _date(value: str, zone: ZoneInfo) -> tuple[str, Instant, Instant]:
    """The prefix, and the span that the value covers at its precision."""
    # An unescaped + in a query arrives as a space.
    if not (found := _DATE.fullmatch(value.replace(" ", "+"))):
        raise InvalidInputError(_DATE_FORM)
    prefix, text, year, month, day, time = found.groups()
    try:
        if time:
            instant = parse_time(text)
            return prefix or "eq", instant, instant + (1 if time[6:7] == ":" else MINUTE)
        first = date(int(year), int(month or 1), int(day or 1))
    except ValueError as error:
        raise InvalidInputError(f"date: {error}") from None
    later = first + timedelta(days=1 if day else 31 if month else 366)
    return (
        prefix or "eq",
        midnight(first, zone),
        midnight(later if day else later.replace(day=1), zone),
    )
