"""When two records are of one event."""

from glycast.domain.entries import Dose, DoseKind, Entry, Reading
from glycast.domain.ingest import Source
from glycast.domain.time import MINUTE

# Two apps stamp one sensor's reading seconds apart; the fastest sensors give one a minute.
SAME_READING_SECONDS = 30
# A tenth of a mmol/L is 1.8 mg/dL, so rounding to it moves a value by up to 0.9.
SAME_READING_MG_DL = 1.0

# People say when they dosed, and how much, only roughly.
SPOKEN_DOSE_SECONDS = 20 * MINUTE
SPOKEN_DOSE_UNITS = 0.15
SPOKEN_DOSE_SHARE = 0.05
FURTHEST_ECHO_SECONDS = SPOKEN_DOSE_SECONDS


def same_reading(first: Reading, second: Reading) -> bool:
    close = abs(first.time - second.time) <= SAME_READING_SECONDS
    return close and abs(first.mg_dl - second.mg_dl) <= SAME_READING_MG_DL


def is_echo(first: Entry, first_source: Source, second: Entry, second_source: Source) -> bool:
    """Whether two sources tell of one event. Within one source, two entries are two events."""
    if first_source is second_source or Source.LOG not in (first_source, second_source):
        return False
    return isinstance(first, Dose) and isinstance(second, Dose) and _same_dose(first, second)


def _same_dose(first: Dose, second: Dose) -> bool:
    if first.units is None or second.units is None:
        return False
    allowed_units = max(SPOKEN_DOSE_UNITS, SPOKEN_DOSE_SHARE * max(first.units, second.units))
    return (
        (first.kind is second.kind or DoseKind.UNKNOWN in (first.kind, second.kind))
        and abs(first.time - second.time) <= SPOKEN_DOSE_SECONDS
        and round(abs(first.units - second.units), 3) <= allowed_units
    )
