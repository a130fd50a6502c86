import random

import pytest
from sqlalchemy import event

from glycast.domain.time import DAY, format_time, now
from glycast.services.privacy import erasure
from glycast.storage.privacy import copying
from tests.support.contents import contents
from tests.support.filled import MARKER, PASSWORD
from tests.support.in_process import ME


def add_notes(client, text, shuffler):
    times = (now() - shuffler.randrange(300 * DAY) for _ in range(60))
    notes = [{"time": format_time(t), "kind": "note", "text": text * 9} for t in times]
    client.post(f"{ME}/events", json={"events": notes})


def test_erasure_leaves_no_trace_and_touches_no_one_else(glycast, filled, settings):
    other, shuffler = glycast.add_user(), random.Random(1)
    # Interleaved rows make SQLite rebalance pages, which leaves stale copies in them.
    for _ in range(15):
        add_notes(filled, MARKER, shuffler)
        add_notes(other, "unrelated ", shuffler)
    other.post(f"{ME}/shares", json={"email": filled.user.email})
    filled.get(f"/v1/patients/{other.user.id}/events")
    others_events = other.get(f"{ME}/events").json()

    assert filled.request("DELETE", ME, json={"password": "wrong"}).status_code == 403
    assert filled.request("DELETE", ME, json={"password": PASSWORD}).status_code == 204

    assert filled.get(ME).status_code == 401
    held = contents(glycast.db)
    assert MARKER not in repr(held)
    key = filled.user.key
    assert not [n for n, rows in held.items() for row in rows if row.get("patient_key") == key]
    for file in settings.data_dir.rglob("*"):
        assert file.is_dir() or MARKER.encode() not in file.read_bytes(), file.name
    assert other.get(f"{ME}/events").json() == others_events
    assert len(other.get(f"{ME}/audit").json()["accesses"]) == 1


def test_a_childs_only_guardian_cannot_be_erased_first(glycast, patient):
    patient.post(patient.link, json={"password": PASSWORD})
    child = patient.post("/v1/dependants", json={"name": "Child"}).json()["id"]
    proof = {"password": PASSWORD}
    assert patient.request("DELETE", ME, json=proof).status_code == 409
    for_a_day = {"scope": "manage", "ends_at": format_time(now() + DAY)}
    sitter = {"email": glycast.add_user("follower").user.email, **for_a_day}
    assert patient.post(f"/v1/patients/{child}/shares", json=sitter).status_code == 201
    assert patient.request("DELETE", ME, json=proof).status_code == 409
    assert patient.request("DELETE", f"/v1/patients/{child}", json=proof).status_code == 204
    assert patient.request("DELETE", ME, json=proof).status_code == 204


def test_a_scrub_that_a_crash_cut_short_is_done_later(glycast, patient, monkeypatch, set_clock):
    with monkeypatch.context() as patch:
        patch.setattr(erasure.erasure, "scrub_files", lambda *_: None)
        erasure.erase(glycast.db, patient.user)
    assert contents(glycast.db)["scrubs"]
    set_clock(now() + DAY)
    erasure.finish_interrupted(glycast.db)
    assert not contents(glycast.db)["scrubs"]


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_a_large_file_is_overwritten_in_place_so_that_uploads_need_not_wait(
    glycast, patient, settings, monkeypatch
):
    monkeypatch.setattr(erasure.erasure, "LARGEST_REWRITE_BYTES", 0)
    times = (format_time(now() - day * DAY) for day in range(1, 4))
    notes = [{"time": time, "kind": "note", "text": MARKER * 190} for time in times]
    assert patient.post(f"{ME}/events", json={"events": notes}).json()["accepted"] == 3
    statements = []
    event.listen(glycast.db.engine, "before_cursor_execute", lambda *a: statements.append(a[2]))
    erasure.erase(glycast.db, patient.user)
    assert statements and "VACUUM" not in statements
    assert not [f for f in settings.data_dir.iterdir() if MARKER.encode() in f.read_bytes()]


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_a_scrub_gives_way_to_a_backup_and_is_done_after_it(glycast, patient, set_clock):
    with copying.snapshot(glycast.db.engine) as long_read:
        copying.revision_of(long_read)
        erasure.erase(glycast.db, patient.user)
        assert contents(glycast.db)["scrubs"]
    set_clock(now() + DAY)
    erasure.finish_interrupted(glycast.db)
    assert not contents(glycast.db)["scrubs"]
