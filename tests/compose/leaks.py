"""Putting a marker wherever a user can, and looking for it where it must never be."""

import base64
import hashlib
import re

from sqlalchemy import func, select

from glycast.domain.time import now
from glycast.storage.jobs.jobs import jobs
from tests.support.filled import MARKER, PASSWORD, fill
from tests.support.in_process import ME
from tests.support.notification_mock import notification_mock
from tests.support.servers import wait_for


def use_everything(service):
    """Gives the marker, every secret that was issued, and the metrics."""
    patient = service.add_user(f"{MARKER}@example.org")
    clinician = service.add_user(f"doctor.{MARKER}@example.org", "clinician")
    admin = service.add_user(f"admin.{MARKER}@example.org", "admin")

    def finish_jobs():
        unfinished = select(func.count()).where(jobs.c.finished_at.is_(None))
        with service.database() as db, db.read() as connection:
            wait_for(lambda: not connection.scalar(unfinished), seconds=300)

    with notification_mock() as phone:
        secrets = fill(patient, clinician, phone, finish_jobs)
        phone.status = 500
        patient.post(f"{ME}/alerts/test")
        wait_for(lambda: patient.get("/v1/channels").json()["channels"][0]["error"])
        phone.status = 200
        make_mistakes(patient)
        finish_jobs()
    secrets += [client.account["token"] for client in (patient, clinician, admin)]
    secrets += [hashlib.sha1(secret.encode()).hexdigest() for secret in secrets]
    return [MARKER, *secrets], admin.get("/metrics").raise_for_status().text


def make_mistakes(client):
    """Errors are where input is most often quoted. Gives the statuses."""
    login = {"email": f"{MARKER}@example.com", "password": PASSWORD, "device": MARKER}
    headers = dict.fromkeys(("api-secret", "Cookie", "User-Agent", "Idempotency-Key"), MARKER)
    entry = {"type": "sgv", "sgv": MARKER, "date": now() * 1000}
    answers = [
        client.post("/v1/tokens", json=login),
        client.post(f"/password/{MARKER}", json={"password": MARKER}),
        client.get(f"/{MARKER}?{MARKER}={MARKER}"),
        client.get(f"/v1/patients/{MARKER}/readings?from={MARKER}"),
        client.get(f"/api/v2/authorization/request/{MARKER}"),
        client.post(f"/api/v1/entries?token={MARKER}", json=[entry], headers=headers),
        client.get(f"/socket.io/?EIO=4&transport=polling&sid={MARKER}"),
        client.get(f"/socket.io/?EIO=4&transport={MARKER}"),
        client.post(f"{ME}/readings", json={"unit": MARKER, "readings": [MARKER]}),
        client.post(f"{ME}/meals", content=f"{{{MARKER}", headers=headers),
        client.post(f"{ME}/logs", files={"audio": (f"{MARKER}.m4a", MARKER * 100)}),
        client.post(f"{ME}/imports", files={"file": (f"{MARKER}.csv", f"{MARKER},{MARKER}\n")}),
        client.post(f"{ME}/imports", content=MARKER, headers={"Content-Type": _MULTIPART}),
        client.post("/v1/channels", json={"url": f"{MARKER}://{MARKER}"}),
    ]
    return [answer.status_code for answer in answers]


_MULTIPART = f"multipart/form-data; boundary={MARKER}"


def leaks(secrets, text):
    """The lines that hold one, plainly or in base64, which is how Celery sends a task's body."""

    def decoded(line):
        words = (word for word in re.findall(r"[A-Za-z0-9+/]{16,}", line) if len(word) % 4 != 1)
        return "".join(base64.b64decode(word + "==").decode("latin-1") for word in words)

    lines = ((line, (line + decoded(line)).lower()) for line in text.splitlines())
    return [line for line, whole in lines if any(secret.lower() in whole for secret in secrets)]
