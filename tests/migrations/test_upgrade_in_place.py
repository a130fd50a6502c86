"""A database as 0.1.0 left it is upgraded where it is. A restore would go by way of SQLite."""

import gzip

import pytest
from sqlalchemy import select

from glycast.migrations.upgrade import upgrade
from glycast.services.accounts import logins
from glycast.services.privacy.backup import file_engine
from glycast.services.startup import connect
from glycast.storage.accounts import users
from glycast.storage.privacy import copying
from tests.migrations.keep_release import RELEASES, answers
from tests.migrations.test_stored_by_releases import holds, kept
from tests.support.in_process import ME, Glycast

FOLDER = RELEASES / "0.1.0"
pytestmark = pytest.mark.slow


@pytest.fixture
def db(settings, tmp_path, set_clock):
    """Not yet upgraded."""
    set_clock(kept(FOLDER)["time"])
    (file := tmp_path / "backup").write_bytes(gzip.decompress((FOLDER / "backup.gz").read_bytes()))
    database = connect(settings)
    upgrade(database.engine, "0001")
    with file_engine(file).connect() as source, database.write() as target:
        copying.replace_everything(source, target)
    yield database
    database.close()


def logged_in(glycast, email):
    with glycast.db.read() as connection:
        user = users.find(connection, email=email)
    client = glycast.anonymous()
    client.headers["Authorization"] = f"Bearer {logins.issue_token(glycast.db, user, 'test')[1]}"
    return client


def test_it_gives_the_same_answers_and_asks_who_made_what(settings, db):
    upgrade(db.engine)
    then = kept(FOLDER)
    patient = logged_in(Glycast(settings, db), then["login"]["email"])
    now = answers(patient, then["answers"])
    assert [path for path, old in then["answers"].items() if not holds(now[path], old)] == []
    held = patient.get(f"{ME}/holdings").json()["holdings"]
    assert {one["kind"] for one in held} == {"share", "uploader", "channel"}
    assert all(one["needs_review"] and one["in_force"] for one in held)


def test_notes_and_reviews_go_to_the_team_that_cared_for_the_patient(settings, db):
    with db.write() as connection:
        old = copying.tables_in(connection)

        def add(table, **row):
            return connection.execute(old[table].insert(), row).inserted_primary_key[0]

        [(patient_key, author_key)] = connection.execute(
            select(*old["notes"].c["patient_key", "clinician_key"])
        )
        team = connection.scalar(select(old["teams"].c.id))
        account = {"role": "clinician", "timezone": "UTC", "unit": "mg/dL", "created_at": 0}
        colleague = add("users", id="colleague", email="colleague@example.org", **account)
        add("teams", id="another", name="Another")
        for team_id, key in ((team, colleague), ("another", author_key)):
            add("team_members", team_id=team_id, user_key=key)
        add("reviews", patient_key=patient_key, clinician_key=colleague, time=1, flags="")

    upgrade(db.engine)

    with db.read() as connection:
        new = copying.tables_in(connection)
        for name in ("notes", "reviews"):
            found = connection.execute(select(*new[name].c["audience", "clinician_key"])).all()
            assert found == [(team, author_key)]
