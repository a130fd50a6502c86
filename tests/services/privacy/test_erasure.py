import random
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from glycast.domain.time import DAY, format_time, now
from glycast.services.privacy import erasure
from glycast.storage.engine.catalogue import all_metadata
from glycast.storage.privacy import copying, scrub_postgresql, scrub_sqlite
from tests.support.contents import contents
from tests.support.filled import MARKER, PASSWORD
from tests.support.in_process import ME
from tests.support.servers import wait_for
from tests.support.uploads import ending_now, upload


def add_notes(client, text, shuffler):
    times = (now() - shuffler.randrange(300 * DAY) for _ in range(60))
    notes = [{"time": format_time(t), "kind": "note", "text": text * 9} for t in times]
    client.post(f"{ME}/events", json={"events": notes})


def files_with_marker(db, settings):
    """Read by another process, since closing a SQLite file here would drop this one's locks."""
    folder = settings.data_dir
    if not db.is_sqlite:
        with db.read() as connection:
            connection.exec_driver_sql("CHECKPOINT")
            folder = connection.exec_driver_sql(
                "SELECT current_setting('data_directory') || '/base/' || oid FROM pg_database "
                "WHERE datname = current_database()"
            ).scalar()
    found = subprocess.run(["grep", "-rl", MARKER, folder], capture_output=True, text=True)
    assert found.returncode in (0, 1), found.stderr
    return found.stdout.split()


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
    assert wait_for(lambda: erasure.clear_files(glycast.db))
    assert files_with_marker(glycast.db, settings) == []
    assert other.get(f"{ME}/events").json() == others_events
    assert len(other.get(f"{ME}/audit").json()["accesses"]) == 1


@pytest.mark.slow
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


def test_an_erasure_that_a_crash_cut_short_is_finished_later(
    glycast, patient, monkeypatch, set_clock
):
    add_notes(patient, MARKER, random.Random(1))
    with monkeypatch.context() as patch:
        patch.setattr(erasure, "_delete_rows", lambda *_: None)
        erasure.erase(glycast.db, patient.user)
    assert patient.get(ME).status_code == 401 and contents(glycast.db)["events"]
    glycast.add_user(email=patient.user.email)
    set_clock(now() + DAY)
    erasure.finish_interrupted(glycast.db)
    held = contents(glycast.db)
    assert (held["events"], held["scrubs"], len(held["users"])) == ([], [], 1)


def test_no_transaction_of_an_erasure_deletes_more_than_a_slice(glycast, patient, monkeypatch):
    upload(patient, ending_now([100] * 250))
    monkeypatch.setattr(copying, "_ROWS_AT_ONCE", 100)
    write, counts = glycast.db.write, []

    def counting_write(*arguments, **options):
        with glycast.db.read() as connection:
            counts.append(connection.exec_driver_sql("SELECT count(*) FROM readings").scalar())
        return write(*arguments, **options)

    monkeypatch.setattr(glycast.db, "write", counting_write)
    erasure.erase(glycast.db, patient.user)
    assert sorted(set(counts)) == [0, 50, 150, 250]


@pytest.mark.slow
def test_a_large_database_is_cleared_afterwards_while_others_write(
    glycast, settings, monkeypatch, set_clock
):
    monkeypatch.setattr(erasure, "LARGEST_CLEARED_AT_ONCE_BYTES", 0)
    monkeypatch.setattr(scrub_sqlite, "_SLICE_BYTES", 2**16)
    monkeypatch.setattr(scrub_postgresql, "LARGEST_LOCKED_BYTES", 100_000)
    monkeypatch.setattr(copying, "_ROWS_AT_ONCE", 100)
    erased, other = glycast.add_user(email=f"{MARKER}@example.org"), glycast.add_user()
    shuffler = random.Random(1)
    for _ in range(15):
        add_notes(erased, MARKER, shuffler)
        add_notes(other, "unrelated ", shuffler)
    with glycast.db.read() as connection:
        connection.exec_driver_sql("ANALYZE")
    erasure.erase(glycast.db, erased.user)
    assert files_with_marker(glycast.db, settings)

    def listed():
        return {one["id"]: one["text"] for one in other.get(f"{ME}/events").json()["events"]}

    expected = listed()
    set_clock(now() + DAY)
    with ThreadPoolExecutor() as pool:
        clearing = pool.submit(wait_for, lambda: erasure.clear_files(glycast.db))
        for changed, deleted in zip(list(expected)[::2], list(expected)[1::2], strict=False):
            other.patch(f"{ME}/events/{changed}", json={"text": "changed"}).raise_for_status()
            other.delete(f"{ME}/events/{deleted}").raise_for_status()
            expected[changed] = "changed"
            del expected[deleted]
            if clearing.done():
                break
        clearing.result()

    assert files_with_marker(glycast.db, settings) == []
    assert listed() == expected
    add_notes(other, "afterwards", shuffler)
    assert len(listed()) == len(expected) + 60
    with glycast.db.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), all_metadata()) == []
        if glycast.db.is_sqlite:
            assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
@pytest.mark.slow
def test_a_scrub_gives_way_to_a_backup_and_is_done_after_it(glycast, patient, set_clock):
    with copying.snapshot(glycast.db.engine) as long_read:
        copying.revision_of(long_read)
        erasure.erase(glycast.db, patient.user)
        assert contents(glycast.db)["scrubs"]
    set_clock(now() + DAY)
    erasure.finish_interrupted(glycast.db)
    assert not contents(glycast.db)["scrubs"]
