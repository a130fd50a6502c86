"""Whom a clinician writes for. A team keeps what was written for it, whoever comes and goes."""

from typing import Any

from sqlalchemy import Column, Connection, ForeignKey, Text, func

from glycast.storage.accounts import shares, teams
from glycast.storage.accounts.users import get, users

# For a query that has an outer join to the author.
AUTHOR_NAME = func.coalesce(users.c.name, users.c.email, "A former colleague")


def audience_column(**options: Any) -> Column[str]:
    """A team's id, or a clinician's own. Such rows go when that team or account does."""
    return Column("audience", Text, nullable=False, **options)


def author_column() -> Column[int]:
    return Column("clinician_key", ForeignKey("users.key", ondelete="SET NULL"), index=True)


def of_work_on(connection: Connection, patient_key: int, clinician_key: int) -> list[str]:
    """The clinician's teams that the patient shares with, or their only team, or themselves."""
    if caring := shares.teams_caring(connection, clinician_key, patient_key):
        return caring
    own = teams.ids_of_member(connection, clinician_key)
    return own if len(own) == 1 else [get(connection, clinician_key).id]
