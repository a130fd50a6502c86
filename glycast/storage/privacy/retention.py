"""Which rows age, and by which column."""

from sqlalchemy import Connection, Table, delete, func, select

from glycast.domain.nightscout import Collection
from glycast.domain.time import DAY, Instant
from glycast.storage.accounts.users import users

AGED_BY = {
    "activities": "end",
    "activity": "time",
    "alert_deliveries": "queued_at",
    "alerts": "raised_at",
    "daily_errors": "day",
    "doses": "time",
    "events": "time",
    "forecasts": "based_on",
    "imports": "created_at",
    "logs": "time",
    "meals": "time",
    "model_versions": "created_at",
    "motion_recordings": "end",
    "motion_uprights": "time",
    "nightscout_documents": "time_ms",
    "notes": "time",
    "reading_claims": "time",
    "readings": "time",
    "refused_uploads": "received_at",
    "removals": "changed_ms",
    "sleep": "time",
}
# Short transactions, so that uploads never wait for years of rows to go.
_SLICE_SECONDS = 10 * DAY
# An app's profile and food list are in force however long ago they were written.
_TIMELESS_COLLECTIONS = (Collection.PROFILE, Collection.FOOD, Collection.SETTINGS)


def delete_oldest(connection: Connection, table: Table, patient_key: int, before: Instant) -> bool:
    """One slice of what is older than that. False when there is none."""
    time = table.c[AGED_BY[table.name]]
    per_second = 1000 if time.name.endswith("_ms") else 1
    expired = [table.c.patient_key == patient_key, time < before * per_second]
    if table.name == "nightscout_documents":
        expired.append(table.c.collection.not_in([str(name) for name in _TIMELESS_COLLECTIONS]))
    if table.name == "model_versions":
        in_service = select(users.c.model_version).where(users.c.key == patient_key)
        expired.append(table.c.version.is_distinct_from(in_service.scalar_subquery()))
    oldest = connection.scalar(select(func.min(time)).where(*expired))
    if oldest is not None:
        connection.execute(
            delete(table).where(*expired, time < oldest + _SLICE_SECONDS * per_second)
        )
    return oldest is not None
