"""Typing a log and confirming it, as a phone does."""

from tests.support.in_process import ME

SAID = "2026-03-01T08:00:00Z"


def drafted(glycast, patient, text, time=SAID):
    log_id = patient.post(f"{ME}/logs", json={"text": text, "time": time}).json()["id"]
    glycast.run_jobs()
    return patient.get(f"{ME}/logs/{log_id}").json()


def confirm(patient, log, corrections):
    return patient.post(f"{ME}/logs/{log['id']}/confirm", json=corrections)


def on_timeline(patient, kind, *fields):
    entries = patient.get(f"{ME}/{kind}").json()[kind]
    return [tuple(entry[field] for field in fields) for entry in entries]
