from collections import defaultdict
from statistics import fmean

import pytest

from benchmarks.foods.names import book_comparisons
from benchmarks.foods.national import analyses, is_close
from glycast.domain.draft import Source
from glycast.nlp.foods.book import Book, entries, linked_names, names_of
from glycast.nlp.foods.locale import LANGUAGES, Locale
from glycast.nlp.foods.measures import Size, Unit

COUNTRIES = ("GB", "US", "IN", "DE", "MX")
HOSTS = ("bread", "drink", "cereal", "dessert", "sweet", "dish", "plain", "sandwich")


@pytest.mark.slow
@pytest.mark.parametrize("country", COUNTRIES)
def test_every_entry_is_a_possible_food(country):
    book = Book({}, Locale("en", country))
    known = {*Unit, *Size, "one", "with", *HOSTS}
    for key in entries():
        food = book.food(key)
        carbs_g, protein_g, fat_g, kcal, fibre_g = food.per_100_g
        assert 0 <= fibre_g <= carbs_g + 1e-9, key
        assert carbs_g + protein_g + fat_g <= 102, key
        assert kcal <= 901, key
        assert 0 < food.serving_g <= 1000, key
        assert food.serving_g * carbs_g / 100 <= 160, key
        assert known.issuperset(word for name in food.measures for word in name.split()), key


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_written_name_means_two_foods(language):
    meanings = defaultdict(set)
    for entry in entries().values():
        for name in names_of(entry, language):
            if "(" not in name.text:
                meanings[name.terms, name.is_joined, name.region].add(entry.key)
    assert [keys for keys in meanings.values() if len(keys) > 1] == []


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES)
def test_an_entrys_first_name_finds_it(table, language):
    lost = []
    for entry in list(entries().values())[::5]:
        for name in list(names_of(entry, language))[:1]:
            locale = Locale(language, name.region or "NL")
            [found] = table.candidates(name.text, locale, limit=1)
            lost += [name.text] * (found.food.name != table.book(locale).food(entry.key).name)
    assert lost == []


def test_a_recipes_nutrients_are_its_ingredients():
    sandwich = Book({}, Locale("en", "GB")).food("jam sandwich")
    # Two slices of 36 g at 46.5, 8 g of butter at 0.3, and 22 g of jam at 62.
    assert sandwich.serving_g == 102
    assert sandwich.carbs_per_100_g(Locale("en", "GB")) * 1.02 == pytest.approx(47.1, abs=0.1)
    assert sandwich.source is Source.RECIPE


def test_every_link_names_a_food_of_usdas_and_gives_its_analysis(fndds):
    assert [name for name in linked_names() if fndds.named(name).name != name] == []
    bread, analysed = fndds.named("White bread", Locale("en", "GB")), fndds.named("Bread, white")
    assert (bread.per_100_g, bread.source) == (analysed.per_100_g, Source.TABLE)


@pytest.mark.slow
def test_the_book_agrees_with_the_national_tables(fndds, shared_data):
    compared = list(book_comparisons(fndds, analyses(shared_data / "foods")))
    assert len(compared) > 700
    assert fmean(is_close(each.book_g, each.analysed_g) for each in compared) > 0.72
