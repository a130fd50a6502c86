"""The Model page: what decided a training, and the insulin settings."""

from playwright.sync_api import expect

from glycast.domain.time import now
from tests.api.web.visitors import ME, press
from tests.support.uploads import simulated_days, upload


def test_training_shows_the_errors_that_decided_it_by_version(visit, wearer):
    upload(wearer, simulated_days(14, end=now() - 3600))
    page = visit(wearer, wearer.page("model"))

    press(page, "Train now")

    errors = page.get_by_role("group", name="The errors that decided it")
    expect(errors).to_contain_text("Personal 1General", timeout=120_000)
    [job] = wearer.stored("trainings")
    shown = errors.get_by_role("row", name="Error at 30 min").locator(".number").all_inner_texts()
    for text, model in zip(shown, ("candidate", "in_service"), strict=True):
        assert abs(float(text.split()[0]) - job["result"][model]["rmse_30"]) <= 0.5


def test_a_sensitivity_is_saved_and_said_to_be_the_patients_own(visit, wearer):
    page = visit(wearer, wearer.page("model"))
    page.get_by_label("Sensitivity, mg/dL a unit").fill("45")
    press(page, "Save")
    expect(page.locator("main")).to_contain_text("Sensitivity45 mg/dL a unitas set here")
    assert wearer.get(f"{ME}/insulin-settings").json()["carb_ratio"] is None
