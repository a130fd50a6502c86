"""What follows a change of doses or meals: the insulin is judged again, without a reading."""

from collections.abc import Iterable

from sqlalchemy import Connection

from glycast.domain.entries import Dose, DoseKind, Entry, Meal
from glycast.domain.jobs import JobKind
from glycast.domain.time import now
from glycast.models.forecast.insulin_notes import DOSES_NEEDED_SECONDS
from glycast.models.forecast.physiology.therapy import history_end
from glycast.storage.forecasts import therapies
from glycast.storage.jobs import jobs


def entries_changed(connection: Connection, patient_key: int, changed: Iterable[Entry]) -> None:
    """Call it in the transaction that adds, corrects or removes them, with old and new values."""
    at, entries = now(), list(changed)
    if (oldest := min((entry.time for entry in entries), default=at)) < history_end(at):
        therapies.forget_if_later_than(connection, patient_key, oldest)
    if any(at - entry.time < DOSES_NEEDED_SECONDS and _moves_a_warning(entry) for entry in entries):
        jobs.enqueue(connection, JobKind.FORECAST, patient_key, {"times": []})


def _moves_a_warning(entry: Entry) -> bool:
    # A loop sets a new rate with every reading, and each reading is judged anyway.
    is_injection = isinstance(entry, Dose) and entry.kind is not DoseKind.BASAL_RATE
    return is_injection or isinstance(entry, Meal)
