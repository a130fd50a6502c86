"""The book of dishes: the lines of `data/book`, whose format docs/foods.md describes."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from glycast.domain.draft import Source
from glycast.nlp.foods.data_files import DATA, listed_in, sectioned_lines
from glycast.nlp.foods.food import Food, Nutrients, Part, groups, mixed
from glycast.nlp.foods.locale import Locale
from glycast.nlp.foods.vocabulary import Sense, vocabulary

_MAKE_UP = re.compile(
    r"(?:per (?P<per>[\d.]+): )?(?P<contents>.+?)(?: > (?P<cooked>[\d.]+))?(?: ~(?P<carbs>[\d.]+))?"
    r"(?: (?P<only>US)?=(?P<usda>.+))?"
)
_AMOUNT = re.compile(
    r"(?P<name>.+?) (?P<number>[\d.]+)(?P<unit>(?: [a-z]+)+)?(?P<local>( \w\w:[\d.]+)*)"
)
# People call a grain raw as often as dry.
_ALSO_SAID = {"dry": ("dry", "raw")}
_KCAL_PER_G = (4, 4, 9, 2, 7)


class Entry(NamedTuple):
    """One line of the book, not yet read further than its columns."""

    key: str
    names: str
    make_up: str
    portions: str
    group: str
    group_portions: str
    is_fixed: bool

    @property
    def usda_name(self) -> str | None:
        return self.make_up.partition("=")[2] or None


class BookName(NamedTuple):
    text: str
    terms: tuple[str, ...]
    is_joined: bool
    # The country in which alone the name means this food.
    region: str | None


@cache
def entries() -> dict[str, Entry]:
    found = {}
    for file in sorted((DATA / "book").iterdir(), key=lambda file: file.name):
        for section, group_portions, line in sectioned_lines(file):
            group, _, fixed = section.partition(", ")
            names, make_up, *portions = line.split(" | ")
            key = names.partition("/")[0].partition(";")[0].strip()
            if key in found:
                raise ValueError(f"{file.name} lists {key} again")
            own = "".join(portions)
            found[key] = Entry(key, names, make_up, own, group, group_portions, bool(fixed))
    return found


@cache
def linked_names() -> dict[str, str]:
    """The first entry that takes its analysis from each of USDA's foods."""
    return {entry.usda_name: key for key, entry in reversed(entries().items()) if entry.usda_name}


def names_of(entry: Entry, language: str) -> Iterator[BookName]:
    """ "pasta +dry" stands for each name of pasta, in every language, with the word for dry."""
    words = vocabulary(language)
    yield from written_names(entry, language)
    for listed in listed_in("en", entry.names) if "+" in entry.names else ():
        if "+" in listed:
            variant, _, region = listed.partition("@")
            base, _, term = variant.partition(" +")
            for name in _base_names(base, language):
                for said in _ALSO_SAID.get(term, (term,)):
                    text = f"{name.text} ({words.labels.get(term, term)})"
                    yield BookName(text, (said, *name.terms), name.is_joined, region or name.region)


def written_names(entry: Entry, language: str) -> list[BookName]:
    """Without those that stand for a variant of another entry."""
    wording = vocabulary(language).wording
    listed = (name.partition("@") for name in listed_in(language, entry.names) if "+" not in name)
    return [BookName(text, *wording(text), region or None) for text, _, region in listed]


def _base_names(base: str, language: str) -> list[BookName]:
    if base in entries():
        return written_names(entries()[base], language)
    return [BookName(base, *vocabulary("en").wording(base), None)] * (language == "en")


def food_name(key: str) -> str:
    """The name by which drafts and corrections know the entry."""
    variant, _, region = key.partition("@")
    base, _, term = variant.partition(" +")
    notes = ", ".join(filter(None, [vocabulary("en").labels.get(term, term), region]))
    return capitalized(f"{base} ({notes})" if notes else base)


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


class Book:
    """Makes foods of entries, with USDA's analyses where there are any, for one country."""

    def __init__(self, usda: Mapping[str, Food], locale: Locale) -> None:
        self._usda, self._locale = usda, locale
        self._foods: dict[str, Food] = {}

    def food(self, key: str) -> Food:
        if key not in self._foods:
            self._foods[key] = self._made(entries()[key])
        return self._foods[key]

    def _made(self, entry: Entry) -> Food:
        make_up = _MAKE_UP.fullmatch(entry.make_up)
        assert make_up
        contents = make_up["contents"]
        listed = self._listed(entry.group_portions)
        if contents.startswith("like "):
            base = entries()[contents.removeprefix("like ")]
            food = self.food(base.key)
            listed |= self._listed(base.portions)
            food = replace(food, portions=(), kindred=())
        elif contents[0].isdigit():
            per_g = float(make_up["per"] or 100)
            food = Food("", groups()[entry.group], _figures(contents, per_g), source=Source.BOOK)
            if make_up["per"]:
                listed |= {"one": (per_g, None), "serving": (1, "one")}
        else:
            food, weight_g = self._cooked(entry, make_up)
            if "one" in listed and not listed["one"][1]:
                del listed["one"]
            listed["serving"] = (weight_g, None)
        is_chain = vocabulary("en").senses.get(_variant_term(entry.key)) is Sense.MAKER
        food = replace(
            food,
            name=food_name(entry.key),
            group=groups()[entry.group],
            measures=_in_grams(listed | self._listed(entry.portions)),
            is_fixed=entry.is_fixed or is_chain,
        )
        analysed = self._usda.get(make_up["usda"] or "")
        if analysed is None or (make_up["only"] and not self._locale.is_american):
            return food
        food = replace(food, per_100_g=analysed.per_100_g, source=Source.TABLE)
        if not self._locale.is_american:
            return food
        return replace(food, portions=analysed.portions, kindred=analysed.kindred)

    def _cooked(self, entry: Entry, make_up: re.Match[str]) -> tuple[Food, float]:
        """A recipe's food, and the weight that it makes."""
        amounts = []
        for key, (number, unit) in self._listed(make_up["contents"]).items():
            food = self.food(key)
            amounts.append((food, number * food.measures[unit] if unit else number))
        weight_g = float(make_up["cooked"] or sum(grams for _, grams in amounts))
        parts = tuple(Part(food, grams / weight_g) for food, grams in amounts)
        nutrients, source = mixed(parts), Source.RECIPE
        if make_up["carbs"]:
            carbs_g = 100 * float(make_up["carbs"]) / weight_g + nutrients.fibre_g
            kcal = nutrients.kcal + 4 * (carbs_g - nutrients.carbs_g)
            nutrients, source = nutrients._replace(carbs_g=carbs_g, kcal=kcal), Source.BOOK
        # Nothing can be picked out of a dough or a stew, which is what a cooked weight marks.
        parts = () if make_up["cooked"] else parts
        return Food("", groups()[entry.group], nutrients, parts=parts, source=source), weight_g

    def _listed(self, amounts: str) -> dict[str, tuple[float, str | None]]:
        """ "slice 36 US:29, serving 2 slice" as numbers, each of grams or of another measure."""
        listed: dict[str, tuple[float, str | None]] = {}
        for text in filter(None, amounts.split(", ")):
            amount = _AMOUNT.fullmatch(text)
            if amount is None:
                raise ValueError(f"The book has an amount that cannot be read: {text}")
            local = dict(pair.split(":") for pair in amount["local"].split())
            if region := next((r for r in self._locale.regions if r in local), None):
                listed[amount["name"]] = (float(local[region]), None)
            else:
                listed[amount["name"]] = (
                    float(amount["number"]),
                    (amount["unit"] or "")[1:] or None,
                )
        return listed


def _variant_term(key: str) -> str:
    return key.partition("@")[0].partition(" +")[2]


def _figures(contents: str, per_g: float) -> Nutrients:
    """The book gives carbs without fibre, then protein, fat, fibre and alcohol."""
    grams = [100 * float(figure) / per_g for figure in contents.split()]
    carbs_g, protein_g, fat_g, fibre_g = (*grams, 0)[:4]
    kcal = sum(g * energy for g, energy in zip(grams, _KCAL_PER_G, strict=False))
    return Nutrients(carbs_g + fibre_g, protein_g, fat_g, kcal, fibre_g)


def _in_grams(listed: dict[str, tuple[float, str | None]]) -> dict[str, float]:
    """A measure given in terms of one that the food lacks is left out."""

    def grams(name: str, depth: int) -> float:
        number, unit = listed.get(name, (0, None))
        return number if unit is None else number * grams(unit, depth - 1) if depth else 0

    return {name: found for name in listed if (found := grams(name, 3))}
