from pathlib import Path

import pytest

from glycast.nlp.foods.loading import load_food_table
from tests.nlp.logs import drafter


@pytest.fixture(scope="session")
def table(food_table):
    """The packaged table, which every installation has."""
    return load_food_table(food_table, Path())


@pytest.fixture(scope="session")
def fndds(shared_data):
    return load_food_table(shared_data / "foods" / "fndds.zip", Path())


@pytest.fixture(scope="session")
def draft(table):
    return drafter(table)


@pytest.fixture(scope="session")
def draft_with_fndds(fndds):
    return drafter(fndds)
