"""Asking for the insulin warning to be judged again, without waiting for the next reading."""

from collections.abc import Iterable

from sqlalchemy import Connection

from glycast.domain.entries import Dose, DoseKind, Entry, Meal
from glycast.domain.insulin import LONGEST_ACTION_SECONDS
from glycast.domain.jobs import JobKind
from glycast.domain.time import now
from glycast.storage.jobs import jobs


def entries_changed(connection: Connection, patient_key: int, entries: Iterable[Entry]) -> None:
    """Call it in the transaction that adds, corrects or removes them, with old and new values."""
    since = now() - LONGEST_ACTION_SECONDS
    if any(entry.time >= since and _moves_the_warning(entry) for entry in entries):
        jobs.enqueue(connection, JobKind.FORECAST, patient_key, {"times": []})


def _moves_the_warning(entry: Entry) -> bool:
    # A loop sets a new rate with every reading, and each reading is judged anyway.
    is_injection = isinstance(entry, Dose) and entry.kind is not DoseKind.BASAL_RATE
    return is_injection or isinstance(entry, Meal)
