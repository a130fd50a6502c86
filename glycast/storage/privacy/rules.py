"""What a table of patients' rows says of itself, for retention and export.

Erasure and backup need no rule: they take every table, and find a patient's rows by the column
`patient_key` or `user_key`.
"""

from collections.abc import Collection
from functools import cache
from typing import NamedTuple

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


@cache
def declared() -> dict[str, Rules]:
    """By the table's name."""
    tables = all_metadata().tables
    return {name: table.info["rules"] for name, table in tables.items() if "rules" in table.info}
