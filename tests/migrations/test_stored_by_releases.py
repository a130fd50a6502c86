"""What each release stored opens, whole, in this version. CONTRIBUTING.md says how to add one."""

import gzip
import json
import re

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from glycast.services.privacy import archive, backup
from glycast.storage.engine.catalogue import all_metadata
from tests.migrations.keep_release import RELEASES, answers, keep

pytestmark = pytest.mark.slow

FOLDERS = sorted(RELEASES.iterdir())


def holds(new, old):
    """Answers may gain fields, but must lose and change nothing."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == pytest.approx(old, abs=0.02) if isinstance(old, float) else new == old


def kept(folder):
    return json.loads(gzip.decompress((folder / "answers.json.gz").read_bytes()))


def check_its_database(glycast, folder, tmp_path, set_clock):
    then = kept(folder)
    set_clock(then["time"])
    with gzip.open(folder / "backup.gz") as file:
        backup.restore(glycast.db, file, False, tmp_path)
    with glycast.db.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), all_metadata()) == []
    client = glycast.anonymous()
    token = client.post("/v1/tokens", json=then["login"]).json()["token"]
    client.headers["Authorization"] = f"Bearer {token}"
    now = answers(client, then["answers"])
    assert [path for path, old in then["answers"].items() if not holds(now[path], old)] == []


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_its_database_gives_the_same_answers(glycast, folder, tmp_path, set_clock):
    check_its_database(glycast, folder, tmp_path, set_clock)


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_the_next_release_can_be_kept(glycast, tmp_path, set_clock):
    keep(tmp_path / "next", tmp_path / "scratch")
    check_its_database(glycast, tmp_path / "next", tmp_path, set_clock)


def test_every_release_in_the_changelog_is_kept():
    changelog = (RELEASES.parents[2] / "CHANGELOG.md").read_text()
    assert set(re.findall(r"^## ([\d.]+) ", changelog, re.MULTILINE)) == {f.name for f in FOLDERS}


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_its_export_still_imports(glycast, folder, tmp_path):
    assert archive.adopt(glycast.db, folder / "export.zip", tmp_path).model_version == 1
