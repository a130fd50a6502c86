"""Importing a file through the API, and waiting for its job."""

from glycast.domain.jobs import Queue
from tests.support.in_process import ME


def upload(client, content, headers=None, **fields):
    files = {"file": ("export.csv", content)}
    return client.post(f"{ME}/imports", files=files, data=fields, headers=headers)


def finished(glycast, client, answer):
    assert answer.status_code == 202, answer.text
    glycast.run_jobs([Queue.IMPORTS])
    return client.get(f"/v1/jobs/{answer.json()['job']}").json()


def imported(glycast, client, content, **fields):
    job = finished(glycast, client, upload(client, content, **fields))
    assert job["status"] == "done", job
    return job["result"]


def stored(client, kind, **query):
    name = {"activity": "epochs", "sleep": "periods"}.get(kind, kind)
    return client.get(f"{ME}/{kind}", params={"limit": 10_000, **query}).json()[name]
