"""Removing an account and every trace of it."""

from sqlalchemy import Column, Connection, Table, Text, delete, select, update

from glycast.domain.ids import new_id
from glycast.domain.time import Instant, now
from glycast.domain.users import User
from glycast.storage.alerts import alerts
from glycast.storage.audit import audit
from glycast.storage.database import Database
from glycast.storage.schema import Time, metadata
from glycast.storage.teams import team_members, teams
from glycast.storage.users import users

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
        # secure_delete misses the stale copies that SQLite leaves when it rebalances a page.
        connection.exec_driver_sql("VACUUM")
        if db.is_sqlite and connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
            return  # A long read, such as a backup, still holds them.
    with db.write() as connection:
        connection.execute(delete(scrubs).where(scrubs.c.id.in_(request_ids)))
