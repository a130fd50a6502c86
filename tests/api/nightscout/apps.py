"""A phone app, and what it sends."""

import hashlib

from glycast.domain.time import format_time, parse_time
from tests.support.in_process import ME

NOW = parse_time("2026-03-01T12:00:00Z")
T = NOW - 2 * 3600
V1, V3 = "/api/v1", "/api/v3"


def sha1(secret):
    return hashlib.sha1(secret.encode()).hexdigest()


def new_app(glycast, patient, **options):
    """A client that holds an uploader's secret, with `.issued` as the native API gave it."""
    issued = patient.post(f"{ME}/uploaders", json={"name": "phone", **options}).json()
    client = glycast.anonymous()
    client.headers.update({"api-secret": sha1(issued["secret"]), "Accept": "application/json"})
    client.issued = issued
    return client


def sgv(time, mg_dl, device="A", **more):
    return {"type": "sgv", "date": time * 1000, "sgv": mg_dl, "device": device, **more}


def treatment(time, event_type="Carb Correction", **fields):
    return {"created_at": format_time(time), "eventType": event_type, **fields}


def post(app, collection, *documents):
    answer = app.post(f"{V1}/{collection}", json=list(documents))
    assert answer.status_code == 200, answer.text
    assert [len(one["_id"]) > 0 for one in answer.json()] == [True] * len(documents)
    return answer.json()


def served(app, collection, field, query=""):
    answer = app.get(f"{V1}/{collection}.json?{query}")
    assert answer.status_code == 200, answer.text
    return [one.get(field) for one in answer.json()]


def history(app, collection, since=0, limit=1000):
    """The documents, and the cursor as AAPS reads it."""
    answer = app.get(f"{V3}/{collection}/history/{since}?limit={limit}")
    return answer.json()["result"], int(answer.headers["ETag"][3:-1])


def on_timeline(patient, kind, field):
    return [one.get(field) for one in patient.get(f"{ME}/{kind}").json()[kind]]
