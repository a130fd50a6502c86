"""Requests in the shapes that the apps send, against what Nightscout 15.0.7 answered."""

import gzip
import json

import pytest

from tests.api.nightscout.apps import new_app, on_timeline, sha1

pytestmark = pytest.mark.slow

_GIVEN_BY_THE_SERVER = {"_id", "identifier", "srvModified", "srvCreated", "token", "iat", "exp"}
_ABOUT_THE_SERVER = {"name", "serverTime", "serverTimeEpoch", "srvDate", "lastModified", "settings"}
_ABOUT_THE_SERVER |= {"storage", "collections", "rolefound", "modifiedBy", "error", "description"}
# The sensor's error code (10) and next year's reading are not served.
_SGVS_SERVED = {
    "no date filter": [95, 99, 108, None, None, 130],
    "follow since": [95, 99, 108],
    "sgv by dateString": [95, 99, 108],
    "current": [95],
    "token in query": [95],
    "SHA-1 of a token in api-secret": [95],
    "latest after that": [142],
}
# What one client or another could not read.
_NORMALISED = {
    "same instant, other device and value": {"direction": "NONE"},
    "read back that instant": {"direction": "NONE"},
    "fractional date and sgv": {"sgv": 108, "sgvExact": 107.6},
    "reading dated next year, mmol/L number as a string": {"utcOffset": None, "sysTime": None},
    "one object, trailing slash, error code as sgv": {"utcOffset": None, "sysTime": None},
}
_TEXT = {
    "no .json, no Accept": '"2027-01-02T08:10:00.000Z"\t1798877400000\t95\t"Flat"\t\r\n'
    '"2027-01-02T08:05:00.000Z"\t1798877100000\t99\t"FortyFiveDown"\t'
}
_NOW = 1798880157


def test_every_recorded_exchange_is_answered_as_nightscout_did(
    glycast, patient, shared_data, set_clock
):
    set_clock(_NOW)
    recorded = json.loads((shared_data.parent / "docs" / "nightscout-exchanges.json").read_text())
    secret, token = (new_app(glycast, patient).issued["secret"] for _ in range(2))
    filled = {"<sha1 of secret>": sha1(secret), "<token>": token, "<sha1 of token>": sha1(token)}
    client = glycast.anonymous()
    del client.headers["accept"]
    for exchange in recorded["exchanges"]:
        name, expected = exchange["name"], exchange["response"]
        answer = _send(client, exchange["request"], filled)
        assert answer.status_code == expected["status"], name
        assert answer.headers["content-type"] == expected["headers"]["Content-Type"], name
        if "text" in expected:
            assert answer.text == _TEXT.get(name, expected["text"])
        elif name in _SGVS_SERVED:
            assert [one.get("sgv") for one in answer.json()] == _SGVS_SERVED[name], name
        else:
            _assert_says(answer.json(), expected["body"], name)
        if name == "token for JWT":
            filled["<jwt>"] = answer.json()["token"]
        elif name == "v3 create treatment":
            filled[expected["body"]["identifier"]] = answer.json()["identifier"]
    assert len(recorded["exchanges"]) > 50
    assert on_timeline(patient, "readings", "value") == [88, 121, 130, 107.6, 95, 142]
    assert on_timeline(patient, "meals", "carbs_g") == [30]
    assert on_timeline(patient, "doses", "units") == [4, 2.5]


def _send(client, request, filled):
    text = json.dumps(request)
    for placeholder, value in filled.items():
        text = text.replace(placeholder, value)
    request = json.loads(text)
    body = json.dumps(request["body"]) if "body" in request else request.get("raw_body")
    if request["headers"].pop("Transfer-Encoding", None):
        body = iter([gzip.compress(body.encode())])
    return client.request(
        request["method"], request["path"], headers=request["headers"], content=body
    )


def _assert_says(actual, expected, name):
    """All that Nightscout said, and perhaps more."""
    if name == "v3 history shows the deletion" and isinstance(expected, list):
        # Nightscout's history has only what v3 wrote; ours has every treatment.
        actual = actual[-1:]
    if isinstance(expected, list):
        for own, theirs in zip(actual, expected, strict=True):
            _assert_says(own, theirs, name)
    elif isinstance(expected, dict):
        for field, value in (expected | _NORMALISED.get(name, {})).items():
            if field in _GIVEN_BY_THE_SERVER:
                assert type(actual[field]) is type(value), (name, field)
            elif field == "created_at" and value >= "2027-01-02T08:55:57":
                assert actual[field] < "2027-01-02T08:56", name
            elif field not in _ABOUT_THE_SERVER and (name, field) != (_EMPTY_BEARER, "message"):
                _assert_says(actual.get(field), value, name)
    else:
        assert actual == expected, name


_EMPTY_BEARER = "v3 first call, empty bearer"
