import logging

import pytest

from tests.nlp.foods.releases import write_release
from tests.support.in_process import ME
from tests.support.meal_logs import drafted

FOODS = f"{ME}/foods"


def found(patient, typed, **params):
    return patient.get("/v1/foods", params={"q": typed, "limit": 1, **params}).json()["foods"]


def names(patient):
    return [food["name"] for food in patient.get(FOODS).json()["foods"]]


@pytest.mark.slow
def test_search_finds_a_food_from_part_of_its_name_or_a_typo(glycast, patient):
    def first(typed):
        return next((food["name"] for food in found(patient, typed)), None)

    assert [first(typed) for typed in ("ban", "bananna", "BANANAS")] == ["Banana"] * 3
    assert (first("peanut bu"), first("diet cok")) == ("Peanut butter", "Cola (diet)")
    assert first("zucchini") == "Courgette"
    assert [first(typed) for typed in ("", "%'", "qqqq")] == [None] * 3
    assert glycast.anonymous().get("/v1/foods?q=a").status_code == 401


def test_search_follows_the_country_and_language(patient):
    patient.patch(ME, json={"country": "DE", "language": "de"})
    [seeds] = found(patient, "Chiasamen")
    assert (seeds["everyday_name"], seeds["per_100_g"]["carbs_g"]) == ("Chiasamen", 7.7)
    [seeds] = found(patient, "chia seeds", country="us", language="en")
    assert (seeds["per_100_g"]["carbs_g"], seeds["source"]) == (42.1, "book")
    assert {"name": "1 tablespoon", "grams": 12} in seeds["portions"]
    assert patient.get("/v1/foods?q=a&country=Narnia").status_code == 422


def test_a_recipe_is_saved_by_the_serving_replaced_by_name_and_deleted(glycast, patient):
    ingredients = [{"said": "flour", "carbs_g": 76}, {"said": "syrup", "carbs_g": 24}]
    recipe = {"name": "Zorbo bake", "servings": 4, "ingredients": ingredients}
    saved = patient.post(FOODS, json=recipe).json()
    assert (saved["carbs_g"], saved["grams"]) == (25, None)
    assert drafted(glycast, patient, "2 zorbo bakes")["meal"]["carbs_g"] == 50
    assert drafted(glycast, glycast.add_user(), "zorbo bake")["questions"]
    patient.post(FOODS, json={"name": "zorbo Bake", "carbs_g": 30})
    [food] = patient.get(FOODS).json()["foods"]
    assert (food["carbs_g"], food["ingredients"]) == (30, None)
    patient.delete(f"{FOODS}/{saved['id']}")
    assert names(patient) == []


def test_a_recipe_can_be_read_changed_and_logged_by_weight(glycast, patient):
    ingredients = [{"food": "Sugar", "grams": 100}, {"food": "Water", "grams": 700}]
    patient.post(FOODS, json={"name": "Zorbo", "servings": 4, "ingredients": ingredients})
    [saved] = patient.get(FOODS).json()["foods"]
    assert [(item["food"], item["grams"]) for item in saved["ingredients"]] == [
        ("Sugar", 100),
        ("Water", 700),
    ]
    assert (saved["servings"], saved["grams"], saved["cooked_g"]) == (4, 200, None)
    boiled_down = {"name": "Zorbo syrup", "servings": 2, "cooked_g": 200}
    for _ in range(2):
        answer = patient.put(
            f"{FOODS}/{saved['id']}", json=boiled_down | {"ingredients": saved["ingredients"]}
        )
        assert (answer.json()["grams"], names(patient)) == (100, ["Zorbo syrup"])
    meal = drafted(glycast, patient, "40 g of zorbo syrup")["meal"]
    assert meal["carbs_g"] == pytest.approx(20, abs=0.2)


@pytest.mark.parametrize(("water_g", "grams"), [(0, 243), (100, 243), (400, 500)])
def test_a_recipes_dry_pasta_is_weighed_as_it_is_once_cooked(patient, water_g, grams):
    ingredients = [{"food": "Pasta (dry)", "grams": 100}, {"food": "Water", "grams": water_g}]
    saved = patient.post(FOODS, json={"name": "Zorbo", "ingredients": ingredients}).json()
    assert saved["grams"] == pytest.approx(grams, abs=1)


def test_a_name_that_a_log_could_not_tell_from_another_is_refused(patient):
    soup = {"name": "Mum's lentil soup", "carbs_g": 30}
    assert patient.post(f"{FOODS}?replace=false", json=soup).status_code == 201
    assert patient.post(f"{FOODS}?replace=false", json=soup).status_code == 201
    assert patient.post(f"{FOODS}?replace=false", json=soup | {"carbs_g": 5}).status_code == 409
    alike = {"name": "mums lentil soup", "carbs_g": 50}
    refusal = patient.post(FOODS, json=alike)
    assert (refusal.status_code, "Mum's lentil soup" in refusal.json()["detail"]) == (409, True)
    other = patient.post(FOODS, json={"name": "Stew", "carbs_g": 20}).json()
    assert patient.put(f"{FOODS}/{other['id']}", json=alike).status_code == 409
    assert [food["carbs_g"] for food in patient.get(FOODS).json()["foods"]] == [30, 20]


@pytest.mark.slow
def test_a_deleted_food_is_not_brought_back_by_a_late_change(patient):
    food = patient.post(FOODS, json={"name": "Zorbo", "carbs_g": 20}).json()
    patient.delete(f"{FOODS}/{food['id']}")
    late = patient.put(f"{FOODS}/{food['id']}", json={"name": "Zorbo", "carbs_g": 25})
    assert (late.status_code, names(patient)) == (404, [])


@pytest.mark.parametrize(
    "food",
    [
        {"name": "bar"},
        {"name": "bar", "carbs_g": 60, "grams": 40},
        {"name": "bar", "carbs_g": 60, "servings": 2},
        {"name": "bar", "carbs_g": 60, "cooked_g": 200},
        {"name": "42", "carbs_g": 20},
        {"name": "bar", "ingredients": [{"food": "Unobtainium", "grams": 10}]},
    ],
)
def test_an_incomplete_or_impossible_food_is_refused(patient, food):
    assert patient.post(FOODS, json=food).status_code == 422


class TestWithACorruptTable:
    @pytest.fixture
    def food_table(self, tmp_path):
        (tmp_path / "fndds.zip").write_bytes(b"cut short")
        return tmp_path / "fndds.zip"

    def test_the_book_serves_until_it_is_mended(self, glycast, patient, food_table, caplog):
        with caplog.at_level(logging.ERROR):
            log = drafted(glycast, patient, "4 units of novorapid")
        assert ([dose["units"] for dose in log["doses"]], log["questions"]) == ([4], [])
        assert "GLYCAST_FOOD_TABLE" in caplog.text
        answer = patient.get("/v1/foods?q=banana")
        assert (answer.status_code, answer.json()["food_table"]) == (200, "book")
        write_release(food_table)
        assert patient.get("/v1/foods?q=banana").json()["food_table"] == "fndds"
