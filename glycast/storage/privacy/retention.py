"""Which rows age, and by which column."""

from sqlalchemy import Connection, Table, select

from glycast.domain.nightscout import Collection
from glycast.domain.time import Instant
from glycast.storage.accounts.users import users
from glycast.storage.privacy import patient_rows, rules

# An app's profile and food list are in force however long ago they were written.
_TIMELESS_COLLECTIONS = (Collection.PROFILE, Collection.FOOD, Collection.SETTINGS)


def aged_by() -> dict[str, str]:
    """The column that gives the age of each table's rows, by the table's name."""
    return {name: one.aged_by for name, one in rules.by_table().items() if one.aged_by}


def delete_some(connection: Connection, table: Table, patient_key: int, before: Instant) -> bool:
    """One slice of what is older than that. False if there was none."""
    time = table.c[aged_by()[table.name]]
    per_second = 1000 if time.name.endswith("_ms") else 1
    expired = [table.c.patient_key == patient_key, time < before * per_second]
    if table.name == "nightscout_documents":
        expired.append(table.c.collection.not_in([str(name) for name in _TIMELESS_COLLECTIONS]))
    if table.name == "model_versions":
        in_service = select(users.c.model_version).where(users.c.key == patient_key)
        expired.append(table.c.version.is_distinct_from(in_service.scalar_subquery()))
    return patient_rows.delete_some(connection, table, *expired)
