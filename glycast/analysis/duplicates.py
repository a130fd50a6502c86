"""When two readings are copies of one."""

from glycast.domain.ingest import Source
from glycast.domain.time import MINUTE, Instant

# Two apps stamp one sensor's reading seconds apart; the fastest sensors give one a minute.
SAME_READING_SECONDS = 30
# Many exports cut the seconds off.
CUT_SECONDS = MINUTE - 1
# Rounding to a tenth of a mmol/L moves a value by up to 0.9 mg/dL.
SAME_READING_MG_DL = 1.0
# Makers take a mmol/L for 18, 18.016 or 18.018 mg/dL, which tells at high values.
CONVERSION_SHARE = 0.001


def same_glucose(first_mg_dl: float, second_mg_dl: float) -> bool:
    allowed = SAME_READING_MG_DL + CONVERSION_SHARE * first_mg_dl
    return abs(first_mg_dl - second_mg_dl) <= allowed


def same_moment(
    first: Instant, first_source: Source, second: Instant, second_source: Source
) -> bool:
    """Whether two readings' times can be one sensor reading's."""
    if abs(first - second) <= SAME_READING_SECONDS:
        return True
    earlier, source = (first, first_source) if first < second else (second, second_source)
    return source is Source.IMPORT and earlier % MINUTE == 0 and abs(first - second) <= CUT_SECONDS
