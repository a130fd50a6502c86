"""One set of targets feeds every figure, and only the patient changes it."""

import pytest

from tests.api.native.reports.test_report_files import rows_of, text_of
from tests.support.fhir_answers import resources_in, valid
from tests.support.in_process import ME
from tests.support.traces import MARCH, day_with, share, spaced, span
from tests.support.uploads import upload

DAY_SECONDS = 86_400
OWN = {"group": "own", "own": {"unit": "mg/dL", "low": 80, "high": 160, "goals": {"in_range": 60}}}
# Of each day, 1.5 hours at 60 mg/dL, 3 at 65, 1.5 at 75, 3 at 150 and 3 at 170.
A_DAY = day_with(at_60=1.5, at_65=3, at_75=1.5, at_150=3, at_170=3)


@pytest.fixture
def clinician(glycast, patient):
    clinician = glycast.add_user("clinician")
    clinician.path = share(patient, clinician)
    return clinician


@pytest.mark.slow
@pytest.mark.parametrize(
    ("choice", "low", "in_range"),
    [({"group": None}, 18.75, 81.25), ({"group": "pregnancy"}, 6.25, 68.75), (OWN, 25, 62.5)],
)
def test_every_page_and_file_gives_the_same_figures(
    glycast, patient, clinician, set_clock, choice, low, in_range
):
    set_clock(MARCH + 14 * DAY_SECONDS - 1)
    upload(patient, spaced(A_DAY * 14, minutes=15))
    # Figures that triage stored under the old targets must not outlive them.
    glycast.tick()
    assert patient.put(f"{ME}/targets", json=choice).status_code == 200
    report = patient.get(f"{ME}/report").json()
    [row] = clinician.get("/v1/patients").json()["patients"]
    [ranges] = resources_in(valid(patient.get("/fhir/Observation?code=106793-3")))
    _, fhir_low, fhir_in_range, *_ = (c["valueQuantity"]["value"] for c in ranges["component"])
    sources = [
        report,
        {band["name"]: band["percent"] for band in report["targets"]["bands"]},
        row["week"],
        *patient.get(f"{ME}/report/days").json()["days"],
        *rows_of(patient, f"{ME}/report.csv"),
        *rows_of(clinician, "/v1/patients.csv"),
        {"low": fhir_low, "in_range": fhir_in_range},
    ]
    assert {(float(one["low"]), float(one["in_range"])) for one in sources} == {(low, in_range)}
    assert row["week"]["text"]["in_range"] == report["text"]["in_range"]
    pdf = text_of(patient)
    assert [name for name, text in report["text"].items() if text not in pdf] == []


@pytest.mark.slow
def test_gmi_is_rounded_once(patient):
    # A mean of 129.29 mg/dL is 46.48 mmol/mol, which two roundings would make 47.
    upload(patient, spaced([129.29] * 96, minutes=15))
    assert patient.get(f"{ME}/report", params=span(14)).json()["text"]["gmi_mmol_mol"] == (
        "46 mmol/mol"
    )
    assert "46 mmol/mol" in text_of(patient)


def test_limits_in_mmol_l_come_back_as_they_were_typed(patient):
    for low, high in ((3.9, 7.8), (3.5, 10.0), (4.4, 8.9), (5.0, 12.0)):
        own = {"unit": "mmol/L", "low": low, "high": high}
        found = patient.put(f"{ME}/targets?unit=mmol/L", json={"group": "own", "own": own}).json()
        assert (found["low"], found["high"]) == (low, high)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"group": "own"}, "own: goes together"),
        ({"group": "own", "own": {"unit": "mg/dL", "low": 4, "high": 10}}, "low: must be from 60"),
    ],
)
def test_targets_that_make_no_sense_are_refused(patient, change, cause):
    assert cause in patient.put(f"{ME}/targets", json=change).json()["detail"]


@pytest.mark.slow
def test_a_proposal_changes_nothing_until_the_patient_accepts_it(patient, clinician):
    proposals = f"{clinician.path}/target-proposals"
    assert clinician.put(f"{clinician.path}/targets", json=OWN).status_code == 403
    first = clinician.post(proposals, json={"group": "older"}).json()
    second = clinician.post(proposals, json=OWN | {"reason": "Planning a pregnancy"}).json()
    waiting = patient.get(f"{ME}/targets").json()
    assert (waiting["group"], waiting["proposals"]) == ("standard", [second])
    assert patient.post(f"{proposals}/{first['id']}/accept").status_code == 404
    assert clinician.post(f"{proposals}/{second['id']}/accept").status_code == 403
    accepted = patient.post(f"{proposals}/{second['id']}/accept").json()
    assert [accepted[name] for name in ("group", "low", "high", "proposals")] == [
        "own",
        80,
        160,
        [],
    ]


@pytest.mark.slow
def test_a_proposal_is_private_to_its_author_and_ends_with_their_share(glycast, patient, clinician):
    other = glycast.add_user("clinician")
    share(patient, other)
    path = f"{clinician.path}/target-proposals"
    proposal = f"{path}/{clinician.post(path, json=OWN).json()['id']}"
    assert other.get(f"{clinician.path}/targets").json()["proposals"] == []
    other.delete(proposal)
    assert len(patient.get(f"{ME}/targets").json()["proposals"]) == 1
    for one in patient.get(f"{ME}/shares").json()["shares"]:
        patient.delete(f"{ME}/shares/{one['id']}")
    assert patient.get(f"{ME}/targets").json()["proposals"] == []
    assert patient.post(f"{proposal}/accept").status_code == 404
