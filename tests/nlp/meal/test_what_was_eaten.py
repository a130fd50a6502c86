"""Logs whose foods were not all eaten, or not all by the patient. The ranges are model-labelled."""

import pytest

from tests.nlp.logs import asks_about


def carbs_g(draft, text, **options):
    made = draft(text, **{"country": "GB"} | options)
    assert not asks_about(made, "food"), made.questions
    return made.meal.carbs_g if made.meal else 0


@pytest.mark.parametrize(
    ("text", "low_g", "high_g"),
    [
        ("1/3rd cup rice", 13, 19),
        ("100g dry pasta with pesto", 68, 80),
        ("sunday roast - beef, 4 roasties, 2 yorkies, carrots, gravy", 55, 90),
        ("2 slices of dominos large pepperoni", 45, 75),
        ("subway footlong meatball marinara and a cookie", 120, 155),
        ("Big Mac and medium fries, coke zero", 82, 95),
        ("zwei Scheiben Brot mit Marmelade", 45, 68),
        ("30g chia seeds", 1, 3),
        ("100g raspberries", 4, 6),
        ("overnight oats (50g oats, 100ml milk, 80g blueberries)", 38, 48),
        ("baked 12 buns with 200g flour, 150g sugar and 3 eggs. ate one", 22, 29),
    ],
)
def test_an_everyday_log_is_in_its_range(draft, text, low_g, high_g):
    assert low_g <= carbs_g(draft, text) <= high_g


@pytest.mark.parametrize(
    "text",
    [
        "my colleague had pizza, I had an apple",
        "turned down the cake, had an apple",
        "bought a loaf of bread. an apple for lunch",
        "had an apple, will have pizza tomorrow",
    ],
)
def test_only_what_the_patient_ate_counts(draft, text):
    assert carbs_g(draft, text) == carbs_g(draft, "an apple")


@pytest.mark.parametrize("text", ["bought a loaf of bread", "new pod", "went for a 5k run"])
def test_a_log_of_something_else_has_no_meal(draft, text):
    made = draft(text)
    assert (made.meal, made.questions) == (None, ())


@pytest.mark.parametrize(
    ("whole", "less", "low", "high"),
    [
        ("fish and chips", "fish and chips but left half the chips", 0.5, 0.75),
        ("full english", "full english no beans no toast", 0, 0.55),
        ("a ham sandwich", "a ham sandwich, left the crusts", 0.7, 0.85),
        ("a burrito", "a burrito, shared it with my wife", 0.49, 0.51),
        ("4 oreos", "4 oreos, only ate 3", 0.74, 0.76),
    ],
)
def test_what_was_left_is_taken_off(draft, whole, less, low, high):
    assert low <= carbs_g(draft, less) / carbs_g(draft, whole) <= high


def test_fibre_counts_where_labels_count_it(draft):
    assert carbs_g(draft, "30g chia seeds", country="US") == pytest.approx(12.6, abs=0.3)


def test_a_side_is_not_lost_in_its_sandwich(draft_with_fndds):
    whole, sandwich = (draft_with_fndds(t).meal.carbs_g for t in ("a BLT and chips", "a BLT"))
    assert whole > sandwich + 10
