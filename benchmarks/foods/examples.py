"""Generated ways to name a food, each with the food that was meant."""

import re
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from glycast.nlp.foods.book import BookName, Entry, entries, linked_names, names_of
from glycast.nlp.foods.food import Food, Role, groups
from glycast.nlp.foods.locale import LANGUAGES, Locale
from glycast.nlp.foods.names import Origin, usda_texts
from glycast.nlp.foods.table import FoodTable
from glycast.nlp.foods.vocabulary import Sense, vocabulary

_COUNTRIES = {
    "en": ("GB", "GB", "US", "US", "AU", "IE", "IN", "CA"),
    "de": ("DE", "AT"),
    "es": ("ES", "MX"),
    "fr": ("FR",),
    "ro": ("RO",),
}
_WITH = {"en": "with", "de": "mit", "es": "con", "fr": "avec", "ro": "cu"}
_SWEET_FLAVOURS = ("berry", "fruit", "tropical fruit", "banana", "nut", "chocolate", "spice")
_SAVOURY_FLAVOURS = ("meat", "vegetable", "cheese", "leaf", "cold cut", "spice", "sausage", "egg")
_UNSPECIFIED = re.compile(r",? ?(\bNFS\b|\bNS as to[^,]*|\(.*\))")


class Example(NamedTuple):
    text: str
    locale: Locale
    carbs_g: float
    # A key of the book or USDA's name, unless only the carbs are known.
    food: str | None = None
    context: str = ""
    # A food that is taken out of the table, so that the ranker meets dishes that it lacks.
    hidden: str | None = None


def book_examples(table: FoodTable, count: int, random: Random) -> Iterator[Example]:
    named = {
        language: [(e, name) for e in entries().values() for name in names_of(e, language)]
        for language in LANGUAGES
    }
    flavours = {
        (language, kinds): [n.text for e, n in names if e.group in kinds and len(n.terms) == 1]
        for language, names in named.items()
        for kinds in (_SWEET_FLAVOURS, _SAVOURY_FLAVOURS)
    }
    for _ in range(count):
        language = random.choice(("en", "en", "en", *LANGUAGES))
        entry, name = random.choice(named[language if random.random() < 0.9 else "en"])
        locale = Locale(language, name.region or random.choice(_COUNTRIES[language]))
        if _has_local_meaning(table, entry, name, locale):
            continue
        group = groups()[entry.group]
        is_sweet = group.role in (Role.SWEET, Role.DRINK, Role.CEREAL)
        fitting = flavours[language, _SWEET_FLAVOURS if is_sweet else _SAVOURY_FLAVOURS]
        flavour = random.choice(fitting) if group.comes_in_flavours or "dish" in group.name else ""
        text, context = _reworded(name, flavour, locale, random)
        carbs_g = table.book(locale).food(entry.key).carbs_per_100_g(locale)
        if len(name.terms) > 1 and random.random() < 0.15:
            yield Example(text, locale, carbs_g, hidden=entry.key)
        else:
            yield Example(text, locale, carbs_g, entry.key, context)


def _has_local_meaning(table: FoodTable, entry: Entry, name: BookName, locale: Locale) -> bool:
    """As "chips" has in Britain, and as a name of USDA's has in America."""
    lexicon = table.lexicon(locale.language)
    for other in map(lexicon.name, lexicon.whole.get(name.terms, ())):
        if other.food != entry.key and other.region in locale.regions and not name.region:
            return True
        if other.origin is Origin.USDA and locale.is_american and not entry.usda_name:
            return True
    return False


def _reworded(name: BookName, flavour: str, locale: Locale, random: Random) -> tuple[str, str]:
    senses = vocabulary(locale.language).senses
    text, context = name.text, ""

    def said_with(word: str) -> str:
        return f"{word} {text}" if locale.puts_head_last else f"{text} {word}"

    def any_word(*wanted: Sense) -> str:
        return random.choice([term for term, sense in senses.items() if sense in wanted])

    if senses.get(name.terms[0]) is Sense.MAKER and "(" in text and random.random() < 0.5:
        text, context = text.rpartition(" (")[0], name.terms[0]
    elif "(" not in text and random.random() < 0.08:
        text = said_with(any_word(Sense.MAKER))
    elif "(" not in text and random.random() < 0.05:
        context = any_word(Sense.MAKER)
    if flavour and random.random() < 0.3:
        is_joined = random.random() < 0.3
        text = f"{text} {_WITH[locale.language]} {flavour}" if is_joined else said_with(flavour)
    while random.random() < 0.25:
        text = said_with(any_word(Sense.DESCRIBING, Sense.USUAL))
    if len(text) > 7 and random.random() < 0.06:
        slip = random.randrange(2, len(text) - 1)
        text = text[:slip] + text[slip + 1 :]
    return text, context


def usda_examples(
    table: FoodTable, foods: Sequence[Food], count: int, random: Random
) -> Iterator[Example]:
    words, lexicon = vocabulary("en"), table.lexicon("en")
    # People eat the plain foods, whose names are short, far more often than the rest.
    weights = [
        (4 if "NFS" in f.name or f.name in linked_names() else 1)
        / len(_UNSPECIFIED.sub("", f.name))
        for f in foods
    ]
    praise = [term for term, sense in words.senses.items() if sense is Sense.DESCRIBING]
    praise += ["fresh", "plain", "hot", "homemade", "restaurant", "soft", "cooked"] * 8
    for food in random.choices(foods, weights, k=count):
        _, text = random.choice([*usda_texts(food)]) if random.random() < 0.3 else (0, food.name)
        first, *rest = _UNSPECIFIED.sub("", text).split(", ")
        if rest and " " not in first + rest[0] and rest[0] not in words.senses:
            first = "" if random.random() < 0.3 else first
        rest = [
            random.choice(segment.split(" or "))
            for segment in rest
            if not all(map(words.senses.get, words.terms(segment))) or random.random() < 0.7
        ]
        after = [s for s in rest if s.startswith(("with", "no ", "on ", "from", "made", "in "))]
        before = [segment for segment in reversed(rest) if segment not in after]
        text = " ".join([*before, first, *after] if random.random() < 0.8 else [first, *rest])
        same = map(lexicon.name, lexicon.whole.get(words.content_terms(text), ()))
        in_book = [entries()[name.food] for name in same if name.origin is Origin.BOOK]
        locale = Locale("en", "US" if random.random() < 0.8 else "GB")
        is_other = in_book and in_book[0].usda_name != food.name
        if is_other and not (first and locale.is_american):
            continue
        while random.random() < 0.3:
            text = f"{random.choice(praise)} {text}"
        yield Example(text, locale, food.carbs_per_100_g(locale), food.name)
