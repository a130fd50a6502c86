"""Removing an account and every trace of it."""

from sqlalchemy import Column, Connection, Table, Text, delete, select, update

from glycast.domain.ids import new_id
from glycast.domain.time import Instant, now
from glycast.domain.users import User
from glycast.storage.accounts.audit import audit
from glycast.storage.accounts.teams import team_members, teams
from glycast.storage.accounts.users import users
from glycast.storage.alerts.alerts import alerts
from glycast.storage.engine.database import Database
from glycast.storage.engine.schema import Time, metadata

# SQLite rewrites its file in memory, while uploads and alerts wait: a few seconds at this size.
LARGEST_REWRITE_BYTES = 250_000_000
_WAIT_FOR_READERS_MS = 1000

scrubs = Table(
    "scrubs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("requested_at", Time, nullable=False),
)


def remove_user(connection: Connection, user: User) -> None:
    """Their own rows go by cascade. Other patients keep the fact of an access, without the name."""
    nobody = f"erased-{user.key}"
    connection.execute(update(audit).filter_by(email=user.email).values(email=nobody))
    acknowledged = update(alerts).filter_by(acknowledged_by=user.email)
    connection.execute(acknowledged.values(acknowledged_by=nobody))
    connection.execute(delete(users).filter_by(key=user.key))
    connection.execute(delete(teams).where(teams.c.id.not_in(select(team_members.c.team_id))))
    connection.execute(scrubs.insert().values(id=new_id(), requested_at=now()))


def scrub_files(db: Database, requested_before: Instant) -> None:
    """If an erasure asked for it. The request stands until the old pages are gone."""
    with db.read() as connection:
        due = select(scrubs.c.id).where(scrubs.c.requested_at < requested_before)
        if not (request_ids := connection.scalars(due).all()):
            return
        if not db.is_sqlite:
            connection.exec_driver_sql("VACUUM")
        elif not _scrub_sqlite(connection):
            return
    with db.write() as connection:
        connection.execute(delete(scrubs).where(scrubs.c.id.in_(request_ids)))


def _scrub_sqlite(connection: Connection) -> bool:
    """False while a long read, such as a backup, still holds the old pages."""
    if not _empty_wal(connection):
        return False
    size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    if connection.exec_driver_sql(size).scalar_one() > LARGEST_REWRITE_BYTES:
        return True
    # secure_delete misses the stale copies that SQLite leaves when it rebalances a page.
    connection.exec_driver_sql("VACUUM")
    return _empty_wal(connection)


def _empty_wal(connection: Connection) -> bool:
    """Writers are held up for as long as this waits."""
    usual = connection.exec_driver_sql("PRAGMA busy_timeout").scalar_one()
    connection.exec_driver_sql(f"PRAGMA busy_timeout = {_WAIT_FOR_READERS_MS}")
    try:
        return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
    finally:
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {usual}")
