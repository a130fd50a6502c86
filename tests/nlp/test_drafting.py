import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glycast.domain.draft import MAX_LOG_CHARACTERS
from glycast.nlp.lang import LANGUAGES
from glycast.nlp.text.patterns import word_set


def loaded_by(module, *libraries):
    script = f"import sys, {module}; print(*(name for name in {libraries} if name in sys.modules))"
    return subprocess.check_output([sys.executable, "-c", script], text=True).split()


@pytest.mark.process
def test_drafting_loads_no_heavy_library():
    assert loaded_by("glycast.nlp.drafting", "torch", "pandas", "scipy") == []


@pytest.mark.slow
def test_a_log_of_the_greatest_length_loses_no_food(draft):
    count = MAX_LOG_CHARACTERS // len("10 g bread, ")
    meal = draft("10 g bread, " * count).meal
    assert [item.grams for item in meal.items] == [10] * count


@pytest.mark.slow
@pytest.mark.parametrize("part", ["9", "no, ", "4u ", "(", "a ", "aB", "1/2 ", "at 7 ", "x2 egg "])
def test_a_long_run_of_one_thing_gives_a_draft(draft, table, part):
    assert draft(part * (MAX_LOG_CHARACTERS // len(part))).food_table == table.name


def test_a_log_with_no_words_gives_an_empty_draft(draft):
    made = draft("")
    assert (made.meal, made.doses, made.questions) == (None, (), ())


WORDS = sorted(
    word_set("""
        2 0 1/2 0.5 100 250 g ml carbs per each half of the and with without left ate only BE , . (
        ) : - + x toast rice pizza milk sandwich slice pack serves units sorry or label out usual
        ketones mit ohne de pro 0g 0% between
    """)
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS), max_size=12), st.sampled_from(LANGUAGES))
@pytest.mark.slow
def test_any_words_give_a_draft_whose_range_holds_its_total(draft, words, language):
    made = draft(" ".join(words), language=language)
    food_questions = [question for question in made.questions if question.about == "food"]
    assert len(food_questions) <= 1
    if made.meal and made.meal.carbs_g is not None:
        low_g, high_g = made.meal.carbs_range_g
        assert 0 <= low_g <= made.meal.carbs_g <= high_g
    if made.meal and any(item.carbs_g is None for item in made.meal.items):
        assert food_questions or made.meal.stated_carbs_g is not None
