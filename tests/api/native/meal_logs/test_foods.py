import pytest

from tests.support.in_process import ME
from tests.support.meal_logs import drafted


def test_search_finds_a_food_from_part_of_its_name_or_a_typo(glycast, patient):
    def first(typed):
        found = patient.get("/v1/foods", params={"q": typed, "limit": 1}).json()["foods"]
        return found[0]["name"] if found else None

    assert [first(typed) for typed in ("ban", "bananna", "BANANAS")] == ["Banana"] * 3
    assert (first("peanut b"), first("diet cok")) == ("Peanut butter", "Cola (diet)")
    assert first("zucchini") == "Courgette"
    assert [first(typed) for typed in ("", "%'", "qqqq")] == [None] * 3
    assert glycast.anonymous().get("/v1/foods?q=a").status_code == 401


def test_a_recipe_is_saved_by_the_serving_replaced_by_name_and_deleted(glycast, patient):
    ingredients = [{"food": "Crumpet", "grams": 200}, {"said": "syrup", "carbs_g": 24}]
    recipe = {"name": "Zorbo bake", "servings": 4, "ingredients": ingredients}
    saved = patient.post(f"{ME}/foods", json=recipe).json()
    assert saved["carbs_g"] == (76 + 24) / 4
    assert drafted(glycast, patient, "2 zorbo bakes")["meal"]["carbs_g"] == 50
    assert drafted(glycast, glycast.add_user(), "zorbo bake")["questions"]
    patient.post(f"{ME}/foods", json={"name": "zorbo Bake", "carbs_g": 30})
    assert [food["carbs_g"] for food in patient.get(f"{ME}/foods").json()["foods"]] == [30]
    patient.delete(f"{ME}/foods/{saved['id']}")
    assert patient.get(f"{ME}/foods").json() == {"foods": []}


@pytest.mark.parametrize(
    "food",
    [
        {"name": "bar"},
        {"name": "bar", "carbs_g": 60, "grams": 40},
        {"name": "bar", "carbs_g": 60, "servings": 2},
        {"name": "42", "carbs_g": 20},
        {"name": "bar", "ingredients": [{"food": "Unobtainium", "grams": 10}]},
    ],
)
def test_an_incomplete_or_impossible_food_is_refused(patient, food):
    assert patient.post(f"{ME}/foods", json=food).status_code == 422
