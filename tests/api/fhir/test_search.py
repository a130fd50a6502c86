import base64

import pytest

from glycast.api.http.rate_limits import RateLimit
from tests.support.fhir_answers import code_of, refusal, resources_in, valid
from tests.support.in_process import ME
from tests.support.traces import day_with, share, spaced, span
from tests.support.uploads import upload

FORTNIGHT = "date=ge2026-03-01&date=le2026-03-14"


def pages(client, url):
    while url:
        bundle = valid(client.get(url))
        yield resources_in(bundle)
        url = next((link["url"] for link in bundle["link"] if link["relation"] == "next"), None)


def values(client, query):
    found = pages(client, f"/fhir/Observation?{query}")
    return [[one["valueQuantity"]["value"] for one in page] for page in found]


def test_anyone_can_read_what_the_server_can_do(glycast):
    statement = valid(glycast.anonymous().get("/fhir/metadata"))
    [rest] = statement["rest"]
    assert statement["fhirVersion"] == "4.0.1"
    assert [one["type"] for one in rest["resource"]] == [
        "Patient",
        "Observation",
        "DiagnosticReport",
    ]
    assert rest["operation"][0]["name"] == "submit-cgm-bundle"


def test_a_reading_follows_its_profile_in_either_unit(patient):
    upload(patient, spaced([180]))
    for code, profile, value, unit in (
        ("99504-3", "mass", 180, "mg/dL"),
        ("105272-9", "moles", 9.99, "mmol/L"),
    ):
        [[reading]] = pages(patient, f"/fhir/Observation?code=http://loinc.org|{code}")
        assert (code_of(reading), reading["effectiveDateTime"]) == (code, "2026-03-01T00:00:00Z")
        assert reading["meta"]["profile"] == [
            f"http://hl7.org/fhir/uv/cgm/StructureDefinition/cgm-sensor-reading-{profile}-per-volume"
        ]
        ucum = {"system": "http://unitsofmeasure.org", "code": unit, "unit": unit.lower()}
        assert reading["valueQuantity"] == {"value": value, **ucum}
        assert valid(patient.get(f"/fhir/Observation/{reading['id']}")) == reading
    assert valid(patient.get(f"/fhir/{reading['subject']['reference']}"))["id"] == patient.user.id


def test_next_links_give_every_reading_once_in_either_order(patient):
    upload(patient, spaced(range(101, 106)))
    assert values(patient, "_count=2") == [[101, 102], [103, 104], [105]]
    assert values(patient, "_count=3&_sort=-date") == [[105, 104, 103], [102, 101]]
    assert values(patient, "_count=2&code=99504-3,105272-9,97507-8&date=2026-03-01") == [
        [103, 101],
        [102, 103],
        [104, 105],
    ]
    assert valid(patient.get("/fhir/Observation?_count=0"))["total"] == 5
    for query, total in (("_count=2", None), ("_count=2&_total=accurate", 5), ("_count=5", 5)):
        assert valid(patient.get(f"/fhir/Observation?{query}")).get("total") == total
    assert values(patient, "code=1234-5") == values(patient, "category=survey") == [[]]


def test_dates_are_the_patients_and_cover_their_whole_precision(glycast):
    patient = glycast.add_user(timezone="America/New_York")
    # 19:00 on 28 February, then 07:00 and 19:00 on 1 March, then 07:00 on the 2nd.
    upload(patient, spaced([101, 102, 103, 104], minutes=720))
    expected = {
        "date=2026-03-01": [102, 103],
        "date=2026-02": [101],
        "date=eq2026": [101, 102, 103, 104],
        "date=gt2026-03-01": [104],
        "date=gt2026-02&date=le2026-03-01": [102, 103],
        "date=lt2026-03-01T13:00:00+01:00": [101],
        "date=le2026-03-01T12:00:00Z": [101, 102],
        "date=gt2026-03&date=lt2026-01": [],
    }
    assert {query: values(patient, query)[0] for query in expected} == expected


@pytest.mark.slow
def test_the_summary_has_the_reports_figures_as_its_members(patient):
    upload(patient, spaced(day_with(at_45=0.75, at_60=1.5, at_200=6) * 12, minutes=15))
    query = f"code=107931-8&_include=Observation:has-member&{FORTNIGHT}"
    [[summary, *members]] = pages(patient, f"/fhir/Observation?{query}")
    assert summary["effectivePeriod"] == {"start": "2026-03-01", "end": "2026-03-14"}
    assert [valid(patient.get(f"/fhir/{m['reference']}")) for m in summary["hasMember"]] == members
    parts = [part for member in members for part in member.get("component", [member])]
    report = patient.get(f"{ME}/report", params=span(14)).json()
    names = {"97507-8": "mean", "97506-0": "gmi", "104638-2": "cv", "104642-4": "very_low"}
    expected = {code: report[name] for code, name in names.items()}
    expected |= {"104641-6": report["low"], "97510-2": report["in_range"], "104640-8": 25}
    expected |= {"104639-0": 0, "105273-7": 7.43, "104636-6": 12, "104637-4": 85.71}
    assert {code_of(part): part["valueQuantity"]["value"] for part in parts} == expected


def test_the_report_holds_the_pdf_and_warns_of_too_little_data(patient):
    assert list(pages(patient, f"/fhir/DiagnosticReport?{FORTNIGHT}")) == [[]]
    upload(patient, spaced([100, 120]))
    [[report]] = pages(patient, f"/fhir/DiagnosticReport?{FORTNIGHT}")
    assert base64.b64decode(report["presentedForm"][0]["data"]).startswith(b"%PDF")
    summary = valid(patient.get(f"/fhir/{report['result'][0]['reference']}"))
    assert summary["note"][0]["text"] == report["conclusion"]
    assert valid(patient.get(f"/fhir/DiagnosticReport/{report['id']}"))["code"] == summary["code"]


@pytest.mark.slow
def test_only_a_share_opens_a_patient_and_the_access_is_audited(glycast, patient):
    clinician, other = glycast.add_user("clinician"), glycast.add_user()
    patient.patch(ME, json={"name": "Ada Byron"})
    upload(patient, spaced([100, 120]))
    own, summary = patient.user.id, f"{patient.user.id}.107931-8.20260301.20260314"
    [[reading, _]] = pages(patient, "/fhir/Observation")
    paths = [f"Patient/{own}", f"Observation/{reading['id']}", f"Observation/{summary}"]
    paths += [f"Observation?subject=Patient/{own}", f"DiagnosticReport?patient={own}"]
    paths += [f"DiagnosticReport/{summary}", f"Patient/{own}/$cgm-bundle?{FORTNIGHT}"]
    for path in paths:
        assert "No such patient" in refusal(clinician.get(f"/fhir/{path}"), 404)
        assert "Bearer" in refusal(glycast.anonymous().get(f"/fhir/{path}"), 401)
    share(patient, clinician, scope="glucose"), share(other, clinician)
    assert {clinician.get(f"/fhir/{path}").status_code for path in paths} == {200}
    assert sum(one["times"] for one in patient.get(f"{ME}/audit").json()["accesses"]) == len(paths)
    assert "patient: is required" in refusal(clinician.get("/fhir/Observation"), 400)
    for query, expected in (
        ("_count=1", [[own], [other.user.id]]),
        ("name=byr", [[own]]),
        (f"email={other.user.email}", [[other.user.id]]),
        (f"identifier={own}&_id={other.user.id}", [[]]),
    ):
        found = pages(clinician, f"/fhir/Patient?{query}")
        assert [[one["id"] for one in page] for page in found] == expected


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("Observation?value-quantity=lt70", 400, "value-quantity: is not one of"),
        ("Observation?date=ne2026", 400, "date: must be"),
        ("Observation?date=2026-02-30", 400, "date: day is out of range"),
        ("Observation?date=2026-03-01T08:00:00", 400, "date: needs a UTC offset"),
        ("Observation?_count=-1", 400, "_count"),
        ("Observation?_id=" + ",".join(map(str, range(21))), 400, "at most 20"),
        ("Observation?_cursor=x", 400, "_cursor"),
        ("Observation/me.99504-3.5", 404, "no such resource"),
        ("Observation/me.107931-8.20260230.20260301", 404, "no such resource"),
        ("Encounter", 404, "does not offer"),
    ],
)
def test_a_refusal_is_an_operation_outcome_with_the_cause(patient, path, status, cause):
    assert cause in refusal(patient.get(f"/fhir/{path}"), status)


@pytest.mark.slow
def test_a_search_by_id_finds_what_a_read_does_if_it_meets_the_other_parameters(glycast, patient):
    upload(patient, spaced([100, 110, 120]))
    [[first, _, third]] = pages(patient, "/fhir/Observation")
    both = f"_id={third['id']},{first['id']},{patient.user.id}.99504-3.5,nonsense"
    assert values(patient, both) == [[100, 120]]
    assert values(patient, f"{both}&_sort=-date&_count=1") == [[120], [100]]
    assert values(patient, f"{both}&_id={first['id']}&patient={patient.user.id}") == [[100]]
    assert values(patient, f"{both}&date=gt2026-03-01T00:05:00Z") == [[120]]
    assert values(patient, f"{both}&code=97507-8") == values(patient, f"{both}&category=x") == [[]]

    summary = f"{patient.user.id}.107931-8.20260301.20260314"
    bundle = valid(patient.get(f"/fhir/Observation?_id={summary}&_include=Observation:has-member"))
    assert [one["search"]["mode"] for one in bundle["entry"]] == ["match"] + ["include"] * 7
    clinician = glycast.add_user("clinician")
    searches = [f"/fhir/{kind}?_id={summary}" for kind in ("Observation", "DiagnosticReport")]
    assert [list(pages(clinician, search)) for search in searches] == [[[]], [[]]]
    share(patient, clinician)
    for search in searches:
        assert [[one["id"] for one in page] for page in pages(clinician, search)] == [[summary]]
    assert valid(patient.get(f"/fhir/DiagnosticReport?{both}"))["total"] == 0


def test_a_search_by_post_is_the_same_search(glycast, patient):
    upload(patient, spaced([100, 110, 120]))
    asked = {"patient": patient.user.id, "_sort": "-date"}
    bundle = valid(patient.post("/fhir/Observation/_search?_count=2", data=asked))
    assert [one["valueQuantity"]["value"] for one in resources_in(bundle)] == [120, 110]
    assert len(resources_in(valid(patient.get(bundle["link"][1]["url"])))) == 1
    assert valid(patient.post("/fhir/Patient/_search", data={"_id": "other"}))["total"] == 0
    for resource in ("Observation", "DiagnosticReport"):
        answer = glycast.add_user().post(
            f"/fhir/{resource}/_search", data={"patient": patient.user.id}
        )
        assert "No such patient" in refusal(answer, 404)


def test_a_time_without_seconds_covers_its_whole_minute(patient):
    reading = {"time": "2026-03-01T08:30:40Z", "value": 100}
    patient.post(f"{ME}/readings", json={"unit": "mg/dL", "readings": [reading]})
    assert values(patient, "date=le2026-03-01T08:30Z") == [[100]]
    assert values(patient, "date=le2026-03-01T08:30:00Z") == [[]]


def test_xml_is_refused_and_a_throttled_caller_is_told_when_to_return(glycast, patient):
    assert "json" in refusal(patient.get("/fhir/Patient?_format=xml"), 406)
    glycast.app.state.account_rate = RateLimit(0)
    answer = patient.get("/fhir/Patient")
    assert valid(answer, 429)["issue"][0]["code"] == "throttled"
    assert 0 < int(answer.headers["Retry-After"]) <= 60


def test_a_count_has_the_total_and_no_entries(patient):
    upload(patient, spaced(range(101, 106)))
    for query, total in (("Observation?code=99504-3&", 5), ("Patient?", 1)):
        bundle = valid(patient.get(f"/fhir/{query}_summary=count"))
        assert (bundle["total"], "entry" in bundle) == (total, False)


def test_elements_gives_a_part_that_says_it_is_one(patient):
    upload(patient, spaced([120]))
    query = f"subject:Patient={patient.user.id}&_elements=value"
    [[reading]] = pages(patient, f"/fhir/Observation?{query}")
    assert reading.keys() == {"resourceType", "id", "meta", "status", "code", "valueQuantity"}
    assert [tag["code"] for tag in reading["meta"]["tag"]] == ["SUBSETTED"]


def test_an_unknown_parameter_is_passed_over_only_on_request_and_with_a_warning(patient):
    assert patient.get("/fhir/Patient?gender=male").status_code == 400
    lenient = patient.get("/fhir/Patient?gender=male", headers={"Prefer": "handling=lenient"})
    match, warning = valid(lenient)["entry"]
    assert match["resource"]["id"] == patient.user.id
    assert warning["resource"]["issue"][0]["diagnostics"] == "Ignored: gender"


def test_a_patient_is_found_by_birth_date_and_record_number(patient):
    patient.patch(ME, json={"birth_date": "1980-02-03", "record_number": "A123"})
    [[found]] = pages(patient, "/fhir/Patient?birthdate=1980-02&identifier=A123")
    assert found["birthDate"] == "1980-02-03"
    assert list(pages(patient, "/fhir/Patient?birthdate=gt1980-02-03")) == [[]]
