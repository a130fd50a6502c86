"""Conditions on documents. One that is not understood is refused: ignoring it would widen it."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from glycast.domain.errors import InvalidInputError
from glycast.formats.nightscout.fields import Document
from glycast.formats.nightscout.times import milliseconds

INSTANT_FIELDS = frozenset(
    ("date", "dateString", "sysTime", "created_at", "startDate", "mills", "timestamp", "timeStamp")
) | {"srvModified", "srvCreated"}
_NUMBER_FIELDS = frozenset(("sgv", "mbg", "carbs", "insulin", "duration", "rate", "absolute"))
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "eq": operator.eq,
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
}
_OPERATORS = (*_COMPARISONS, "ne", "in", "nin", "exists", "regex")
_TRUTHS = {"true": True, "1": True, "false": False, "0": False}
# An unescaped + in an offset arrives as a space.
_LOST_PLUS = re.compile(r"(T[\d:.]+) (?=\d\d:?\d\d$)")
# Words, anchors and alternatives only: a client's pattern must not be able to run for long.
_PLAIN_PATTERN = re.compile(r"(\(\?i\))?[\w ^$|:/<>.-]{0,200}")


@dataclass(frozen=True, slots=True)
class Condition:
    field: str
    operator: str
    # Milliseconds for a time field, otherwise the client's text.
    values: tuple[Any, ...]

    def holds(self, document: Document, time_ms: int | None = None) -> bool:
        found = self._value(document, time_ms)
        match self.operator:
            case "exists":
                return (found is not None) is self.values[0]
            case "regex":
                return isinstance(found, str) and bool(self.values[0].search(found))
            case "in" | "ne" | "nin":
                is_among = any(_compare(operator.eq, found, value) for value in self.values)
                return is_among is (self.operator == "in")
        return _compare(_COMPARISONS[self.operator], found, self.values[0])

    def _value(self, document: Document, time_ms: int | None) -> Any:
        found: Any = document
        for step in self.field.split("."):
            found = found.get(step) if isinstance(found, dict) else None
        if self.field not in INSTANT_FIELDS or self.operator in ("exists", "regex"):
            return found
        if found is None and self.field in ("date", "mills", "created_at"):
            return time_ms
        try:
            return found if type(found) is float else milliseconds(found)
        except ValueError:
            return None


@dataclass(frozen=True, slots=True)
class AnyOf:
    """Holds if all the conditions of one alternative do."""

    alternatives: tuple[tuple["Filter", ...], ...]

    def holds(self, document: Document, time_ms: int | None = None) -> bool:
        return any(all(f.holds(document, time_ms) for f in each) for each in self.alternatives)


Filter: TypeAlias = Condition | AnyOf


def condition(field: str, name: str, texts: Sequence[str]) -> Condition:
    if name not in _OPERATORS:
        known = ", ".join(f"${known}" for known in _OPERATORS)
        raise InvalidInputError(f"{field}: the operator ${name[:40]} is not one of {known}")
    if name == "exists":
        if texts[0].lower() not in _TRUTHS:
            raise InvalidInputError(f"{field}: $exists takes true or false")
        return Condition(field, name, (_TRUTHS[texts[0].lower()],))
    if name == "regex":
        if not _PLAIN_PATTERN.fullmatch(texts[0]):
            raise InvalidInputError(f"{field}: a pattern may hold only words, ^, $, . and |")
        return Condition(field, name, (re.compile(texts[0]),))
    return Condition(field, name, tuple(_checked(field, text) for text in texts))


def _checked(field: str, text: str) -> Any:
    if field in INSTANT_FIELDS:
        return _instant(field, text)
    if field in _NUMBER_FIELDS and _number(text) is None:
        raise InvalidInputError(f"{field}: must be compared with a number")
    return text


def _instant(field: str, text: str) -> float:
    if re.fullmatch(r"\d{4}(-\d\d)?", text):
        text = f"{text}-01-01"[:10]
    try:
        whole = milliseconds(_LOST_PLUS.sub(r"\1+", text))
    except ValueError:
        raise InvalidInputError(f"{field}: must be epoch milliseconds or an ISO time") from None
    # Loop's dates have fractions of a millisecond.
    exact = _number(text)
    return exact if exact is not None and int(exact) == whole else whole


def _number(text: str) -> float | None:
    try:
        value = float(text)
    except ValueError:
        return None
    return value if value == value else None


def _compare(compare: Callable[[Any, Any], bool], found: Any, wanted: Any) -> bool:
    """A query has only text, so the document's value says how to read it."""
    if isinstance(found, bool):
        return compare is operator.eq and _TRUTHS.get(str(wanted).lower()) is found
    if isinstance(found, int | float):
        wanted = _number(wanted) if isinstance(wanted, str) else wanted
        return wanted is not None and compare(found, wanted)
    return isinstance(found, str) and isinstance(wanted, str) and compare(found, wanted)
