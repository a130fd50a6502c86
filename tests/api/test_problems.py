import logging

import pytest
from sqlalchemy.exc import OperationalError

from glycast.log_format import PrivateFormatter
from tests.support.in_process import ME

JSON = {"Content-Type": "application/json"}
READING = {"unit": "mg/dL", "readings": [{"time": "2026-03-01T00:00:00Z", "value": 100}]}


def test_an_invalid_login_names_the_field_and_echoes_no_password(glycast):
    answer = glycast.anonymous().post("/v1/tokens", json={"email": "a@b", "password": "hunter2"})
    assert answer.headers["content-type"] == "application/problem+json"
    assert answer.json()["errors"] == [{"field": "device", "cause": "Field required"}]
    assert "hunter2" not in answer.text


@pytest.mark.parametrize(
    ("body", "headers", "status", "cause"),
    [
        ("{", JSON, 422, "not JSON"),
        ("[" * 100_000, JSON, 400, "nested"),
        (" " * 20_000_000, JSON, 413, "limit"),
        ('{"unit": NaN, "readings": []}', JSON, 422, "unit"),
        ("unit=mg/dL", {"Content-Type": "text/plain"}, 415, "Content-Type"),
    ],
    ids=["cut short", "nested", "large", "NaN", "not JSON"],
)
def test_a_bad_body_is_refused_with_its_cause(patient, body, headers, status, cause):
    answer = patient.post(f"{ME}/readings", content=body, headers=headers)
    assert answer.status_code == status
    assert cause in answer.json()["detail"]


@pytest.mark.slow
def test_the_token_is_checked_before_the_body(glycast):
    assert glycast.anonymous().post(f"{ME}/readings", content="{", headers=JSON).status_code == 401


def test_a_failed_commit_is_answered_with_503_and_stores_nothing(glycast, patient, monkeypatch):
    def fail(_connection):
        raise OperationalError("COMMIT", None, Exception("disk full"))

    with monkeypatch.context() as patch:
        patch.setattr(glycast.db.engine.dialect, "do_commit", fail)
        answer = patient.post(f"{ME}/readings", json=READING)
    assert (answer.status_code, answer.headers["Retry-After"]) == (503, "5")
    assert patient.get(f"{ME}/readings").json()["readings"] == []
    assert patient.post(f"{ME}/readings", json=READING).json()["accepted"] == 1


def test_a_logged_exception_gives_its_place_but_not_its_message():
    secret = "glucose " + str(6 * 7)
    try:
        try:
            float(secret)
        except ValueError as error:
            raise RuntimeError(secret) from error
    except RuntimeError as error:
        record = logging.makeLogRecord({"msg": "failed", "exc_info": (type(error), error, None)})
    line = PrivateFormatter().format(record)
    assert "ValueError" in line
    assert "test_problems.py" in line
    assert secret not in line
