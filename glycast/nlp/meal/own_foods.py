"""Marking the words that name a food which the patient saved, or confirmed before."""

from spacy.tokens import Doc

from glycast.domain.draft import Habits
from glycast.nlp.foods.terms import plain_words
from glycast.nlp.text.patterns import merge, norms

SAVED = "saved:"
OWN_FOOD = "OWN"


def merge_saved_names(doc: Doc, habits: Habits) -> None:
    """Make the name of each saved food one token, so that "rice and peas" is not cut in two."""
    names = {tuple(plain_words(food.name)): i for i, food in enumerate(habits.saved_foods)}
    longest = max(map(len, names), default=0)
    words = [plain_words(token.text) for token in doc]
    merges, start = [], 0
    while names and start < len(doc):
        for end in range(min(start + longest + 2, len(doc)), start, -1):
            name = tuple(word for token in words[start:end] for word in token)
            is_whole = words[start] and words[end - 1] and name in names
            if is_whole and not {"unit", "<insulin>"} & set(norms(doc[start:end])):
                merges.append((doc[start:end], " ".join(name), f"{SAVED}{names[name]}"))
                start = end - 1
                break
        start += 1
    merge(doc, merges)


def mark_own_foods(doc: Doc, habits: Habits) -> None:
    """Words that the table lacks, but that the patient has confirmed as a food."""
    items = (item for earlier in habits.meals for item in earlier.meal.items)
    own = {
        word for item in items if item.food in (None, item.said) for word in plain_words(item.said)
    }
    for token in doc:
        if token.lemma_.startswith(SAVED) or (
            token.text.isalpha() and own.issuperset(plain_words(token.text) or [""])
        ):
            token.tag_ = OWN_FOOD
