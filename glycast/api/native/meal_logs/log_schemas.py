"""A meal log as JSON."""

import math
from typing import Any, Self

from pydantic import BaseModel, Field

from glycast.analysis.meal_responses import MealResponse
from glycast.api.native.shared.fields import FromValue, Time, TimeOut
from glycast.domain.draft import (
    MAX_LOG_CHARACTERS,
    Item,
    MealType,
    Topic,
)
from glycast.domain.entries import DoseKind, EventKind
from glycast.domain.glucose import Unit
from glycast.storage.meal_logs import logs
from glycast.storage.meal_logs.logs import LogStatus


class TypedLog(BaseModel):
    text: str = Field(max_length=MAX_LOG_CHARACTERS, pattern=r"^[^\x00]*$")
    time: Time | None = Field(None, description="When it was said; now if unset")


class LogReceipt(BaseModel):
    id: str
    job: str


class LoggedMeal(FromValue):
    time: TimeOut
    type: MealType | None
    carbs_g: float | None
    carbs_range_g: tuple[float, float] | None = Field(
        description="Holds the true total four times in five"
    )
    protein_g: float | None
    fat_g: float | None
    kcal: float | None
    stated_carbs_g: float | None = Field(
        description="If set, `carbs_g` is this and not the items' sum"
    )
    items: list[Item]


class LoggedDose(FromValue):
    time: TimeOut
    kind: DoseKind
    units: float | None
    brand: str | None
    same_as: str | None = Field(description="The id of a recorded dose that this one is")
    separate: bool = Field(description="It is none of the doses that are recorded near it")


class LoggedEvent(FromValue):
    """`value` is a finger test's glucose in `unit`, or blood ketones in mmol/L."""

    time: TimeOut
    kind: EventKind
    value: float | None
    unit: Unit | None
    text: str | None


class Choice(FromValue):
    """An answer. To give it, confirm with its values in the question's item, meal or doses."""

    label: str
    carbs_g: float | None
    food: str | None
    grams: float | None
    doses: list[LoggedDose] | None
    same_as: str | None
    separate: bool


class Question(FromValue):
    about: Topic
    text: str
    item: int | None = Field(description="The index of the item that it asks about")
    choices: list[Choice]


class EarlierMeal(BaseModel):
    """What glucose did in the three hours after the same meal; null where it was not measured."""

    time: TimeOut
    carbs_g: float
    bolus_units: float | None = Field(description="Within 30 minutes of the meal")
    overlapped: bool = Field(description="Whether another meal followed within two hours")
    baseline: float | None
    peak: float | None
    rise: float | None
    minutes_to_peak: int | None
    after_2h: float | None
    lowest: float | None

    @classmethod
    def of(cls, response: MealResponse, unit: Unit) -> "EarlierMeal":
        values = {name: getattr(response, name) for name in cls.model_fields}
        for name in ("baseline", "peak", "rise", "after_2h", "lowest"):
            values[name] = None if math.isnan(values[name]) else unit.from_mg_dl(values[name])
        return cls(**values)


class LogSummary(BaseModel):
    id: str
    status: LogStatus
    time: TimeOut
    text: str | None
    error: str | None = Field(description="Why it failed, or why its photo was of no use")
    has_photo: bool
    meal: LoggedMeal | None = None
    doses: list[LoggedDose] = []
    events: list[LoggedEvent] = []
    questions: list[Question] = []
    notes: list[str] = Field([], description="Which of its entries were recorded already")
    language: str | None = Field(None, description="The language that it was read in")
    food_table: str | None = None

    @classmethod
    def of(cls, log: logs.Log, **more: Any) -> Self:
        parts: list[Any] = [log, log.shown] if log.shown else [log]
        return cls.model_validate({n: getattr(p, n) for p in parts for n in p.__slots__} | more)


class Log(LogSummary):
    earlier: list[EarlierMeal] = Field(description="Up to three, newest first")


class LogPage(BaseModel):
    logs: list[LogSummary]
    next: str | None
