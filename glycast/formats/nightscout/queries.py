"""The query strings of API v1 and v3, as one kind of search."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from glycast.domain.errors import InvalidInputError
from glycast.domain.nightscout import Collection
from glycast.domain.time import END_OF_TIME
from glycast.formats.nightscout.fields import OWN_ID_FIELDS
from glycast.formats.nightscout.filters import AnyOf, Condition, Filter, condition
from glycast.formats.nightscout.times import iso

Parameters: TypeAlias = Sequence[tuple[str, str]]

END_MS = END_OF_TIME * 1000
V3_MOST = 1000
_MOST_PARAMETERS = 200
_ID_FIELDS = ("_id", "identifier", *OWN_ID_FIELDS)
# Fields that hold the time by which a collection is stored, to within a second or two.
_ORDERED_BY = {
    Collection.ENTRIES: ("date", "dateString", "sysTime", "created_at", "mills"),
    Collection.PROFILE: ("startDate", "date", "mills"),
}
_OTHERS_ORDERED_BY = ("created_at", "date", "mills")
SLACK_MS = 2000
_FIND = re.compile(r"find((?:\[[^\[\]]*\]){1,8})")
_FIELD = re.compile(r"\w[\w.-]{0,99}")
# JSON spells these characters as they are.
_PLAIN_TEXT = re.compile(r"[\w .:/=+-]+")
_SLASHED_PATTERN = re.compile(r"/(.*)/(i?)")
_CREDENTIALS = ("token", "secret")


@dataclass(slots=True)
class Search:
    collection: Collection
    filters: list[Filter] = field(default_factory=list)
    count: int | None = None
    skip: int = 0
    newest_first: bool = True

    def is_time(self, one: Filter) -> bool:
        return (
            isinstance(one, Condition)
            and one.operator in ("eq", "gt", "gte", "lt", "lte")
            and one.field in _time_fields(self.collection)
        )

    def span_ms(self) -> tuple[int, int] | None:
        """Inclusive. None if the filters name no time."""
        bounds = [one for one in self.filters if isinstance(one, Condition) and self.is_time(one)]
        if not bounds:
            return None
        first = max((b.values[0] for b in bounds if b.operator[0] != "l"), default=-END_MS)
        last = min((b.values[0] for b in bounds if b.operator[0] != "g"), default=END_MS)
        return math.floor(first), math.ceil(last)

    def named(self) -> list[str]:
        """If documents are asked for by name: texts, one of which each match must contain."""
        for one in self.filters:
            choices = one.alternatives if isinstance(one, AnyOf) else ((one,),)
            names = [_name(each[0]) for each in choices]
            by_id = any(isinstance(c[0], Condition) and c[0].field in _ID_FIELDS for c in choices)
            if by_id and all(names):
                return [name for name in names if name]
        return []

    def event_type(self) -> list[str]:
        """If one is asked for, its text. Followers poll for rare ones, with no earliest time."""
        for one in self.filters:
            match one:
                case Condition("eventType", "eq", (text,)) if _PLAIN_TEXT.fullmatch(text):
                    return [text]
        return []


def _time_fields(collection: Collection) -> tuple[str, ...]:
    return _ORDERED_BY.get(collection, _OTHERS_ORDERED_BY)


def _name(one: Filter) -> str | None:
    if not isinstance(one, Condition) or one.operator != "eq":
        return None
    if one.field in ("dateString", "created_at") and 0 <= one.values[0] < 10**13:
        return iso(int(one.values[0]))
    is_plain = one.field in _ID_FIELDS and _PLAIN_TEXT.fullmatch(one.values[0])
    return one.values[0] if is_plain else None


def v1_search(collection: Collection, parameters: Parameters, strict: bool = False) -> Search:
    """Unless `strict`, a plain unknown parameter is taken for one that defeats caches."""
    _check_length(parameters)
    search, found = Search(collection), []
    for name, value in parameters:
        if path := _FIND.fullmatch(name):
            found.append((path[1][1:-1].split("]["), value))
        elif name == "count":
            search.count = _whole(name, value, 2**31)
        elif name.startswith("sort[") and value in ("1", "-1"):
            _sort(search, name[5:-1], newest_first=value == "-1")
        elif name not in _CREDENTIALS and (strict or _looks_like_a_filter(name)):
            raise InvalidInputError(f"{name[:100]}: is not understood; use find[FIELD][$OPERATOR]")
    search.filters = _filters(found)
    return search


def _looks_like_a_filter(name: str) -> bool:
    options = ("find", "filter", "sort", "skip", "limit", "date", "type", "event", "created")
    return name.lower().startswith(options) or "[" in name or "$" in name


def _filters(found: Iterable[tuple[list[str], str]]) -> list[Filter]:
    filters: list[Filter] = []
    groups: defaultdict[str, defaultdict[object, list[tuple[list[str], str]]]]
    groups = defaultdict(lambda: defaultdict(list))
    lists: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for path, value in found:
        match path:
            case ["$and" | "$or" as joint, index, *rest] if rest and re.fullmatch(r"\d*", index):
                groups[joint][index or object()].append((rest, value))
            case [name, "$in" | "$nin" as operator] | [name, "$in" | "$nin" as operator, _]:
                lists[_field(name), operator[1:]].append(value)
            case [name] if pattern := _SLASHED_PATTERN.fullmatch(value):
                flags = "(?i)" if pattern[2] else ""
                filters.append(condition(_field(name), "regex", [flags + pattern[1]]))
            case [name]:
                filters.append(condition(_field(name), "eq", [value]))
            case [name, operator] if operator.startswith("$"):
                filters.append(condition(_field(name), operator[1:], [value]))
            case _:
                raise InvalidInputError(f"find[{']['.join(path)[:100]}]: is not understood")
    filters += [condition(name, operator, values) for (name, operator), values in lists.items()]
    filters += [one for group in groups["$and"].values() for one in _filters(group)]
    if alternatives := tuple(tuple(_filters(group)) for group in groups["$or"].values()):
        filters.append(AnyOf(alternatives))
    return filters


def v3_search(collection: Collection, parameters: Parameters) -> Search:
    _check_length(parameters)
    search = Search(collection, count=V3_MOST, newest_first=False)
    for name, value in parameters:
        if name == "limit":
            search.count = _whole(name, value, V3_MOST)
        elif name == "skip":
            search.skip = _whole(name, value, 2**31)
        elif name in ("sort", "sort$desc"):
            _sort(search, value, newest_first=name != "sort")
        elif name not in ("fields", "now", *_CREDENTIALS):
            field_name, _, operator = name.partition("$")
            values = value.split("|") if operator in ("in", "nin") else [value]
            operator = {"": "eq", "re": "regex"}.get(operator, operator)
            search.filters.append(condition(_field(field_name), operator, values))
    return search


def _check_length(parameters: Parameters) -> None:
    if len(parameters) > _MOST_PARAMETERS:
        raise InvalidInputError(f"A query may have at most {_MOST_PARAMETERS} parameters.")


def _field(name: str) -> str:
    if not _FIELD.fullmatch(name):
        raise InvalidInputError(f"{name[:100]}: is not understood as the name of a field")
    return name


def _whole(name: str, text: str, most: int) -> int:
    if not re.fullmatch(r"[0-9]{1,10}", text) or int(text) > most:
        raise InvalidInputError(f"{name}: must be a whole number, up to {most}")
    return int(text)


def _sort(search: Search, name: str, newest_first: bool) -> None:
    if name not in _time_fields(search.collection):
        raise InvalidInputError(f"sort: must be {' or '.join(_time_fields(search.collection))}")
    search.newest_first = newest_first
