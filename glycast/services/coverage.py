"""How complete a patient's readings are."""

from glycast.analysis.coverage import Coverage, coverage_of
from glycast.analysis.trace import CONTEXT_SECONDS, weighted
from glycast.domain.time import Instant
from glycast.domain.users import Patient
from glycast.storage import traces
from glycast.storage.database import Database


def coverage(db: Database, patient: Patient, start: Instant, end: Instant) -> Coverage:
    with db.read() as connection:
        around = traces.between(
            connection, patient.key, start - CONTEXT_SECONDS, end + CONTEXT_SECONDS
        )
    return coverage_of(weighted(*around), start, end)
