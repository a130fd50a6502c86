import json
import random

import pytest

from glycast.domain.time import DAY, format_time, now, parse_time
from tests.support.in_process import ME

START = parse_time("2026-03-01T00:00:00Z")


def batch(*pairs, unit="mg/dL"):
    return {"unit": unit, "readings": [{"time": format_time(t), "value": v} for t, v in pairs]}


def stored(client, **query):
    readings = client.get(f"{ME}/readings", params=query).json()["readings"]
    return [(parse_time(reading["time"]), reading["value"]) for reading in readings]


@pytest.mark.parametrize("cadence_minutes", [1, 5, 15])
def test_shuffled_overlapping_batches_store_each_reading_once(patient, cadence_minutes):
    shuffler = random.Random(cadence_minutes)
    truth = [(START + i * cadence_minutes * 60, shuffler.choice([99, 100])) for i in range(300)]
    sent = shuffler.sample(truth * 2, 600)
    answers = [
        patient.post(f"{ME}/readings", json=batch(*sent[i : i + 50])).json()
        for i in range(0, 600, 50)
    ]
    assert sum(answer["accepted"] for answer in answers) == 300
    assert sum(answer["duplicates"] for answer in answers) == 300
    assert stored(patient) == truth


def test_either_unit_and_any_offset_go_in_and_come_out(patient):
    body = {"unit": "mmol/l", "readings": [{"time": "2026-03-01T01:00:00+01:00", "value": 5.5}]}
    patient.post(f"{ME}/readings", json=body)
    assert stored(patient) == [(START, 99.09)]
    assert stored(patient, unit="mmol/L") == [(START, 5.5)]


def test_bad_items_are_rejected_by_index_and_the_rest_kept(patient):
    time = format_time(START)
    items = [
        {"time": time, "value": float("nan")},
        {"time": time, "value": 900},
        {"time": format_time(now() + DAY), "value": 100},
        {"time": time, "value": 34},
        {"time": time, "value": 5.5},
        {"time": "2026-03-01T00:00:00", "value": 100},
        {"time": time, "value": True},
        {"time": "1970-01-01T00:00:00Z", "value": 100},
        {"value": 100},
        "reading",
    ]
    body = json.dumps({"unit": "mg/dL", "readings": items})
    answer = patient.post(f"{ME}/readings", content=body, headers=JSON).json()
    reasons = {rejection["index"]: rejection["reason"] for rejection in answer["rejected"]}
    causes = {0: "finite", 1: "outside", 2: "future", 4: "mmol/L", 5: "offset", 6: "number"}
    causes |= {7: "clock", 8: "time", 9: "object"}
    assert reasons.keys() == causes.keys()
    assert all(cause in reasons[index] for index, cause in causes.items())
    assert stored(patient) == [(START, 34)]


JSON = {"Content-Type": "application/json"}


def test_a_high_in_a_mislabelled_batch_does_not_pass_for_a_severe_low(patient):
    body = batch((START, 17.5), (START + 300, 19.1), (START + 600, 22.0))
    assert patient.post(f"{ME}/readings", json=body).json()["accepted"] == 0


@pytest.mark.slow
def test_a_batch_must_name_its_unit_and_keep_to_its_limit(patient):
    no_unit = patient.post(f"{ME}/readings", json={"readings": []})
    assert (no_unit.status_code, no_unit.json()["errors"][0]["field"]) == (422, "unit")
    full = [(START + 60 * i, 100) for i in range(10_001)]
    assert patient.post(f"{ME}/readings", json=batch(*full)).status_code == 422
    assert patient.post(f"{ME}/readings", json=batch(*full[1:])).json()["accepted"] == 10_000


def test_pages_cover_the_span_exactly_once(patient):
    truth = [(START + 300 * i, 100 + i) for i in range(10)]
    patient.post(f"{ME}/readings", json=batch(*truth))
    query = {"from": format_time(truth[1][0]), "to": format_time(truth[8][0]), "limit": 3}
    pages = [patient.get(f"{ME}/readings", params=query).json()]
    while pages[-1]["next"]:
        query["cursor"] = pages[-1]["next"]
        pages.append(patient.get(f"{ME}/readings", params=query).json())
    values = [[reading["value"] for reading in page["readings"]] for page in pages]
    assert values == [[101, 102, 103], [104, 105, 106], [107]]


def test_an_unescaped_plus_in_a_query_is_still_an_offset(patient):
    patient.post(f"{ME}/readings", json=batch((START - 300, 90), (START, 100)))
    answer = patient.get(f"{ME}/readings?from=2026-03-01T01:00:00+01:00").json()
    assert [reading["value"] for reading in answer["readings"]] == [100]


def test_resending_undoes_neither_a_correction_nor_a_deletion(patient):
    body = batch((START, 100), (START + 300, 250))
    patient.post(f"{ME}/readings", json=body)
    first, second = (r["id"] for r in patient.get(f"{ME}/readings").json()["readings"])
    patient.patch(f"{ME}/readings/{first}", json={"value": 110, "unit": "mg/dL"})
    assert patient.delete(f"{ME}/readings/{second}").status_code == 204
    assert patient.post(f"{ME}/readings", json=body).json()["accepted"] == 0
    assert stored(patient) == [(START, 110)]
    patient.post(f"{ME}/readings", json=batch((START + 300, 120)))
    assert stored(patient) == [(START, 110), (START + 300, 120)]


def test_another_value_for_the_same_time_is_not_acknowledged(patient):
    patient.post(f"{ME}/readings", json=batch((START, 100)))
    answer = patient.post(f"{ME}/readings", json=batch((START, 180))).json()
    assert (answer["accepted"], answer["duplicates"], len(answer["rejected"])) == (0, 0, 1)
