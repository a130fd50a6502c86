"""An import that would fill the disk fails with its cause, and leaves room for live readings."""

import shutil

import pytest

from glycast.domain.time import MINUTE, format_time, now
from glycast.services.imports import import_batches
from glycast.services.startup import open_database
from glycast.settings import Settings
from tests.faults.surroundings import scratch_volume
from tests.support import uploads
from tests.support.imports import finished, imported, stored, upload
from tests.support.in_process import ME, Glycast
from tests.support.servers import POSTGRES_USER

pytestmark = pytest.mark.slow


def table_of(count):
    times = range(now() - (count + 60_000) * MINUTE, now() - 60_000 * MINUTE, MINUTE)
    return "time,glucose (mg/dL)\n" + "".join(f"{format_time(t)},{90 + t % 97}\n" for t in times)


def check_failed_and_gone(glycast, importer, job):
    assert job["status"] == "failed" and "no room" in job["error"], job
    assert stored(importer, "readings") == []
    assert importer.get(f"{ME}/imports").json()["imports"][0]["summary"] is None
    uploads.upload(glycast.add_user(), uploads.ending_now([120] * 2000))
    assert imported(glycast, importer, table_of(100))["accepted"] == 100


@pytest.fixture
def on_a_small_disk():
    with scratch_volume(32) as volume:
        settings = Settings(data_dir=volume / "data")
        glycast = Glycast(settings, open_database(settings))
        glycast.volume = volume
        yield glycast
        glycast.db.close()


def test_sqlite_refuses_before_it_stores_what_would_not_fit(on_a_small_disk):
    glycast, importer = on_a_small_disk, on_a_small_disk.add_user()
    job = finished(glycast, importer, upload(importer, table_of(150_000)))
    check_failed_and_gone(glycast, importer, job)


def test_sqlite_takes_an_import_back_when_something_else_uses_the_room(
    on_a_small_disk, monkeypatch
):
    glycast, importer, store = on_a_small_disk, on_a_small_disk.add_user(), import_batches.store
    other_file = glycast.volume / "backup"

    def store_while_the_disk_fills(*arguments):
        if not other_file.exists():
            other_file.write_bytes(bytes(shutil.disk_usage(glycast.volume).free - 12 * 2**20))
        return store(*arguments)

    monkeypatch.setattr(import_batches, "store", store_while_the_disk_fills)
    job = finished(glycast, importer, upload(importer, table_of(25_000)))
    monkeypatch.undo()
    other_file.unlink()
    check_failed_and_gone(glycast, importer, job)


@pytest.mark.parametrize("settings", ["postgresql"], indirect=True)
def test_postgresql_takes_an_import_back_when_its_disk_is_full(glycast, patient):
    with scratch_volume(3) as volume, glycast.db.read() as connection:
        shutil.chown(volume, POSTGRES_USER)
        connection.exec_driver_sql(f"CREATE TABLESPACE small LOCATION '{volume}'")
        connection.exec_driver_sql("ALTER TABLE readings SET TABLESPACE small")
        # As on any server that has run for a while, the table has its maps of free space.
        uploads.upload(glycast.add_user(), uploads.ending_now([120] * 100))
        connection.exec_driver_sql("VACUUM readings")
        try:
            job = finished(glycast, patient, upload(patient, table_of(60_000)))
            check_failed_and_gone(glycast, patient, job)
        finally:
            connection.exec_driver_sql("ALTER TABLE readings SET TABLESPACE pg_default")
            connection.exec_driver_sql("DROP TABLESPACE small")
