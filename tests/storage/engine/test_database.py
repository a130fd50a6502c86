from contextlib import closing

import pytest
from sqlalchemy import make_url, text

from glycast.storage.engine.database import UNAVAILABLE, Database
from tests.support.servers import wait_for


def database_with(postgres, *settings):
    url = postgres.new_database()
    with postgres.connect() as connection:
        for setting in settings:
            connection.execute(f"ALTER DATABASE {make_url(url).database} SET {setting}")
    return closing(Database(url))


def test_a_commit_that_skips_the_disk_leaves_the_next_one_durable(db):
    asked = "PRAGMA synchronous" if db.is_sqlite else "SHOW synchronous_commit"
    settings = []
    for durable in (False, True):
        with db.write(durable) as connection:
            settings.append(connection.scalar(text(asked)))
    assert settings == ([1, 2] if db.is_sqlite else ["off", "on"])


def test_a_write_does_not_depend_on_the_servers_defaults(postgres):
    defaults = ("synchronous_commit = off", "default_transaction_isolation = 'repeatable read'")
    asked = ("synchronous_commit", "transaction_isolation", "idle_in_transaction_session_timeout")
    with database_with(postgres, *defaults) as db, db.write() as connection:
        found = [connection.scalar(text(f"SHOW {name}")) for name in asked]
    assert found == ["on", "read committed", "30s"]


def test_a_standby_that_refuses_writes_is_unavailable_so_that_phones_retry(postgres):
    with (
        database_with(postgres, "default_transaction_read_only = on") as db,
        pytest.raises(UNAVAILABLE),
        db.write() as connection,
    ):
        connection.execute(text("CREATE TABLE one (n int)"))


def test_a_transaction_that_the_server_ended_is_unavailable_and_the_next_works(postgres):
    with database_with(postgres) as db:
        with pytest.raises(UNAVAILABLE), db.write() as connection:
            connection.execute(text("SET LOCAL idle_in_transaction_session_timeout = 1"))
            wait_for(lambda: connection.scalar(text("SELECT false")))
        with db.write() as connection:
            assert connection.scalar(text("SELECT 1")) == 1


def test_the_address_overrules_the_connections_defaults(postgres):
    with closing(Database(f"{postgres.new_database()}?connect_timeout=9")) as db, db.read() as to:
        given = to.connection.driver_connection.info.get_parameters()
    assert (given["connect_timeout"], given["keepalives_idle"]) == ("9", "15")
