"""What a table of patients' rows says of itself, for retention and export.

Erasure and backup need no rule: they take every table, and find a patient's rows by the column
`patient_key` or `user_key`.
"""

from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from sqlalchemy import Table

from glycast.storage.engine.catalogue import all_metadata


class Rules(NamedTuple):
    # The column that gives a row's age, in seconds or, if its name ends in _ms, milliseconds.
    # None if retention leaves the rows alone.
    aged_by: str | None
    # Columns that no export holds. Such a table's rows are not carried to another server.
    secrets: Collection[str] = ()
    is_exported: bool = True


def rules(
    aged_by: str | None, secrets: Collection[str] = (), is_exported: bool = True
) -> dict[str, Rules]:
    """For a table's `info`."""
    return {"rules": Rules(aged_by, secrets, is_exported)}


_AGED_BY = {
    "time": """activity doses events logs meals motion_uprights notes reading_claims readings
        sleep""",
    "based_on": "forecasts",
    "changed_ms": "removals",
    "created_at": "imports model_versions",
    "day": "daily_errors",
    "end": "activities motion_recordings",
    "raised_at": "alerts",
    "received_at": "refused_uploads",
    "time_ms": "nightscout_documents",
    # Settings, grants and the record of access stay. The rest of these go within days anyway.
    None: """audit invitations jobs motion_models motion_uploads nightscout_copies reading_devices
        reviews saved_foods shares stamps team_members team_offers watches weeks""",
}
# For the tables whose definitions give no rules.
_LISTED = {name: Rules(column) for column, names in _AGED_BY.items() for name in names.split()} | {
    "alert_deliveries": Rules("queued_at", ["token"]),
    "channels": Rules(None, ["url"]),
    # An upload waits there only until its readings are in their own tables.
    "import_files": Rules(None, is_exported=False),
    "push_keys": Rules(None, is_exported=False),
}


@cache
def by_table() -> dict[str, Rules]:
    """Of every table that holds users' rows. A test fails while one is missing."""
    tables = all_metadata().tables.values()
    return _LISTED | {table.name: table.info["rules"] for table in tables if "rules" in table.info}


def of(table: Table) -> Rules:
    """The table may be of an older revision, and one that has gone since."""
    return by_table().get(table.name, Rules(None))
