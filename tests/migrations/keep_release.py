"""Keeps a filled database of this version, with its personal model, for later versions to open."""

import gzip
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from glycast.domain.time import now
from glycast.services.privacy import backup
from glycast.services.startup import open_database
from glycast.settings import Settings
from tests.support.filled import PASSWORD, fill
from tests.support.in_process import ME, Glycast
from tests.support.notification_mock import notification_mock

RELEASES = Path(__file__).parent / "releases"
PARTS = """readings meals doses activity sleep events logs foods imports forecast forecasts model
    models alerts alert-rules shares audit"""


def answers(client, paths):
    return {path: client.get(path).raise_for_status().json() for path in paths}


def keep(folder, scratch):
    settings = Settings(data_dir=scratch, food_table="book", notify_networks="127.0.0.1/32")
    glycast = Glycast(settings, open_database(settings))
    patient = glycast.add_user()
    with notification_mock() as phone:
        fill(patient, glycast.add_user("clinician"), phone, glycast.run_jobs)
    login = {"email": patient.user.email, "password": PASSWORD, "device": "later version"}
    paths = [ME, *(f"{ME}/{part}" for part in PARTS.split())]
    then = {"time": now(), "login": login, "answers": answers(patient, paths)}
    backup.back_up(glycast.db, scratch / "backup")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "answers.json.gz").write_bytes(gzip.compress(json.dumps(then).encode()))
    (folder / "backup.gz").write_bytes(gzip.compress((scratch / "backup").read_bytes()))
    (folder / "export.zip").write_bytes(patient.get(f"{ME}/export").content)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        keep(RELEASES / sys.argv[1], Path(scratch))
