import json

from playwright.sync_api import expect

from glycast.domain.time import DAY, HOUR, format_time, now, utc_midnight
from tests.api.web.visitors import DESKTOP, ME, go, press
from tests.support.movements import START, active_days, still, wobble


def live_ten_active_days(person):
    epochs, glucose = active_days(10, fall_mg_dl=15, epoch_seconds=300)
    later = utc_midnight(now()) - 11 * DAY - START
    person.wear_sensor(glucose.mg_dl.tolist(), (now() - later - int(glucose.times[-1])) // 60)
    steps = [
        {"time": format_time(time + later - 300), "seconds": 300, "steps": amount}
        for time, amount in zip(epochs.spans.starts.tolist(), epochs.amounts, strict=True)
    ]
    person.post(f"{ME}/activity", json={"epochs": steps})


def test_the_effect_is_shown_to_the_patient_and_in_their_clinicians_cohort(visit, add_person):
    wearer, clinician = add_person(name="Wearer"), add_person("clinician")
    live_ten_active_days(wearer)
    wearer.share_with(clinician)
    top = wearer.get(f"{ME}/activity-effect").json()["effect"]["quartiles"][3]
    page = visit(wearer, wearer.page("activity"))
    expect(
        page.get_by_text(f"glucose ended {-top['extra_change']:.0f} mg/dL lower")
    ).to_be_visible()
    expect(page.locator("circle.personal")).to_have_count(3)
    page = visit(clinician, "#/cohort", DESKTOP)
    expect(page.get_by_role("link", name="Wearer")).to_be_visible()


def test_a_recording_is_added_and_taught(visit, wearer, tmp_path):
    start = format_time(now() - HOUR)
    (path := tmp_path / "motion.json").write_text(
        json.dumps({"start": start, "hz": 20, "samples": wobble(60).tolist()})
    )
    earlier = {"start": format_time(now() - 3 * HOUR), "hz": 20, "samples": still(1800).tolist()}
    wearer.post(f"{ME}/motion", json=earlier)
    page = visit(wearer, wearer.page("teach"), DESKTOP)
    page.get_by_label("What you were doing").select_option("itching")
    page.get_by_label("Recording", exact=True).set_input_files(path)
    press(page, "Add")
    press(page, "Train now")
    expect(page.get_by_text("Your own recogniser, version 1")).to_be_visible(timeout=180_000)
    go(page, wearer.page("activity"))
    expect(page.locator(".stat", has_text="Standing")).to_be_visible()
    go(page, wearer.page("history"))
    expect(page.locator("rect.doing-standing")).to_be_visible()


def test_an_estimate_goes_when_an_answer_changes(visit, wearer):
    page = visit(wearer, wearer.page("risk"))
    for label, value in {"Age": "62", "Height, cm": "180", "Weight, kg": "116,64"}.items():
        page.get_by_label(label, exact=True).fill(value)
    for name, value in {"sex": "male", "hypertension": "yes", "family_history": "no"}.items():
        page.locator(f"[name={name}]").select_option(value)
    press(page, "Estimate")
    answers = {"age": 62, "sex": "male", "bmi": 36, "hypertension": True, "family_history": False}
    chance = wearer.post(f"{ME}/risk", json=answers).json()["probability"]
    expect(page.get_by_text(f"{chance:.1%}", exact=True)).to_be_visible()
    expect(page.get_by_text("Only a blood test")).to_be_visible()
    page.get_by_label("Age", exact=True).fill("40")
    expect(page.get_by_text("Your estimate")).to_be_hidden()
    page.get_by_label("Height, cm").fill("1.8")
    press(page, "Estimate")
    expect(page.get_by_text("Height, cm: does not go with that weight")).to_be_visible()
