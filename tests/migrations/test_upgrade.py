from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from glycast.domain.errors import ConflictError
from glycast.migrations.upgrade import upgrade
from glycast.storage.engine.catalogue import all_metadata
from glycast.storage.engine.sqlite import is_safe


def test_the_revisions_build_the_tables_that_the_code_uses(db):
    with db.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), all_metadata()) == []


@pytest.mark.slow
@pytest.mark.parametrize("way", ["embedded", "at_scale"])
def test_processes_that_start_together_migrate_once(request, way):
    deployment = request.getfixturevalue(way)
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(deployment.command, ["migrate"] * 3))
    assert [result.stderr for result in results] == [""] * 3


def test_a_database_from_a_newer_version_is_left_alone(db):
    with db.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(ConflictError, match="newer"):
        upgrade(db.engine)


def test_only_sqlite_builds_without_the_wal_race_are_used():
    safe = [(3, 44, 6), (3, 50, 7), (3, 51, 3), (3, 54, 0)]
    unsafe = [(3, 40, 1), (3, 44, 5), (3, 45, 9), (3, 50, 6), (3, 51, 2)]
    assert [version for version in safe + unsafe if is_safe(version)] == safe
