"""A clinician's round: sorting, tags, namesakes, and what ends a review."""

import pytest

from glycast.domain.time import DAY, HOUR
from tests.api.native.clinic.conftest import listed
from tests.support.traces import MARCH, day_with, share, spaced
from tests.support.uploads import upload


@pytest.mark.slow
def test_the_list_sorts_either_way_with_the_unknown_last(clinician, enrol):
    enrol("Bo", day_with(150) * 14)
    enrol("al", [])
    enrol("Cy", day_with(100) * 14)
    assert list(listed(clinician, sort="name")) == ["al", "Bo", "Cy"]
    assert list(listed(clinician, sort="mean")) == ["Cy", "Bo", "al"]
    assert list(listed(clinician, sort="mean", descending=True)) == ["Bo", "Cy", "al"]


@pytest.mark.slow
def test_namesakes_are_told_apart_and_found_by_birth_date_or_number(clinician, enrol):
    enrol("John Smith", [], birth_date="1980-02-03", record_number="A123")
    enrol("John Smith", [], birth_date="2011-12-13", record_number="B456")
    assert listed(clinician, q="smith 1980")["John Smith"]["record_number"] == "A123"
    assert listed(clinician, q="b456")["John Smith"]["birth_date"] == "2011-12-13"


def test_tags_group_patients_and_are_not_shown_outside_the_team(glycast, clinician, enrol):
    first, second = enrol("first", []), enrol("second", [])
    for patient, tag in ((first, "Pump  start"), (first, "teen"), (second, "pump start")):
        assert clinician.put(f"{patient.path}/tags", params={"tag": tag}).status_code == 204
    assert clinician.get("/v1/patients").json()["tags"] == {"pump start": 2, "teen": 1}
    assert list(listed(clinician, tag=["Pump start", "teen"])) == ["first"]
    outsider = glycast.add_user("clinician")
    share(first, outsider)
    outsider.delete(f"{first.path}/tags?tag=teen")
    assert [listed(reader)["first"]["tags"] for reader in (outsider, first)] == [[], []]
    clinician.delete(f"{first.path}/tags?tag=pump start")
    assert listed(clinician)["first"]["tags"] == ["teen"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("hours_at", "text"),
    [
        ({"at_60": 4}, "Low for 4 h 00 min, down to 60 mg/dL"),
        ({"at_400": 20}, "Very high for 20 h 00 min, up to 400 mg/dL"),
    ],
)
@pytest.mark.parametrize("day", [9, 13], ids=["uploaded late", "today"])
def test_a_second_serious_event_under_the_same_flags_ends_a_review(
    clinician, enrol, hours_at, text, day
):
    bad_day = day_with(**hours_at)
    patient = enrol("one", day_with() * 9 + [None] * 96 + bad_day * 3)
    clinician.put(f"{patient.path}/review")
    before = listed(clinician, reviewed=True)["one"]
    upload(patient, spaced(bad_day[:-8], MARCH + day * DAY + HOUR, 15))
    after = listed(clinician, reviewed=False)["one"]
    assert set(after["flags"]) <= set(before["flags"])
    assert after["serious_events"][-1]["text"] == text


def test_a_low_has_its_date(clinician, enrol):
    enrol("one", day_with() * 11 + day_with(at_60=4) + day_with() * 2)
    [reason] = listed(clinician)["one"]["reasons"]
    assert (reason["flag"], reason["date"]) == ("extended_low", "2026-03-12")
