"""The patient's own figures. Each expected value is worked out by the sum beside it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.nlp.logs import asks_about


@pytest.mark.parametrize(
    ("text", "carbs_g"),
    [
        ("250 g of yoghurt at 12 g carbs per 100", 250 * 0.12),
        ("cereal bar, packet says 68g carbs per 100g, bar is 35g", 35 * 0.68),
        ("label says 62g carbs per 100g and I had 45g", 45 * 0.62),
        ("pizza is 48g carbs per half and I ate three quarters of the pizza", 96 * 0.75),
        ("330ml can, 4.6g per 100ml", 3.3 * 4.6),
        ("serving size 2/3 cup is 37g total carb, I had 2 servings", 2 * 37),
        ("granola, 32 g carbs per 55 g serving, I had 80 g", 32 / 55 * 80),
        ("crackers 100g pack is 81g carbs, ate a quarter of the pack", 81 / 4),
        ("22g carbs per 3 cookies, I ate 5", 22 / 3 * 5),
        ("ice cream 24g carbs per 2/3 cup, had a cup", 24 * 1.5),
        ("oatcakes 5.8g carbs each, had 4", 4 * 5.8),
        ("whole pizza is 120 carbs and I ate a third", 40),
        ("laut Packung 58 g Kohlenhydrate pro 100 g, hab 70 g gegessen", 70 * 0.58),
        ("galletas: 68 g de hidratos por 100 g, he comido 25 g", 25 * 0.68),
        ("biscuits 65 g de glucides pour 100 g, j'en ai mangé 40 g", 40 * 0.65),
        ("biscuiți 70 g carbohidrați la 100 g, am mâncat 30 g", 30 * 0.7),
    ],
)
def test_a_label_is_worked_out_for_what_was_eaten(draft, text, carbs_g):
    made = draft(text)
    assert (made.meal.carbs_g, made.questions) == (pytest.approx(carbs_g, abs=0.06), ())


@pytest.mark.slow
@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(1, 99), st.integers(5, 500), st.sampled_from(["muesli", "soup", "zorblatki"]))
def test_a_figure_per_100_g_scales_with_the_weight(draft, per_100_g, grams, food):
    made = draft(f"{grams} g of {food}, {per_100_g} g carbs per 100 g")
    assert made.meal.carbs_g == pytest.approx(per_100_g * grams / 100, abs=0.06)


@pytest.mark.parametrize(
    "text",
    [
        "bread, 45 g carbs per 100 g",
        "62 g carbs per 100 g",
        "45 g of cereal, 68 g carbs",
        "4 digestives, 9 g carbs",
        "pizza, 30 g carbs per slice, ate half",
    ],
)
def test_a_figure_that_cannot_be_worked_out_exactly_is_asked_about(draft, text):
    assert asks_about(draft(text), "food")


@pytest.mark.parametrize(
    ("country", "text", "carbs_g"),
    [
        ("GB", "döner kebab with everything, 4 BE", 48),
        ("CH", "4 BE", 40),
        ("DE", "4,5 KE zum Frühstück", 45),
        ("GB", "3 carb portions", 30),
        ("GB", "4 CP lunch", 40),
        ("US", "3 carb choices at dinner", 45),
        ("AU", "3 exchanges", 45),
        ("ES", "4 raciones de hidratos en la cena", 40),
        ("MX", "3 equivalentes", 45),
    ],
)
def test_an_exchange_has_its_countrys_grams(draft, country, text, carbs_g):
    language = {"CH": "de", "DE": "de", "ES": "es", "MX": "es"}.get(country, "en")
    made = draft(text, country=country, language=language)
    assert (made.meal.carbs_g, made.questions) == (carbs_g, ())
