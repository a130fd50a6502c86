"""From a spoken or typed meal, through its draft, to the timeline."""

import re

from playwright.sync_api import expect

from tests.api.web.visitors import ME, go, press, submit
from tests.nlp.speech.voices import speak

# The first log waits for the food table, or for Whisper, which may have to be downloaded.
FIRST_DRAFT_MS = 300_000


def draft(visit, wearer, text):
    page = visit(wearer, wearer.page("log"))
    page.get_by_label("Or type it").fill(text)
    press(page, "Make a draft")
    expect(page.get_by_role("button", name="Confirm")).to_be_visible(timeout=FIRST_DRAFT_MS)
    return page


def opened(page, name):
    """The line of the draft for a food or a dose, open for correction."""
    row = page.locator(f"details[aria-label*='{name}']")
    if row.get_attribute("open") is None:
        row.locator("summary").click()
    return row


def confirm(page):
    press(page, "Confirm")
    expect(page.locator(".page-now")).to_be_visible()


def test_a_spoken_meal_and_dose_reach_the_timeline_once_confirmed(visit, wearer, microphone):
    microphone.write_bytes(speak("I ate forty five grams of carbs and took four units."))
    page = visit(wearer, wearer.page("log"), permissions=["microphone"])

    press(page, "Speak")
    expect(page.locator(".timer")).to_have_text(re.compile("0:0[6-9]|0:[1-5]"))
    press(page, "Stop and send")

    expect(page.get_by_label("Total carbs, g")).to_have_value("45", timeout=FIRST_DRAFT_MS)
    expect(page.get_by_label("Units taken")).to_have_value("4")
    assert wearer.stored("meals") == wearer.stored("doses") == []
    confirm(page)
    assert [meal["carbs_g"] for meal in wearer.stored("meals")] == [45]
    assert [dose["units"] for dose in wearer.stored("doses")] == [4]


def test_a_recording_outlasts_a_lost_connection(visit, wearer, microphone):
    microphone.write_bytes(speak("An apple."))
    page = visit(wearer, wearer.page("log"), permissions=["microphone"])
    press(page, "Speak")
    expect(page.locator(".timer")).to_have_text(re.compile("0:0[2-9]|0:[1-5]"))
    page.context.set_offline(True)
    press(page, "Stop and send")
    expect(page.locator("#toast")).not_to_be_empty()
    assert wearer.stored("logs") == []

    with page.expect_response(lambda answer: answer.url.endswith("/logs") and answer.status == 202):
        page.context.set_offline(False)

    assert len(wearer.stored("logs")) == 1


def test_a_blocked_microphone_is_explained(visit, wearer):
    page = visit(wearer, wearer.page("log"), permissions=[])
    press(page, "Speak")
    expect(page.get_by_role("status").filter(has_text="microphone")).to_contain_text("type instead")
    expect(page.get_by_label("Voice memo")).to_be_visible()


def test_a_draft_fits_one_phone_screen_with_its_total_and_confirm(visit, wearer):
    text = "120 g of pasta with pesto, garlic bread and a glass of orange juice, took 6 units"
    page = draft(visit, wearer, text)
    page.set_viewport_size({"width": 375, "height": 667})
    foot = page.locator(".submit").bounding_box()
    last_row = page.locator("details[aria-label*='orange juice']").bounding_box()
    links = page.locator(".shell > header nav").bounding_box()
    assert last_row["y"] + last_row["height"] <= foot["y"]
    assert foot["y"] + foot["height"] <= links["y"]


def test_a_choice_answers_the_question_and_sets_the_total(visit, wearer):
    page = draft(visit, wearer, "100 g of pasta")
    press(page, "Confirm")
    expect(page.locator("input:invalid").first).to_be_focused()
    page.get_by_role("radio").last.check()
    shown = float(page.get_by_label("Total carbs, g").input_value())
    confirm(page)
    assert [meal["carbs_g"] for meal in wearer.stored("meals")] == [shown]
    assert shown > 65


def test_another_food_keeps_the_weight_that_was_said(visit, wearer):
    page = draft(visit, wearer, "200 g of white rice")
    opened(page, "rice").locator(".alternatives button").first.click()
    expect(page.get_by_label("Weight, g")).to_have_value("200")
    shown = float(page.get_by_label("Total carbs, g").input_value())
    confirm(page)
    assert [meal["carbs_g"] for meal in wearer.stored("meals")] == [shown]


def test_a_new_weight_leaves_a_stated_total_alone(visit, wearer):
    page = draft(visit, wearer, "pizza and salad, 80 g carbs")
    opened(page, "pizza").get_by_label("Weight, g").fill("100")
    expect(page.get_by_label("Total carbs, g")).to_have_value("80")
    confirm(page)
    assert [meal["carbs_g"] for meal in wearer.stored("meals")] == [80]


def test_ketones_are_shown_and_saved(visit, wearer):
    page = draft(visit, wearer, "ketones 0.6")
    expect(page.locator("details[aria-label='Ketones']")).to_contain_text("0.6 mmol/L")
    confirm(page)
    assert [(event["kind"], event["value"]) for event in wearer.stored("events")] == [
        ("ketones", 0.6)
    ]


def test_saving_a_number_keeps_the_meal_that_is_being_typed(visit, wearer):
    page = visit(wearer, wearer.page("log"))
    page.get_by_label("Or type it").fill("two slices of toa")
    press(page, "Insulin")
    submit(page, "Save", {"Units taken": "3"})
    expect(page.get_by_role("button", name="Edit 3 units")).to_be_visible()
    expect(page.get_by_label("Or type it")).to_have_value("two slices of toa")


def test_an_assumed_amount_is_marked_and_its_carbs_follow_a_new_weight(visit, wearer):
    wearer.post(f"{ME}/foods", json={"name": "flapjack", "grams": 50, "carbs_g": 30})
    page = draft(visit, wearer, "some rice and one flapjack, and 4 units")
    rice, flapjack = (opened(page, name) for name in ("rice", "flapjack"))
    expect(rice.locator("summary")).to_contain_text("assumed")

    rice.get_by_label("Carbs, g").fill("20")
    flapjack.get_by_label("Weight, g").fill("75")
    opened(page, "Dose").get_by_label("Units taken").fill("4")
    page.keyboard.type("\n,5")

    expect(page.get_by_label("Total carbs, g")).to_have_value("65")
    confirm(page)
    assert [meal["carbs_g"] for meal in wearer.stored("meals")] == [65]
    assert [dose["units"] for dose in wearer.stored("doses")] == [4.5]


def test_a_draft_cannot_be_confirmed_past_its_questions(visit, wearer):
    page = draft(visit, wearer, "I had a zorblat and took 4 or 14 units")
    expect(page.locator(".question")).to_have_count(2)
    answers = [
        lambda: page.get_by_label("As checked below").check(),
        lambda: opened(page, "zorblat").get_by_label("Carbs, g").fill("12"),
        lambda: page.get_by_label("Units taken").fill("4"),
    ]
    for answer in answers:
        press(page, "Confirm")
        expect(page.locator("input:invalid").first).to_be_focused()
        assert wearer.stored("doses") == []
        answer()

    confirm(page)
    assert [meal["carbs_g"] for meal in wearer.stored("meals")] == [12]
    assert [dose["units"] for dose in wearer.stored("doses")] == [4]


def test_the_total_that_is_shown_is_the_one_saved_after_foods_are_swapped(visit, wearer):
    page = draft(visit, wearer, "a banana and an apple")
    total = page.get_by_label("Total carbs, g")
    press(opened(page, "apple"), "Remove an apple")
    press(page, "Add a food")
    page.get_by_role("searchbox").fill("white rice")
    page.locator(".results button").first.click()
    page.get_by_label("Weight, g").last.fill("120")
    shown = float(total.input_value())

    confirm(page)

    [meal] = wearer.stored("meals")
    assert meal["carbs_g"] == shown
    assert "apple" not in meal["description"] and "rice" in meal["description"].lower()


def test_typing_the_first_total_back_outranks_changed_foods(visit, wearer):
    page = draft(visit, wearer, "a banana and an apple")
    total = page.get_by_label("Total carbs, g")
    first = total.input_value()
    press(opened(page, "apple"), "Remove an apple")
    total.fill(first)
    confirm(page)
    assert [meal["carbs_g"] for meal in wearer.stored("meals")] == [float(first)]


def test_a_draft_that_was_left_waits_and_can_be_discarded(visit, wearer):
    page = draft(visit, wearer, "a banana")
    go(page, wearer.page("log"))
    page.get_by_role("link", name="Open").click()
    press(page, "Discard")
    expect(page.get_by_label("Or type it")).to_be_visible()
    assert wearer.stored("logs") == []


def test_a_dose_is_timed_on_the_patients_clock_corrected_and_deleted(visit, add_person):
    wearer = add_person(timezone="America/New_York")
    page = visit(wearer, wearer.page("log"), timezone_id="Asia/Tokyo")
    press(page, "Insulin")
    submit(page, "Save", {"Units taken": "6", "Time": "2025-07-01T22:30"})
    assert [dose["time"] for dose in wearer.stored("doses")] == ["2025-07-02T02:30:00Z"]

    go(page, wearer.page("history?date=2025-07-01"))
    page.get_by_role("button", name="Edit 6 units").click()
    submit(page, "Save", {"Units taken": "7"})
    assert [dose["units"] for dose in wearer.stored("doses")] == [7]
    page.get_by_role("button", name="Edit 7 units").click()
    press(page, "Delete…")
    submit(page, "Delete")
    assert wearer.stored("doses") == []


def test_a_refused_number_is_explained_by_its_label(visit, wearer):
    page = visit(wearer, wearer.page("log"))
    press(page, "Meter reading")
    page.get_by_label("Glucose, mg/dL").fill("5.5")
    press(page, "Save")
    refusal = page.get_by_role("dialog").get_by_role("alert")
    expect(refusal).to_contain_text(re.compile("Glucose, mg/dL: .*other unit"))


def test_an_entry_whose_answer_was_lost_is_saved_once(visit, wearer):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page = visit(wearer, wearer.page("log"))
    page.route("**/doses", lose_the_answer, times=1)
    press(page, "Insulin")
    page.get_by_label("Units taken").fill("6")
    press(page, "Save")
    expect(page.get_by_text("Not sent yet")).to_be_visible()
    with page.expect_response(
        lambda answer: answer.request.method == "POST" and "/doses" in answer.url
    ):
        page.reload()
    assert [dose["units"] for dose in wearer.stored("doses")] == [6]


def test_a_recipe_is_saved_by_the_serving(visit, wearer):
    wearer.post(f"{ME}/foods", json={"name": "dough", "grams": 100, "carbs_g": 50})
    page = visit(wearer, wearer.page("foods"))
    press(page, "Add a recipe")
    press(page.get_by_role("dialog"), "Add a food")
    page.locator(".results").get_by_role("button", name="dough").click()
    submit(page, "Save", {"Name": "buns", "Servings that it makes": "4", "Weight, g": "240"})
    assert {food["name"]: food["carbs_g"] for food in wearer.stored("foods")}["buns"] == 30
