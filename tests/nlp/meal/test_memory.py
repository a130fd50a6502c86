from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glycast.domain.draft import DraftMeal, Item, PastMeal, SavedFood, Source
from glycast.domain.time import DAY, HOUR
from glycast.nlp.meal.memory import remembered
from tests.nlp.logs import SAID_AT

MORNING = SAID_AT - 14 * HOUR
DISHES = ("pizza", "curry", "burrito", "sushi", "lasagna", "carbonara", "paella", "moussaka")


@pytest.fixture
def confirmed(draft):
    def confirm(text, carbs_g, said_at=SAID_AT - DAY):
        made = draft(text, said_at=said_at)
        meal = replace(made.meal or DraftMeal(said_at), stated_carbs_g=carbs_g)
        return PastMeal(made.food_words, meal)

    return confirm


@pytest.mark.parametrize(
    ("before", "now", "carbs_g"),
    [
        ("porridge", "Porridge and 4 units, ten minutes ago", 41),
        ("Tea+Banana", "banana and tea", 41),
        ("zorblatki", "zorblatki", 41),
        ("寿司", "寿司", 41),
        ("2 crumpets", "four crumpets", 82),
        ("porridge", "porridge and 15 g of carbs", 56),
        ("porridge", "porridge, 30 carbs", 30),
    ],
)
def test_a_correction_comes_first_next_time(draft, confirmed, before, now, carbs_g):
    made = draft(now, meals=[confirmed(before, 20), confirmed(before, 41)])
    assert (made.meal.carbs_g, made.questions) == (carbs_g, ())


def test_what_is_remembered_of_a_food_does_not_reach_its_diet_kind(draft, confirmed):
    assert draft("a can of diet coke", meals=[confirmed("a can of coke", 35)]).meal.carbs_g < 2


def test_my_usual_breakfast_is_the_commonest_one(draft, confirmed):
    meals = [
        confirmed("porridge", 40, MORNING - 4 * DAY),
        confirmed("porridge", 42, MORNING - 3 * DAY),
        *(confirmed("pizza", 90, SAID_AT - days * DAY - 3 * HOUR) for days in (3, 2, 1)),
        confirmed("toast", 30, MORNING - DAY),
    ]

    def carbs_g(text):
        return draft(text, said_at=MORNING, meals=meals).meal.carbs_g

    assert [carbs_g("my usual breakfast, 4u"), carbs_g("the usual")] == [42, 42]
    assert carbs_g("my usual dinner") == 90
    assert carbs_g("same breakfast as yesterday") == 30
    assert carbs_g("my usual breakfast plus 16 carbs") == 58


def test_with_no_usual_breakfast_it_is_asked_for(draft):
    made = draft("my usual breakfast")
    assert made.meal.carbs_g is None
    assert "no meal" in made.questions[0].text


def test_an_unstated_plate_is_sized_by_the_patients_corrections(draft, confirmed):
    meals = [confirmed(dish, 100) for dish in DISHES]
    (item,) = draft("risotto", meals=meals).meal.items
    assert draft("risotto").meal.carbs_g + 20 < item.carbs_g < 130
    assert (item.amount_assumed, item.grams_source) == (True, "memory")
    for unchanged in ("banana", "cola", "a cookie", "200 g risotto", "risotto, 40 carbs"):
        assert draft(unchanged, meals=meals).meal == draft(unchanged).meal


def test_a_patient_who_accepts_the_tables_figures_keeps_getting_them(draft):
    drafts = [draft(dish) for dish in DISHES]
    meals = [PastMeal(made.food_words, made.meal) for made in drafts]
    for text in ("risotto", "salmon", "brownie"):
        assert draft(text, meals=meals) == draft(text)


def test_one_weighed_banana_does_not_become_every_banana(draft):
    made = draft("a banana")
    large = replace(made.meal.items[0].scaled(2), grams_source=Source.STATED)
    weighed = PastMeal(made.food_words, replace(made.meal, items=(large,)))
    for text in ("a banana", "a banana and a coffee"):
        assert draft(text, meals=[weighed]).meal.items[0].grams == made.meal.items[0].grams
        assert draft(text, meals=[weighed, weighed]).meal.items[0].grams == large.grams


@pytest.mark.parametrize(("usual_g", "sides"), [(60, [60]), (3, [])])
def test_sides_are_added_and_asked_about_if_the_patient_leaves_them_unsaid(
    draft, confirmed, usual_g, sides
):
    meals = [confirmed(meat, usual_g) for meat in ("steak", "lamb", "turkey", "duck", "venison")]
    made = draft("salmon", meals=meals)
    assert [(i.carbs_g, i.amount_assumed) for i in made.meal.items[1:]] == [
        (g, True) for g in sides
    ]
    assert len(made.questions) == len(sides)
    for whole in ("diet coke", "satsuma", "150 g salmon", "steak and 100 g of bread"):
        assert draft(whole, meals=meals).meal.carbs_g == pytest.approx(
            draft(whole).meal.carbs_g, abs=3
        )


@pytest.mark.parametrize(
    ("earlier_g", "carbs_g"),
    [([20, 20, 20, 41], 41), ([20, 20, 41, 20, 60], 20), ([20, 41, 20, 60, 60], 60)],
)
def test_a_figure_that_goes_back_and_forth_is_taken_at_its_commonest(
    draft, confirmed, earlier_g, carbs_g
):
    meals = [confirmed("porridge", grams) for grams in earlier_g]
    assert draft("porridge", meals=meals).meal.carbs_g == carbs_g


@pytest.mark.parametrize(
    ("text", "carbs_g"),
    [
        ("nan's rice and peas, 4 units", 60),
        ("Nan's Rice and Peas 4u", 60),
        ("two servings of nans rice and peas", 120),
        ("150 g of nan's rice and peas", 30),
        ("muesli", 11),
        ("half a portion of muesli", 5.5),
    ],
)
def test_a_saved_food_is_found_by_its_name_and_scaled(draft, text, carbs_g):
    saved = [SavedFood("Nan's rice and peas", 60, grams=300), SavedFood("muesli", 11)]
    made = draft(text, saved_foods=saved)
    assert [(item.carbs_g, item.source) for item in made.meal.items] == [(carbs_g, "saved")]
    assert made.questions == ()


def test_a_saved_food_does_not_stand_for_a_longer_name(draft):
    assert draft("a rice cake", saved_foods=[SavedFood("rice", 80)]).meal.items[0].carbs_g < 20


tenths = st.integers(0, 2000).map(lambda tenths: tenths / 10)
items = st.builds(Item, st.just("food"), carbs_g=st.none() | tenths, source=st.sampled_from(Source))


@given(st.lists(items, max_size=5), tenths)
def test_a_corrected_total_is_shared_out_whole(drafted, total_g):
    shares = [item.carbs_g for item in remembered(DraftMeal(0, tuple(drafted), None, total_g))]
    assert sum(shares) == pytest.approx(total_g)
    assert min(shares) >= 0


def test_a_strange_word_before_a_dose_is_asked_about_until_it_is_confirmed_as_a_food(
    draft, confirmed
):
    text = "zorblatki 4u"
    assert [question.about for question in draft(text).questions] == ["dose", "food"]
    made = draft(text, meals=[confirmed("zorblatki", 70)])
    assert (made.meal.carbs_g, made.doses[0].units, made.questions) == (70, 4, ())
