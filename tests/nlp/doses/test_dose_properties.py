import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.nlp.logs import SAID_AT, asks_about

pytestmark = pytest.mark.slow

ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
WORDS = [*ONES.split(), "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"]
WORDS += ["twenty", *(f"twenty {word}" for word in WORDS[1:5])]
BRANDS = {"Humalog": "bolus", "Fiasp": "bolus", "Lantus": "long_acting", "NPH": "intermediate"}
MEALS = [
    "toast",
    "2 eggs",
    "a can of coke",
    "150 g of bread",
    "half a bagel",
    "3 tacos",
    "60 carbs",
]
READINGS = ["bg 212", "sugar was 7.8", "I was 95", "Dexcom says 14.1", "5.4 mmol/L"]
VOCABULARY = """took take no not never and or with for to of a an half point units u unit Humalog
    Lantus insulin bolus toast slices g carbs ago minutes hour at will I sorry mean but , . ? - /
    ( ) x + instead was sugar my usual per each 0 1 2 4 15 2.5 .5 1/2 70/30 7:30 180 pm two twenty
    yesterday without ate left made only the last night before in inch pint size cup of"""


@st.composite
def spelled_amounts(draw):
    whole, has_half = draw(st.integers(1, 24)), draw(st.booleans())
    halves = [f"{whole}.5", f"{whole},5", f"{whole} 1/2", f"{whole}½", f"{whole} and a half"]
    halves += [f"{WORDS[whole]} and a half", f"{WORDS[whole]} point five"]
    wholes = [f"{whole}", f"{whole}.0", WORDS[whole], WORDS[whole].replace(" ", "-")]
    return whole + has_half / 2, draw(st.sampled_from(halves if has_half else wholes))


amounts = spelled_amounts()
brands = st.sampled_from(list(BRANDS))
meals = st.sampled_from(MEALS)
cases = st.sampled_from([str, str.lower, str.upper, str.capitalize])
word_salads = st.lists(st.sampled_from(VOCABULARY.split()), max_size=12).map(" ".join)
PLAIN = [
    "{n} units of {brand}",
    "Took {n} units of {brand} with {meal}.",
    "{meal}, {brand} {n} u",
    "{meal} and {n} of {brand}",
    "{reading}, so I injected {n} units {brand}. Then had {meal}.",
]
ODD_WORDS = "allegedly formerly max Jack Christmas reduced tbc tomorow Priya average 🤔"
WITH_A_GAP = [
    "{word}, took {n} units with toast",
    "toast {word} {n} units",
    "Took {n} units, {word}, with toast.",
    "Took {n} units. Had toast. {word}.",
]
NOT_TAKEN = [
    "{meal}, didn't take my {n} units of {brand}",
    "{meal}, will take {n} units of {brand} later",
    "forgot {n} units of {brand}",
    "should I take {n} units of {brand}?",
    "{n} units of {brand} in 20 minutes",
    "{n} units of {brand} on board, {meal}",
    "{reading}, {meal}, no {brand}",
]


@settings(max_examples=300)
@given(st.sampled_from(PLAIN), amounts, brands, meals, st.sampled_from(READINGS), cases)
def test_a_plain_dose_is_read_exactly_and_raises_no_question(
    draft, form, amount, brand, meal, reading, case
):
    units, n = amount
    made = draft(case(form.format(n=n, brand=brand, meal=meal, reading=reading)))
    assert [(dose.units, dose.kind) for dose in made.doses] == [(units, BRANDS[brand])]
    assert not asks_about(made, "dose")


@settings(max_examples=200)
@given(st.sampled_from(NOT_TAKEN), amounts, brands, meals, st.sampled_from(READINGS), cases)
def test_a_dose_that_was_not_taken_is_not_recorded(draft, form, amount, brand, meal, reading, case):
    made = draft(case(form.format(n=amount[1], brand=brand, meal=meal, reading=reading)))
    assert made.doses == ()


@given(amounts, st.sampled_from(ODD_WORDS.split()), st.sampled_from(WITH_A_GAP))
def test_one_word_left_over_anywhere_makes_the_dose_a_question_that_offers_it(
    draft, amount, word, form
):
    made = draft(form.format(n=amount[1], word=word))
    assert [dose.units for dose in made.doses] == [amount[0]]
    assert asks_about(made, "dose")


@given(amounts, amounts, st.sampled_from([" or ", " to ", "-", " maybe "]))
def test_two_offered_amounts_are_never_chosen_between(draft, first, second, link):
    made = draft(f"took {first[1]}{link}{second[1]} units")
    is_one_number = link == "-" and first[1] == "twenty"
    assert is_one_number or {dose.units for dose in made.doses} == {None}


@given(amounts, amounts, st.sampled_from([", no, ", ", sorry, ", ", I mean ", ". No wait, "]))
def test_the_correction_is_the_dose(draft, wrong, right, cue):
    made = draft(f"{wrong[1]} units{cue}{right[1]} units of Fiasp")
    assert [dose.units for dose in made.doses] == [right[0]]


@settings(max_examples=500)
@given(word_salads)
def test_whatever_is_said_a_dose_is_whole_or_is_asked_about_and_stays_out_of_the_foods(draft, text):
    made = draft(text)
    for dose in made.doses:
        assert dose.time <= SAID_AT
        assert asks_about(made, "dose") if dose.units is None else 0 < dose.units <= 160
    for item in made.meal.items if made.meal else ():
        assert not re.search(r"\b(units?|humalog|lantus|insulin|bolus)\b", item.said, re.I)
        assert (item.carbs_g or 0) >= 0


@settings(max_examples=200)
@given(st.text(max_size=60))
def test_any_text_gives_a_draft_and_none_without_insulin_gives_an_amount(draft, text):
    made = draft(text)
    assert "u" in text.lower() or all(dose.units is None for dose in made.doses)
