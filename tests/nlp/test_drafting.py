import subprocess
import sys

import pytest

from glycast.domain.draft import MAX_LOG_CHARACTERS


def loaded_by(module, *libraries):
    script = f"import sys, {module}; print(*(name for name in {libraries} if name in sys.modules))"
    return subprocess.check_output([sys.executable, "-c", script], text=True).split()


def test_drafting_loads_spacy_without_torch():
    assert loaded_by("glycast.nlp.drafting", "spacy", "torch", "pandas") == ["spacy"]


def test_the_food_table_loads_no_heavy_library():
    assert loaded_by("glycast.nlp.foods.loading", "spacy", "torch", "pandas") == []


def test_a_log_of_the_greatest_length_loses_no_food(draft):
    count = MAX_LOG_CHARACTERS // len("10 g bread, ")
    meal = draft("10 g bread, " * count).meal
    assert [item.grams for item in meal.items] == [10] * count


@pytest.mark.parametrize("part", ["9", "no, ", "4u ", "(", "a ", "aB", "1/2 ", "at 7 ", "x2 egg "])
def test_a_long_run_of_one_thing_gives_a_draft(draft, part):
    assert draft(part * (MAX_LOG_CHARACTERS // len(part))).food_table == "pyfooda"
