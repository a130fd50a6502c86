import pytest
from sqlalchemy import bindparam, select, text

from glycast.domain.users import Role
from glycast.storage.accounts.users import users
from glycast.storage.engine.database import UNAVAILABLE, Database
from glycast.storage.engine.prepared import Prepared

_patients = Prepared(
    select(users.c.role, users.c.key > bindparam("after")).where(users.c.role == Role.PATIENT)
)


def test_rows_have_the_types_that_sqlalchemy_would_give(db, patient):
    with db.read() as connection:
        [(role, is_later)] = _patients.run(connection, after=0)
    assert role is Role.PATIENT
    assert is_later is True


def test_a_lost_connection_is_reported_as_unavailable_and_replaced(postgres):
    db = Database(postgres.new_database())
    with pytest.raises(UNAVAILABLE), db.write() as connection:
        Prepared(text("SELECT pg_terminate_backend(pg_backend_pid())")).run(connection)
    with db.write() as connection:
        assert Prepared(text("SELECT 1")).run(connection) == [(1,)]
    db.close()
