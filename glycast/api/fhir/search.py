"""FHIR's search parameters, and the pages that answer them."""

import re
from collections.abc import Collection, Sequence
from datetime import date, timedelta
from typing import TypeVar
from urllib.parse import parse_qsl, urlencode
from uuid import uuid4
from zoneinfo import ZoneInfo

from fastapi import Depends, HTTPException, Request

from glycast.analysis.periods import Period, local_day, midnight, period_of
from glycast.api.fhir.answers import FhirResponse, base_url, outcome
from glycast.api.fhir.codes import Json
from glycast.domain.errors import InvalidInputError
from glycast.domain.time import END_OF_TIME, MINUTE, Instant, now, parse_time

T = TypeVar("T")

_UTC = ZoneInfo("UTC")
USUAL_COUNT, MOST_COUNT = 100, 1000
_ALWAYS_KNOWN = ("_count", "_cursor", "_elements", "_format", "_pretty", "_summary", "_total")
# Elements that a part of a resource always keeps: those that are mandatory, or change its meaning.
_ALWAYS_KEPT = {"resourceType", "id", "meta", "status", "code", "active"}
# Of the elements that Glycast gives, these are the ones that FHIR leaves out of a summary.
_NOT_IN_A_SUMMARY = {
    "Patient": set(),
    "Observation": {"category", "note"},
    "DiagnosticReport": {"result", "conclusion", "presentedForm"},
}
_SUBSETTED = {
    "system": "http://terminology.hl7.org/CodeSystem/v3-ObservationValue",
    "code": "SUBSETTED",
}
_TYPE_SUFFIX = re.compile("(Quantity|DateTime|Period)$")
_LENIENT = re.compile(r'handling\s*=\s*"?lenient', re.IGNORECASE)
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
        given = [pair for pair in (*request.query_params.multi_items(), *posted) if pair[1]]
        # Every subject here is a Patient, so that modifier narrows nothing.
        given = [(name.removesuffix(":Patient"), value) for name, value in given]
        understood = {*known, *_ALWAYS_KNOWN}
        self._given = [pair for pair in given if pair[0] in understood]
        self._ignored = [name[:50] for name, _ in given if name not in understood][:20]
        # Passing over a filter answers with data that was not asked for, so the client must ask.
        if self._ignored and not _LENIENT.search(",".join(request.headers.getlist("prefer"))):
            raise InvalidInputError(f"{self._ignored[0]}: is not one of {', '.join(known)}")
        if self.one("_summary") not in (None, "true", "false", "text", "data", "count"):
            raise InvalidInputError("_summary: must be true, false, text, data or count")
        if "json" not in (self.one("_format") or "json"):
            raise HTTPException(406, "_format: must be json")
        count = self.one("_count") or str(USUAL_COUNT)
        if not re.fullmatch("[0-9]{1,9}", count):
            raise InvalidInputError("_count: must be a whole number")
        self.count = 0 if self.one("_summary") == "count" else min(int(count), MOST_COUNT)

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

    def holds_date(self, name: str, day: str | None) -> bool:
        if not self.all(name):
            return True
        start, end = self.span(_UTC, name)
        return day is not None and start <= midnight(date.fromisoformat(day), _UTC) < end

    def span(self, zone: ZoneInfo, name: str = "date") -> tuple[Instant, Instant]:
        start, end = -END_OF_TIME, END_OF_TIME
        for value in self.all(name):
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
        entries = [self._entry(self._part_of(resource), "match") for resource in matches]
        if self._ignored:
            warning = outcome("warning", "not-supported", f"Ignored: {', '.join(self._ignored)}")
            entries.append(
                {"fullUrl": uuid4().urn, "resource": warning, "search": {"mode": "outcome"}}
            )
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

    def _part_of(self, resource: Json) -> Json:
        """What `_elements` or `_summary` asks for, tagged so that nobody takes it for the whole."""
        asked = {name.strip() for value in self.all("_elements") for name in value.split(",")}
        if asked or self.one("_summary") == "text":
            # `value` names `valueQuantity` too.
            kept = {name for name in resource if asked & {name, _TYPE_SUFFIX.sub("", name)}}
        elif self.one("_summary") == "true":
            kept = resource.keys() - _NOT_IN_A_SUMMARY[resource["resourceType"]]
        else:
            return resource
        part = {name: value for name, value in resource.items() if name in kept | _ALWAYS_KEPT}
        return part | {"meta": {"tag": [_SUBSETTED]}}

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
