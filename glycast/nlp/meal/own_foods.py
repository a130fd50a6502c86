"""The names of foods that the patient saved, or confirmed though no table has them."""

from collections.abc import Sequence

from glycast.domain.draft import Habits, SavedFood
from glycast.nlp.foods.terms import plain_words

_LONGEST_NAME = 12


class OwnFoods:
    def __init__(self, habits: Habits) -> None:
        self._saved = {_key(food.name): food for food in habits.saved_foods}
        items = (item for earlier in habits.meals for item in earlier.meal.items)
        confirmed = (_key(item.said) for item in items if item.food in (None, item.said))
        self._names = {*self._saved, *(tuple(filter(str.isalpha, key)) for key in confirmed)}
        self._words = {word for name in self._names for word in name}

    def saved(self, name: str) -> SavedFood | None:
        return self._saved.get(_key(name))

    def has_word(self, word: str) -> bool:
        return word.isalpha() and self._words.issuperset(_key(word))

    def name_spans(self, words: Sequence[str]) -> list[tuple[int, int]]:
        keys = [tuple(plain_words(word)) for word in words] if self._names else []
        return [
            (start, end)
            for start, first in enumerate(keys)
            if first and first[0] in self._words
            for end in range(start + 1, min(start + _LONGEST_NAME, len(keys)) + 1)
            if keys[end - 1] and sum(keys[start:end], ()) in self._names
        ]


def _key(name: str) -> tuple[str, ...]:
    return tuple(plain_words(name) or name.casefold().split())
