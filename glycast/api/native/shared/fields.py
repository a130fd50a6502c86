"""The field types that request and answer bodies are made of."""

import re
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    WithJsonSchema,
    model_validator,
)

from glycast.domain.glucose import Unit
from glycast.domain.time import format_time, parse_time

_UNITS = {unit.lower(): unit for unit in Unit}
_MOST_FIELDS = 100
# An unescaped + in a query arrives as a space.
_LOST_PLUS = re.compile(r"(?<=:\d\d) (?=\d\d:?\d\d$)|(?<=\.\d{3}) |(?<=\.\d{6}) ")


def _time(value: Any) -> int:
    return parse_time(value if isinstance(value, str) else "")


def _query_time(value: str) -> int:
    return parse_time(_LOST_PLUS.sub("+", value))


def _unit_in_any_case(value: Any) -> Any:
    return _UNITS.get(value.lower(), value) if isinstance(value, str) else value


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("must not hold a NUL character")
    return text


_DATE_TIME = WithJsonSchema(
    {"type": "string", "format": "date-time", "examples": ["2026-03-01T08:30:00Z"]}
)
TimeOut = Annotated[int, PlainSerializer(format_time), _DATE_TIME]
Time = Annotated[int, PlainValidator(_time), PlainSerializer(format_time), _DATE_TIME]
QueryTime = Annotated[int, PlainValidator(_query_time), _DATE_TIME]
GlucoseUnit = Annotated[Unit, BeforeValidator(_unit_in_any_case)]
# Strict, so that true is not 1 and "5,5" is not guessed at.
Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Name = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_without_nul)]
Text = Annotated[str, Field(max_length=2000), AfterValidator(_without_nul)]
Email = Annotated[str, Field(max_length=320), AfterValidator(_without_nul)]
Password = Annotated[str, Field(max_length=1000, json_schema_extra={"format": "password"})]


class Change(BaseModel):
    """A body in which a misspelt field must not pass for a change that was made."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _refuse_a_flood_of_fields(cls, given: Any) -> Any:
        """Each unknown field would become an error of its own, a thousand times its size."""
        if isinstance(given, dict) and len(given) > _MOST_FIELDS:
            raise ValueError(f"has over {_MOST_FIELDS} fields")
        return given

    def given(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.model_fields_set}


class FromValue(BaseModel):
    """An answer that is filled from the attributes of a domain value."""

    model_config = ConfigDict(from_attributes=True)
