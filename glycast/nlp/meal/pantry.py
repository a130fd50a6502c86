"""The foods that one log is matched against: the patient's own, and the table as they know it."""

from dataclasses import dataclass

from glycast.nlp.foods.food import Food
from glycast.nlp.foods.locale import Locale
from glycast.nlp.foods.measures import Quantity, Weight
from glycast.nlp.foods.table import Candidate, FoodTable
from glycast.nlp.foods.vocabulary import Sense, vocabulary
from glycast.nlp.foods.weighing import weigh
from glycast.nlp.meal.own_foods import OwnFoods

_STATES = ("cooked", "raw", "dry", "diet", "lowcarb")


@dataclass(frozen=True, slots=True)
class Pantry:
    table: FoodTable
    locale: Locale
    own: OwnFoods
    # The whole log, which may name the chain that a food came from.
    text: str

    def candidates(self, name: str) -> list[Candidate]:
        return self.table.candidates(name, self.locale, context=self.text) if name else []

    def food(self, name: str) -> Food | None:
        return next((found.food for found in self.candidates(name)), None)

    def is_whole_name(self, name: str) -> bool:
        words = name.split()
        return (0, len(words)) in self.table.name_spans(words, self.locale)

    def has_name_across(self, left: str, right: str) -> bool:
        """Whether a food's whole name starts in the first words and ends in the second."""
        words, cut = f"{left} {right}".split(), len(left.split())
        return any(start < cut < end for start, end in self.table.name_spans(words, self.locale))

    def changes_carbs(self, words: str) -> bool:
        """Whether they hold a word such as "dry", "cooked" or "diet"."""
        known = vocabulary(self.locale.language)
        terms = known.terms(words)
        is_denied = any(known.senses.get(term) is Sense.DENIAL for term in terms[:1])
        return not is_denied and any(term in _STATES for term in terms)

    def denies(self, words: str) -> bool:
        known = vocabulary(self.locale.language)
        return any(known.senses.get(term) is Sense.DENIAL for term in known.terms(words))

    def names_maker(self, words: str) -> bool:
        known = vocabulary(self.locale.language)
        return any(known.senses.get(term) is Sense.MAKER for term in known.terms(words))

    def weigh(
        self, food: Food, quantity: Quantity, said: str = "", beside: Food | None = None
    ) -> Weight:
        return weigh(food, quantity, self.locale, said, beside)

    def carbs_g(self, food: Food, grams: float) -> float:
        return food.carbs_per_100_g(self.locale) * grams / 100
