import pytest

from glycast.api.native.clinic.triage import TriagedPatient, WeekFigures
from glycast.domain.time import DAY, HOUR
from glycast.services.clinic import triage_cache
from glycast.storage.clinic import triage_cache as stored_weeks
from tests.api.native.clinic.conftest import NOW, listed
from tests.support.in_process import ME
from tests.support.traces import MARCH, day_with, share, spaced
from tests.support.uploads import upload


@pytest.mark.slow
def test_patients_come_most_urgent_first_with_their_reasons(glycast, clinician, enrol):
    enrol("steady")
    enrol("half worn", ([120] * 48 + [None] * 48) * 14)
    enrol("stopped", day_with() * 11)
    enrol("always high", day_with(at_200=12) * 14)
    enrol("falling", day_with() * 7 + day_with(at_200=4) * 7)
    enrol("low", day_with(at_60=1.5) * 14)
    enrol("one long low", day_with() * 13 + day_with(at_60=3))
    enrol("very low", day_with(at_45=0.25) * 14)
    enrol("worst", day_with(at_45=0.75) * 14)
    glycast.add_user().patch(ME, json={"name": "not shared"})
    rows = listed(clinician)
    assert [(name, row["urgency"], row["flags"]) for name, row in rows.items()] == [
        ("worst", "urgent", ["very_low"]),
        ("very low", "urgent", ["very_low"]),
        ("one long low", "urgent", ["extended_low"]),
        ("low", "urgent", ["low"]),
        ("falling", "attention", ["falling_time_in_range"]),
        ("always high", "attention", ["low_time_in_range", "high"]),
        ("stopped", "data", ["no_recent_data", "low_wear"]),
        ("half worn", "data", ["low_wear"]),
        ("steady", "none", []),
    ]
    assert rows["falling"]["in_target_change"] == -16.67
    [reason] = listed(clinician, unit="mmol/L")["very low"]["reasons"]
    assert reason["text"] == "1.0% of time <3.0 mmol/L (goal <1%)"
    triage_cache.refresh(glycast.db)
    assert listed(clinician) == rows
    assert rows["low"].keys() == {f.alias or n for n, f in TriagedPatient.model_fields.items()}
    assert rows["low"]["week"].keys() == WeekFigures.model_fields.keys()


def test_flags_follow_the_patients_own_goals(clinician, enrol):
    for group in ("standard", "older", "pregnancy"):
        enrol(group, day_with(at_65=0.5) * 13 + day_with(at_65=3), targets=group)
    flags = {name: row["flags"] for name, row in listed(clinician).items()}
    assert flags == {
        "standard": ["extended_low"],
        "older": ["extended_low", "low"],
        "pregnancy": [],
    }


def test_a_barely_measured_week_shows_its_lows_but_is_not_compared(clinician, enrol):
    enrol("one", day_with() * 7 + [None] * 96 * 6 + day_with(at_45=1, at_200=5))
    row = listed(clinician)["one"]
    assert (row["flags"], row["in_target_change"]) == (["very_low", "low", "low_wear"], None)


def test_the_weeks_figures_are_the_reports(glycast, clinician, enrol):
    patient = enrol("one", [60 + i * 7 % 230 for i in range(14 * 96)], timezone="Asia/Kolkata")
    triage_cache.refresh(glycast.db)
    row = listed(clinician)["one"]
    report = patient.get(f"{ME}/report", params={"from": row["from"], "to": row["to"]}).json()
    same = report.keys() & row["week"].keys() - {"text"}
    assert (len(same), row["from"]) == (10, "2026-03-08T18:30:00Z")
    assert {name: row["week"][name] for name in same} == {name: report[name] for name in same}


def test_stored_figures_never_outlive_a_change(glycast, clinician, enrol, set_clock):
    patient = enrol("one", [None] * 7 * 96 + [100])

    def mean_after(change):
        glycast.tick()
        with glycast.db.read() as connection:
            assert stored_weeks.patients_without(connection, NOW, NOW, 1) == []
        change()
        return listed(clinician)["one"]["week"]["mean"]

    second = f"{ME}/readings/{MARCH + 7 * DAY + 900}"
    assert mean_after(lambda: upload(patient, [(MARCH + 7 * DAY + 900, 200)])) == 150
    assert mean_after(lambda: patient.patch(second, json={"value": 300, "unit": "mg/dL"})) == 200
    assert mean_after(lambda: patient.delete(second)) == 100
    assert mean_after(lambda: patient.patch(ME, json={"timezone": "Asia/Tokyo"})) is None
    assert mean_after(lambda: patient.patch(ME, json={"timezone": "UTC"})) == 100
    assert mean_after(lambda: set_clock(NOW + 60)) is None


def test_midnight_finds_the_new_days_figures_stored(
    glycast, clinician, enrol, set_clock, monkeypatch
):
    enrol("one", day_with() * 7 + day_with(at_45=2) + day_with() * 6)

    def around_midnight():
        for moment in (NOW + 59, NOW + 60):
            set_clock(moment)
            yield listed(clinician)["one"]

    worked_out = list(around_midnight())
    assert [row["flags"] for row in worked_out] == [["very_low"], []]
    for moment in (NOW - 2 * HOUR, NOW - 600):
        set_clock(moment)
        triage_cache.refresh(glycast.db)
    monkeypatch.delattr(triage_cache, "_from_readings")
    assert list(around_midnight()) == worked_out


def test_an_upload_during_a_refresh_is_not_overwritten(glycast, clinician, enrol, monkeypatch):
    patient, work_out = enrol("one", [None] * 7 * 96 + [100]), triage_cache._to_store

    def then_upload(*arguments):
        figures = work_out(*arguments)
        upload(patient, [(MARCH + 7 * DAY + 900, 200)])
        return figures

    monkeypatch.setattr(triage_cache, "_to_store", then_upload)
    triage_cache.refresh(glycast.db)
    assert listed(clinician)["one"]["week"]["mean"] == 150


def test_wear_falls_as_time_passes_without_readings(glycast, clinician, enrol, set_clock):
    set_clock(MARCH + 13 * DAY)
    enrol("one", day_with() * 13)
    triage_cache.refresh(glycast.db)
    set_clock(MARCH + 13 * DAY + 16 * HOUR)
    assert listed(clinician)["one"]["week"]["wear"] == 90


@pytest.mark.slow
def test_the_list_is_filtered_and_paged(clinician, enrol):
    enrol("Ada Low", day_with(at_60=2) * 14)
    new = enrol("Ben New", [])
    enrol("Cy Steady")
    clinician.put(f"{new.path}/review")
    assert list(listed(clinician, flag=["low", "high"])) == ["Ada Low"]
    assert list(listed(clinician, flagged=True, reviewed=False)) == ["Ada Low"]
    assert list(listed(clinician, flagged=False)) == list(listed(clinician, q="steady CY")) != []
    first = clinician.get("/v1/patients?limit=2").json()
    assert (first["total"], first["counts"]["low"], len(first["patients"])) == (3, 1, 2)
    assert list(listed(clinician, cursor=first["next"])) == ["Cy Steady"]


def test_a_review_lapses_at_a_new_flag_a_new_severe_low_or_after_a_week(
    clinician, enrol, set_clock
):
    patient = enrol("one", [None] * 12 * 96 + day_with(at_45=1))

    def stands_after(change):
        assert clinician.put(f"{patient.path}/review").json()["by"] == clinician.user.email
        change()
        return listed(clinician)["one"]["reviewed"] is not None

    today = MARCH + 13 * DAY
    assert stands_after(lambda: upload(patient, spaced([120], today, 15)))
    assert not stands_after(lambda: upload(patient, spaced([45, 45], today + HOUR, 15)))
    assert not stands_after(lambda: upload(patient, spaced([300] * 8, today + 3 * HOUR, 15)))
    assert not stands_after(lambda: clinician.delete(f"{patient.path}/review"))
    set_clock(NOW + 30 * DAY)
    assert stands_after(lambda: set_clock(NOW + 36 * DAY))
    assert not stands_after(lambda: set_clock(NOW + 43 * DAY))


@pytest.mark.slow
def test_notes_and_reviews_are_shared_with_teammates_only(glycast, clinician, enrol):
    patient = enrol("one", [])
    teammate, outsider = glycast.add_user("clinician"), glycast.add_user("clinician")
    team = clinician.post("/v1/teams", json={"name": "Clinic"}).json()["id"]
    clinician.post(f"/v1/teams/{team}/members", json={"email": teammate.user.email})
    teammate.put(f"/v1/teams/{team}/membership")
    notes = f"{patient.path}/notes"
    assert teammate.get(notes).status_code == 404
    share(patient, teammate), share(patient, outsider)
    note = clinician.post(notes, json={"text": "Called."}).json()
    clinician.put(f"{patient.path}/review")
    assert teammate.get(notes).json()["notes"] == [note | {"own": False}]
    assert outsider.get(notes).json()["notes"] == []
    rows = [listed(reader)["one"] for reader in (teammate, outsider, patient)]
    assert [(row["notes"], bool(row["reviewed"])) for row in rows] == [
        (1, True),
        (0, False),
        (0, False),
    ]
    assert teammate.delete(f"{notes}/{note['id']}").status_code == 403
    assert patient.post(notes, json={"text": "Mine"}).status_code == 403


def test_notes_are_stored_once_and_listed_newest_first(clinician, enrol):
    notes = f"{enrol('one', []).path}/notes"
    for text in ("first", "second", "second", "third"):
        note = clinician.post(notes, json={"text": text}, headers={"Idempotency-Key": text}).json()
    assert clinician.post(notes, json={"text": " "}).status_code == 422
    page = clinician.get(notes, params={"limit": 2}).json()
    rest = clinician.get(notes, params={"cursor": page["next"]}).json()
    assert [one["text"] for one in page["notes"] + rest["notes"]] == ["third", "second", "first"]
    assert {clinician.delete(f"{notes}/{note['id']}").status_code for _ in range(2)} == {204}
    assert listed(clinician)["one"]["notes"] == 2
