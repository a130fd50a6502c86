"""Open Food Facts' real answers, through its SDK and a mock on loopback."""

import pytest

from glycast.formats.packets import open_food_facts, portions
from tests.support.open_food_facts_mock import open_food_facts_mock, recorded_products


@pytest.fixture(scope="module")
def products(shared_data):
    return recorded_products(shared_data / "packaged" / "open-food-facts")


@pytest.mark.slow
def test_the_sdk_fetches_a_recorded_product_and_misses_an_unknown_one(products):
    with open_food_facts_mock(products) as mock:
        found = open_food_facts.fetch(mock.url, "0737628064502")
        assert open_food_facts.fetch(mock.url, "2000000000015") is None
    listed = products["0737628064502"]["nutriments"]["carbohydrates_100g"]
    assert open_food_facts.packet_of(found).per_100.carbs_g == pytest.approx(
        float(listed), abs=0.01
    )


@pytest.mark.slow
def test_every_recorded_product_gives_possible_carbs_or_a_question(products):
    packets = list(filter(None, map(open_food_facts.packet_of, products.values())))
    assert sum(packet.adds_up for packet in packets) > 0.7 * len(packets) > 500
    for packet in packets:
        item, questions = portions.item_of(packet, "it", None)
        assert questions or item.carbs_g <= item.grams
