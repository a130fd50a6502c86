"""Who made a secret, a channel or a vendor link, and whether it still works.

What a guardian makes for a patient names the share that allowed it, and works only while that
share does. What the patient makes names no share. Version 0.1.0 recorded no maker at all.
"""

from typing import Any, NamedTuple

from sqlalchemy import (
    Column,
    ColumnElement,
    ForeignKey,
    Integer,
    bindparam,
    exists,
    func,
    or_,
)

from glycast.domain.time import now
from glycast.storage.accounts.shares import shares
from glycast.storage.accounts.users import users
from glycast.storage.engine.schema import Time

# As a maker's key: whoever held the account before its owner proved their email.
EARLIER_HOLDER = 0


class Maker(NamedTuple):
    made_by_key: int | None
    grant_id: str | None = None


def maker_columns(outlasts_grant: bool = False) -> tuple[Column[Any], Column[Any]]:
    """A row that outlasts its grant has stopped, and waits for someone to take it over."""
    on_delete = "SET NULL" if outlasts_grant else "CASCADE"
    return (
        # Not a foreign key: erasing the maker must not make this look like the patient's own.
        Column("made_by_key", Integer),
        Column("grant_id", ForeignKey("shares.id", ondelete=on_delete), index=True),
    )


def in_force(owner: Column[int]) -> ColumnElement[bool]:
    """A condition on the table whose patient or user is in the column `owner`."""
    made_by = func.coalesce(owner.table.c.made_by_key, owner)
    grant, maker = shares.alias(), users.alias()
    at_present = bindparam("now", callable_=now, type_=Time)
    grant_holds = exists().where(
        grant.c.id == owner.table.c.grant_id,
        or_(grant.c.ends_at.is_(None), grant.c.ends_at > at_present),
    )
    is_disabled = exists().where(maker.c.key == made_by, maker.c.disabled_at.is_not(None))
    return or_(made_by == owner, grant_holds) & ~is_disabled
