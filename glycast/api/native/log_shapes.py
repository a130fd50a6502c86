"""A meal log, and corrections to its draft, as JSON."""

from dataclasses import replace
from typing import Any

from pydantic import BaseModel, Field

from glycast.api.native.fields import FromValue, Name, Number, Time, TimeOut
from glycast.domain.draft import (
    MAX_LOG_CHARACTERS,
    Draft,
    DraftDose,
    DraftMeal,
    Item,
    MealType,
    Topic,
)
from glycast.domain.entries import DoseKind
from glycast.storage import logs
from glycast.storage.logs import LogStatus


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
    protein_g: float | None
    fat_g: float | None
    kcal: float | None
    items: list[Item]


class LoggedDose(FromValue):
    time: TimeOut
    kind: DoseKind
    units: float | None
    brand: str | None


class Question(FromValue):
    about: Topic
    text: str


class Log(BaseModel):
    id: str
    status: LogStatus
    time: TimeOut
    text: str | None
    error: str | None
    meal: LoggedMeal | None = None
    doses: list[LoggedDose] = []
    questions: list[Question] = []
    food_table: str | None = None

    @classmethod
    def of(cls, log: logs.Log) -> "Log":
        parts: list[Any] = [log, log.draft] if log.draft else [log]
        return cls.model_validate({n: getattr(p, n) for p in parts for n in p.__slots__})


class MealCorrection(BaseModel):
    time: Time | None = None
    carbs_g: Number | None = None


class DoseCorrection(BaseModel):
    time: Time | None = None
    kind: DoseKind
    units: Number
    brand: Name | None = None


class Corrections(BaseModel):
    """In the draft's own shape. A null `meal` means that nothing was eaten."""

    meal: MealCorrection | None = None
    doses: list[DoseCorrection] | None = Field(None, max_length=20)

    def applied_to(self, log: logs.Log) -> Draft:
        draft = log.draft
        assert draft is not None
        if self.doses is not None:
            doses = [DraftDose(d.time or log.time, d.kind, d.units, d.brand) for d in self.doses]
            others = (question for question in draft.questions if question.about != Topic.DOSE)
            draft = replace(draft, doses=tuple(doses), questions=tuple(others))
        if self.meal:
            meal = draft.meal or DraftMeal(log.time)
            carbs_g = meal.stated_carbs_g if self.meal.carbs_g is None else self.meal.carbs_g
            meal = replace(meal, time=self.meal.time or meal.time, stated_carbs_g=carbs_g)
            return replace(draft, meal=meal)
        return replace(draft, meal=None) if "meal" in self.model_fields_set else draft
