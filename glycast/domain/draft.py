"""What a meal log is understood to say, and what is known of the patient who said it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum

from glycast.domain.entries import Dose, DoseKind, EventKind
from glycast.domain.glucose import Unit
from glycast.domain.time import Instant

MAX_LOG_CHARACTERS = 2000
# Whoever takes more of one food tends to take more of the next, so errors cancel only in part.
_SHARED_ERROR = 0.3


class Source(StrEnum):
    """Where a number came from."""

    STATED = "stated"
    TABLE = "table"
    MEMORY = "memory"
    SAVED = "saved"
    FOOD_GROUP = "food_group"
    LLM = "llm"
    LABEL = "label"
    OPEN_FOOD_FACTS = "open_food_facts"
    # The book of dishes: a recipe over USDA's analyses, or a typical figure.
    RECIPE = "recipe"
    BOOK = "book"


# The sources of a food that was found by its name, and that nobody has corrected.
LOOKED_UP = (Source.TABLE, Source.RECIPE, Source.BOOK)


@dataclass(frozen=True, slots=True)
class Alternative:
    """Another food that an item's words could mean, in the amount that was said."""

    food: str
    name: str
    grams: float
    carbs_g: float


@dataclass(frozen=True, slots=True)
class Item:
    """One food. An unknown one has no `food` and no numbers.

    `said` holds that food's words only, never a dose or a glucose value.
    """

    said: str
    food: str | None = None
    grams: float | None = None
    carbs_g: float | None = None
    protein_g: float | None = None
    fat_g: float | None = None
    kcal: float | None = None
    glycemic_index: int | None = None
    # No amount was said, or a vague one, so the numbers are for one usual serving.
    amount_assumed: bool = False
    # Of the carbs.
    source: Source | None = None
    grams_source: Source | None = None
    # Of protein, fat and kcal.
    macros_source: Source | None = None
    glycemic_index_source: Source | None = None
    # The number said with it, of whatever measure: 2 for "two slices", 150 for "150 g".
    quantity: float | None = None
    # What people call the food, and the amount in household terms, in the log's language.
    name: str | None = None
    portion: str | None = None
    # The central 80% of what the carbs may be. None where they are the patient's own figure.
    carbs_range_g: tuple[float, float] | None = None
    alternatives: tuple[Alternative, ...] = ()

    def scaled(self, factor: float) -> "Item":
        """The same food, `factor` times as much."""
        grams, carbs_g, protein_g, fat_g, kcal = (
            None if amount is None else round(amount * factor, 1)
            for amount in (self.grams, self.carbs_g, self.protein_g, self.fat_g, self.kcal)
        )
        low, high = (round(bound * factor, 1) for bound in self.carbs_range_g or (0, 0))
        return replace(
            self,
            grams=grams,
            carbs_g=carbs_g,
            protein_g=protein_g,
            fat_g=fat_g,
            kcal=kcal,
            carbs_range_g=self.carbs_range_g and (low, high),
            alternatives=tuple(
                replace(a, grams=round(a.grams * factor, 1), carbs_g=round(a.carbs_g * factor, 1))
                for a in self.alternatives
            ),
        )


class MealType(StrEnum):
    BREAKFAST = "breakfast"
    LUNCH = "lunch"
    DINNER = "dinner"
    SNACK = "snack"


def _total(stated: float | None, amounts: Iterable[float | None]) -> float | None:
    if stated is not None:
        return stated
    known = [amount for amount in amounts if amount is not None]
    return round(sum(known), 1) if known else None


def _joint_error(errors_g: Iterable[float]) -> float:
    errors = [max(error, 0) for error in errors_g]
    apart, together = sum(error**2 for error in errors), sum(errors) ** 2
    return math.sqrt((1 - _SHARED_ERROR) * apart + _SHARED_ERROR * together)


@dataclass(frozen=True, slots=True)
class DraftMeal:
    """A total is the sum over the items that have that number, and None if none has."""

    time: Instant
    items: tuple[Item, ...] = ()
    type: MealType | None = None
    # The patient's own figures for the whole meal, which outrank the items' sums.
    stated_carbs_g: float | None = None
    stated_protein_g: float | None = None
    stated_fat_g: float | None = None
    stated_kcal: float | None = None
    # The id of a recorded meal that this one is, or else that it is none of them.
    same_as: str | None = None
    separate: bool = False

    @property
    def carbs_g(self) -> float | None:
        return _total(self.stated_carbs_g, (item.carbs_g for item in self.items))

    @property
    def carbs_range_g(self) -> tuple[float, float] | None:
        """The central 80% of what the total may be."""
        if (total := self.carbs_g) is None:
            return None
        if self.stated_carbs_g is not None:
            return total, total
        ranges = [(i.carbs_g or 0, *i.carbs_range_g) for i in self.items if i.carbs_range_g]
        below = _joint_error(carbs_g - low for carbs_g, low, _ in ranges)
        above = _joint_error(high - carbs_g for carbs_g, _, high in ranges)
        return round(total - below, 1), round(total + above, 1)

    @property
    def protein_g(self) -> float | None:
        return _total(self.stated_protein_g, (item.protein_g for item in self.items))

    @property
    def fat_g(self) -> float | None:
        return _total(self.stated_fat_g, (item.fat_g for item in self.items))

    @property
    def kcal(self) -> float | None:
        return _total(self.stated_kcal, (item.kcal for item in self.items))


@dataclass(frozen=True, slots=True)
class DraftDose:
    time: Instant
    kind: DoseKind
    units: float | None
    brand: str | None = None
    # The id of a recorded dose that this one is, or else that it is none of them.
    same_as: str | None = None
    separate: bool = False


@dataclass(frozen=True, slots=True)
class DraftEvent:
    """A finger test in the unit that it was said in, ketones in mmol/L, a new sensor or a note."""

    time: Instant
    kind: EventKind
    value: float | None = None
    unit: Unit | None = None
    text: str | None = None


class Topic(StrEnum):
    DOSE = "dose"
    FOOD = "food"


@dataclass(frozen=True, slots=True)
class Choice:
    """One answer to a question, as the correction that it makes."""

    label: str
    # Of the question's item, or of the whole meal if it has none.
    carbs_g: float | None = None
    food: str | None = None
    grams: float | None = None
    # All the doses to confirm, if this is the answer to a question about them.
    doses: tuple[DraftDose, ...] | None = None
    # For the meal, if the question is whether it has been recorded already.
    same_as: str | None = None
    separate: bool = False


@dataclass(frozen=True, slots=True)
class Question:
    about: Topic
    text: str
    # The index of the item that it asks about, if it is about one.
    item: int | None = None
    choices: tuple[Choice, ...] = ()


@dataclass(frozen=True, slots=True)
class Draft:
    meal: DraftMeal | None
    doses: tuple[DraftDose, ...]
    questions: tuple[Question, ...]
    food_table: str
    # The words by which the meal is known again, a line for each food.
    food_words: str = ""
    # Finger tests, ketones and sensor changes.
    events: tuple[DraftEvent, ...] = ()
    # The language that the log was read in.
    language: str = "en"
    # Once it is confirmed: which of its entries were found to be recorded already.
    notes: tuple[str, ...] = field(default=(), compare=False)


@dataclass(frozen=True, slots=True)
class PastMeal:
    """A log's meal as the patient confirmed it, corrections included."""

    food_words: str
    meal: DraftMeal


@dataclass(frozen=True, slots=True)
class SavedFood:
    """One serving of the patient's own food or recipe."""

    name: str
    carbs_g: float
    grams: float | None = None
    protein_g: float | None = None
    fat_g: float | None = None
    kcal: float | None = None
    glycemic_index: int | None = None

    def as_item(self, said: str) -> Item:
        numbers = (self.grams, self.carbs_g, self.protein_g, self.fat_g, self.kcal)
        return Item(
            said,
            self.name,
            *numbers,
            self.glycemic_index,
            source=Source.SAVED,
            grams_source=Source.SAVED if self.grams else None,
            macros_source=Source.SAVED,
            glycemic_index_source=Source.SAVED if self.glycemic_index else None,
        )


@dataclass(frozen=True, slots=True)
class Habits:
    """Meals and doses are oldest first."""

    meals: tuple[PastMeal, ...] = ()
    doses: tuple[Dose, ...] = ()
    saved_foods: tuple[SavedFood, ...] = ()
