import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import text

from glycast.domain.errors import ConflictError, InvalidInputError
from glycast.domain.time import DAY, now
from glycast.services.privacy import backup
from glycast.services.startup import open_database
from glycast.settings import Settings
from tests.faults.surroundings import scratch_volume
from tests.support.contents import contents
from tests.support.in_process import ME, Glycast
from tests.support.servers import wait_for
from tests.support.uploads import upload


@pytest.fixture(params=["into sqlite", "into postgresql"])
def elsewhere(request, tmp_path):
    on_postgres = request.param == "into postgresql"
    url = request.getfixturevalue("postgres").new_database() if on_postgres else None
    settings = Settings(data_dir=tmp_path / "elsewhere", database_url=url)
    with closing(open_database(settings)) as db:
        yield Glycast(settings, db)


def restore(db, file, replace):
    with file.open("rb") as stream:
        backup.restore(db, stream, replace, file.parent)


def test_a_restore_holds_every_row_and_carries_on(glycast, filled, elsewhere, tmp_path):
    backup.back_up(glycast.db, tmp_path / "backup")
    assert (tmp_path / "backup").stat().st_mode & 0o077 == 0
    restore(elsewhere.db, tmp_path / "backup", False)
    assert contents(elsewhere.db) == contents(glycast.db)
    moved = elsewhere.anonymous().get(f"{ME}/forecast", headers=filled.headers).json()
    assert moved == filled.get(f"{ME}/forecast").json()
    assert moved["model"]["kind"] == "personal"
    assert elsewhere.add_user(email="new@example.org").user.key > filled.clinician.user.key


@pytest.mark.slow
def test_a_backup_under_load_is_of_one_moment(glycast, patient, tmp_path):
    """Each upload adds one reading and one job in one transaction."""
    stop = threading.Event()

    def keep_uploading():
        for second in range(800):
            upload(patient, [(now() - 600 + second, 40 + second * 7 % 300)])
            if stop.is_set():
                return

    upload(patient, [(now() - DAY, 100)])
    phone = threading.Thread(target=keep_uploading)
    phone.start()
    for number in range(3):
        backup.back_up(glycast.db, tmp_path / str(number))
    stop.set()
    phone.join()
    for number in range(3):
        restore(glycast.db, tmp_path / str(number), True)
        held = contents(glycast.db)
        assert len(held["readings"]) == len(held["jobs"]) + 1


def test_a_restore_overwrites_only_when_told_and_never_from_a_damaged_file(
    glycast, patient, tmp_path
):
    file = tmp_path / "backup"
    backup.back_up(glycast.db, file)
    upload(patient, [(now() - DAY, 100)])
    before = contents(glycast.db)
    with pytest.raises(ConflictError, match="--replace"):
        restore(glycast.db, file, False)
    for damaged in (file.read_bytes()[:100_000], b"not a backup", b""):
        (tmp_path / "damaged").write_bytes(damaged)
        with pytest.raises(InvalidInputError, match="damaged"):
            restore(glycast.db, tmp_path / "damaged", True)
    assert contents(glycast.db) == before
    restore(glycast.db, file, True)
    assert patient.get(f"{ME}/readings").json()["readings"] == []


@pytest.mark.parametrize("settings", ["postgresql"], indirect=True)
def test_a_restore_outlasts_a_deadlock_with_the_running_service(glycast, patient, tmp_path):
    backup.back_up(glycast.db, tmp_path / "backup")
    upload(patient, [(now() - DAY, 100)])
    with ThreadPoolExecutor() as pool:
        with glycast.db.write() as worker:
            worker.exec_driver_sql("SELECT FROM jobs")
            restored = pool.submit(restore, glycast.db, tmp_path / "backup", True)
            wait_for(lambda: worker.scalar(text("SELECT count(*) FROM pg_locks WHERE NOT granted")))
            worker.exec_driver_sql("SET LOCAL deadlock_timeout = '1min'")
            worker.exec_driver_sql("SELECT FROM users")
        restored.result()
    assert patient.get(f"{ME}/readings").json()["readings"] == []


@pytest.mark.slow
def test_a_full_disk_is_named_and_spoils_no_earlier_backup(glycast, patient):
    with scratch_volume(2) as volume:
        backup.back_up(glycast.db, file := volume / "backup")
        earlier = file.read_bytes()
        (volume / "filler").write_bytes(bytes(shutil.disk_usage(volume).free - 100_000))
        with pytest.raises(ConflictError, match=r"could not be written: .*(full|No space)"):
            backup.back_up(glycast.db, file)
        with pytest.raises(ConflictError, match="could not be restored: No space"):
            restore(glycast.db, file, True)
        assert file.read_bytes() == earlier and len(list(volume.iterdir())) == 2
    assert patient.get(ME).is_success
