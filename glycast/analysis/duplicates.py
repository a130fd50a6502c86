"""When two records, from two origins, are of one event."""

from glycast.domain.entries import Dose, DoseKind, Entry, Event, Meal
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

# Exports round to whole grams, and to a tenth of a unit.
RECORDED_CARBS_G = 0.5
RECORDED_UNITS = 0.05
RECORDED_UNITS_PER_HOUR = 0.01

# People say when they ate or dosed, and how much, only roughly.
SPOKEN_SECONDS = 20 * MINUTE
SPOKEN_DOSE_UNITS = 0.15
SPOKEN_DOSE_SHARE = 0.05
SPOKEN_CARBS_G = 2.0
SPOKEN_CARBS_SHARE = 0.10
FURTHEST_ECHO_SECONDS = SPOKEN_SECONDS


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


def is_echo(first: Entry, first_source: Source, second: Entry, second_source: Source) -> bool:
    spoken = Source.LOG in (first_source, second_source)
    if abs(first.time - second.time) > (SPOKEN_SECONDS if spoken else CUT_SECONDS):
        return False
    match first, second:
        case Dose(), Dose():
            return _same_dose(first, second, spoken)
        case Meal(), Meal():
            allowed = (SPOKEN_CARBS_G, SPOKEN_CARBS_SHARE) if spoken else (RECORDED_CARBS_G, 0)
            return _near(first.carbs_g, second.carbs_g, *allowed)
        case Event(), Event():
            return _same_event(first, second)
    return first == second


def _same_dose(first: Dose, second: Dose, spoken: bool) -> bool:
    allowed = (SPOKEN_DOSE_UNITS, SPOKEN_DOSE_SHARE) if spoken else (RECORDED_UNITS, 0)
    return (
        (first.kind is second.kind or DoseKind.UNKNOWN in (first.kind, second.kind))
        and _near(first.units, second.units, *allowed)
        and _near(first.units_per_hour, second.units_per_hour, RECORDED_UNITS_PER_HOUR)
    )


def _same_event(first: Event, second: Event) -> bool:
    if first.kind is not second.kind:
        return False
    if first.mg_dl is not None and second.mg_dl is not None:
        return same_glucose(first.mg_dl, second.mg_dl)
    same_text = first.text == second.text or None in (first.text, second.text)
    return same_text and first.ketones_mmol_l == second.ketones_mmol_l


def _near(first: float | None, second: float | None, amount: float, share: float = 0) -> bool:
    if first is None or second is None:
        return first is second
    return round(abs(first - second), 3) <= max(amount, share * max(first, second))
