"""The Foods page."""

from playwright.sync_api import expect

from tests.api.web.visitors import ME, press, submit


def test_a_recipe_is_seen_again_and_changed_and_a_like_name_is_refused(visit, wearer):
    ingredients = [{"food": "Sugar", "grams": 100}, {"said": "flour", "carbs_g": 60}]
    wearer.post(
        f"{ME}/foods", json={"name": "Mum's buns", "servings": 4, "ingredients": ingredients}
    )
    page = visit(wearer, wearer.page("foods"))
    expect(page.get_by_text("Sugar, flour")).to_be_visible()
    press(page, "Change Mum's buns")
    expect(page.get_by_role("dialog")).to_contain_text("160 g carbs in all")
    submit(
        page, "Save", {"Servings that it makes": "8", "Weight of all of it once cooked, g": "400"}
    )
    [food] = wearer.stored("foods")
    assert (round(food["carbs_g"]), food["grams"], len(food["ingredients"])) == (20, 50, 2)

    page.get_by_label("Food", exact=True).fill("chia")
    expect(page.locator(".results").get_by_role("button").first).to_contain_text("Chia")
    page.locator(".results").get_by_role("button").first.click()
    page.get_by_label("Name").fill("mums buns")
    press(page.get_by_role("dialog"), "Save")
    expect(page.get_by_role("dialog")).to_contain_text("You already have “Mum's buns”")
