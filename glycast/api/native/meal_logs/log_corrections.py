"""Corrections to a draft, in the draft's own shape."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from typing import Annotated, Any, ClassVar, TypeAlias

from pydantic import Field, model_validator

from glycast.api.native.meal_logs import log_schemas
from glycast.api.native.shared.fields import Change, Name, Number, Text, Time
from glycast.domain.draft import (
    Draft,
    DraftDose,
    DraftEvent,
    DraftMeal,
    Item,
    MealType,
    Source,
    Topic,
)
from glycast.domain.entries import DoseKind, EventKind
from glycast.domain.errors import InvalidInputError
from glycast.domain.glucose import Unit
from glycast.domain.time import Instant

Amount = Annotated[Number, Field(ge=0, le=100_000)]
GlycemicIndex = Annotated[int, Field(ge=0, le=150)]
# Gives one serving of a named food, or that many grams of it.
FoodLookup: TypeAlias = Callable[[str, float | None], Item | None]

_SOURCE_FIELDS = {
    "grams": "grams_source",
    "carbs_g": "source",
    "protein_g": "macros_source",
    "fat_g": "macros_source",
    "kcal": "macros_source",
    "glycemic_index": "glycemic_index_source",
}
_TOTALS = ("carbs_g", "protein_g", "fat_g", "kcal")


class _Echo(Change):
    """A client may send back all that it was given; what it cannot change is ignored."""

    given_fields: ClassVar[frozenset[str]]

    @model_validator(mode="before")
    @classmethod
    def _without_read_only(cls, body: Any) -> Any:
        if not isinstance(body, dict):
            return body
        read_only = cls.given_fields - cls.model_fields.keys()
        return {name: value for name, value in body.items() if name not in read_only}

    def changes_to(self, before: object, names: Sequence[str]) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in names}
        return {n: v for n, v in values.items() if v is not None and v != getattr(before, n)}


class ItemCorrection(_Echo):
    """A new `food` is looked up by its exact name, and keeps a weight that the patient gave.

    A new weight rescales the item, but not a figure that the patient gave for all of it.
    """

    given_fields = frozenset(field.name for field in fields(Item))

    said: Text | None = Field(None, description="Says which of the draft's items this is")
    food: Text | None = None
    grams: Amount | None = None
    carbs_g: Amount | None = None
    protein_g: Amount | None = None
    fat_g: Amount | None = None
    kcal: Amount | None = None
    glycemic_index: GlycemicIndex | None = None

    def applied_to(self, item: Item | None, look_up: FoodLookup, field: str) -> Item:
        before = item or Item(self.said or self.food or "")
        changes = self.changes_to(before, list(_SOURCE_FIELDS))
        after = before
        if self.food and self.food != before.food:
            offered = (other.grams for other in before.alternatives if other.food == self.food)
            said_g = before.grams if before.grams_source is Source.STATED else next(offered, None)
            found = look_up(self.food, said_g if self.grams is None else self.grams)
            if found is None and self.carbs_g is None:
                raise InvalidInputError(f"{field}.food: is not a known name; give carbs_g with it")
            after = replace(
                found or replace(before, name=None, alternatives=()),
                said=before.said,
                food=self.food,
                quantity=before.quantity,
            )
            if before.grams_source is Source.STATED:
                after = replace(after, grams_source=Source.STATED, portion=before.portion)
        elif "grams" in changes and before.grams:
            after = before.scaled(changes["grams"] / before.grams)
            if before.source is Source.STATED and before.grams_source is not Source.STATED:
                after = after if before.amount_assumed else replace(after, carbs_g=before.carbs_g)
        elif item is None and self.carbs_g is None:
            raise InvalidInputError(f"{field}: is not in the draft, so it needs food or carbs_g")
        sources: dict[str, Any] = {_SOURCE_FIELDS[name]: Source.STATED for name in changes}
        is_assumed = after.amount_assumed and not changes.keys() & {"grams", "carbs_g"}
        if changes.keys() & {"grams", "carbs_g"}:
            after = replace(after, portion=None, carbs_range_g=None)
        return replace(after, **changes, **sources, amount_assumed=is_assumed)


class MealCorrection(_Echo):
    """`items` replaces the list. A total that differs from the draft's outranks the items.

    So does a total that the patient said, until `stated_carbs_g` is sent as null.
    """

    given_fields = frozenset(log_schemas.LoggedMeal.model_fields)

    time: Time | None = None
    type: MealType | None = None
    carbs_g: Amount | None = None
    protein_g: Amount | None = None
    fat_g: Amount | None = None
    kcal: Amount | None = None
    stated_carbs_g: Amount | None = None
    same_as: Name | None = Field(None, description="The id of a recorded meal that this one is")
    separate: bool | None = Field(None, description="It is none of those recorded near it")
    items: list[ItemCorrection] | None = Field(None, max_length=500)

    def applied_to(self, meal: DraftMeal, look_up: FoodLookup) -> DraftMeal | None:
        stated = {f"stated_{n}": v for n, v in self.changes_to(meal, _TOTALS).items()}
        if "stated_carbs_g" in self.model_fields_set:
            stated = {"stated_carbs_g": self.stated_carbs_g} | stated
        if self.items is not None:
            items = tuple(self._corrected_items(self.items, list(meal.items), look_up))
            meal = replace(meal, items=items)
        elif self.carbs_g is not None and any(item.carbs_g is None for item in meal.items):
            # The same total again says that the unknown foods had no carbs.
            stated["stated_carbs_g"] = self.carbs_g
        meal = replace(
            meal, **self.changes_to(meal, ("time", "type", "same_as", "separate")), **stated
        )
        return meal if meal.items or meal.carbs_g is not None else None

    @staticmethod
    def _corrected_items(
        corrections: list[ItemCorrection], unused: list[Item], look_up: FoodLookup
    ) -> list[Item]:
        corrected = []
        for index, correction in enumerate(corrections):
            said, food = correction.said, correction.food
            same = (i for i in unused if (i.said == said if said else food and i.food == food))
            if item := next(same, None):
                unused.remove(item)
            corrected.append(correction.applied_to(item, look_up, f"meal.items.{index}"))
        return corrected


class DoseCorrection(Change):
    """What is left out comes from the draft's dose in the same place, if there are as many."""

    time: Time | None = None
    kind: DoseKind | None = None
    units: Number
    brand: Name | None = None
    same_as: Name | None = Field(None, description="The id of a recorded dose that this one is")
    separate: bool | None = Field(None, description="It is none of those recorded near it")

    def applied_to(self, dose: DraftDose) -> DraftDose:
        kind = self.kind or dose.kind
        brand = self.brand if "brand" in self.model_fields_set else dose.brand
        # "Lantus" changed to a bolus is no longer Lantus.
        if dose.kind not in (kind, DoseKind.UNKNOWN) and brand == dose.brand:
            brand = None
        separate = dose.separate and not self.same_as if self.separate is None else self.separate
        return DraftDose(self.time or dose.time, kind, self.units, brand, self.same_as, separate)


class EventCorrection(Change):
    time: Time | None = None
    kind: EventKind
    value: Number | None = None
    unit: Unit | None = Field(None, description="Of a finger test")
    text: Text | None = None

    def as_event(self, said_at: Instant, field: str) -> DraftEvent:
        if self.kind is EventKind.METER_GLUCOSE and self.unit is None:
            raise InvalidInputError(f"{field}.unit: a finger test needs it")
        return DraftEvent(self.time or said_at, self.kind, self.value, self.unit, self.text)


class Corrections(_Echo):
    """A null `meal` means that nothing was eaten, and empty `doses` that nothing was taken."""

    given_fields = frozenset(log_schemas.Log.model_fields)

    meal: MealCorrection | None = None
    doses: list[DoseCorrection] | None = Field(None, max_length=20)
    events: list[EventCorrection] | None = Field(None, max_length=200)

    def applied_to(self, draft: Draft, said_at: Instant, look_up: FoodLookup) -> Draft:
        if self.doses is not None:
            drafted = draft.doses
            if len(drafted) != len(self.doses):
                drafted = (DraftDose(said_at, DoseKind.UNKNOWN, None),) * len(self.doses)
            doses = tuple(map(DoseCorrection.applied_to, self.doses, drafted))
            others = (question for question in draft.questions if question.about is not Topic.DOSE)
            draft = replace(draft, doses=doses, questions=tuple(others))
        if self.events is not None:
            events = (e.as_event(said_at, f"events.{at}") for at, e in enumerate(self.events))
            draft = replace(draft, events=tuple(events))
        if "meal" in self.model_fields_set:
            before = draft.meal or DraftMeal(said_at)
            meal = self.meal.applied_to(before, look_up) if self.meal else None
            draft = replace(draft, meal=meal)
        return draft
