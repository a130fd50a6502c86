import gzip
import json

import pytest
from fastapi.routing import iter_route_contexts

from glycast.api.http import request_limits
from tests.support.in_process import ME

pytestmark = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)

JSON = {"Content-Type": "application/json"}
GZIP = JSON | {"Content-Encoding": "gzip"}
READING = {"unit": "mg/dL", "readings": [{"time": "2026-03-01T00:00:00Z", "value": 100}]}
ZIPPED = gzip.compress(json.dumps(READING).encode())


def test_a_gzipped_body_is_read_like_a_plain_one(patient):
    assert patient.post(f"{ME}/readings", content=ZIPPED, headers=GZIP).json()["accepted"] == 1
    renamed = patient.patch(ME, content=gzip.compress(b'{"name": "Zipped"}'), headers=GZIP)
    assert renamed.json()["name"] == "Zipped"


@pytest.mark.parametrize(
    ("body", "encoding", "status", "cause"),
    [
        (gzip.compress(b" " * 9 * 2**20), "gzip", 413, "8,388,608 bytes"),
        (ZIPPED[:-3], "gzip", 400, "cut short"),
        (ZIPPED + b"more", "gzip", 400, "goes on after"),
        (b"{}", "gzip", 400, "not valid gzip"),
        (ZIPPED, "br", 415, "Content-Encoding"),
    ],
    ids=["bomb", "cut", "trailing", "plain", "unknown"],
)
def test_a_bad_compressed_body_is_refused_with_its_cause(patient, body, encoding, status, cause):
    headers = JSON | {"Content-Encoding": encoding}
    answer = patient.post(f"{ME}/readings", content=body, headers=headers)
    assert (answer.status_code, cause in answer.json()["detail"]) == (status, True)


def test_only_a_route_that_takes_files_takes_a_large_form(patient):
    headers = {"Content-Type": "multipart/form-data; boundary=x"}
    answer = patient.patch(f"{ME}/meals/imports", content=bytes(9 * 2**20), headers=headers)
    assert answer.status_code == 413


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "count", "status", "cause"),
    [("foods", 30_000, 413, "40,000 values"), ("motion", 300_000, 422, "over 100 fields")],
)
def test_a_flood_of_unknown_fields_is_refused_as_one_error(patient, path, count, status, cause):
    answer = patient.post(f"{ME}/{path}", json=dict.fromkeys(range(count), 0))
    assert (answer.status_code, cause in answer.json()["detail"]) == (status, True)


@pytest.mark.slow
def test_a_wrong_sample_is_named_by_its_place_in_the_whole_upload(patient):
    samples = [[0, 9.8, 0, 0, 0, 0]] * 10_005 + [[0, "9.8", 0, 0, 0, 0]]
    upload = {"start": "2026-03-01T00:00:00Z", "hz": 20, "samples": samples}
    assert (
        patient.post(f"{ME}/motion", json=upload).json()["errors"][0]["field"] == "samples.10005.1"
    )


@pytest.mark.slow
def test_every_route_that_has_a_limit_of_its_own_exists(glycast):
    names = {route.name for route in iter_route_contexts(glycast.app.routes)}
    assert {*request_limits._JSON_BY_ROUTE, *request_limits._FILES_BY_ROUTE} <= names
