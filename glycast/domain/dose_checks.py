"""Signs that a dose was entered wrongly. Each check gives a question, or None.

`past` holds the patient's other injections and boluses, oldest first.
"""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from glycast.domain.entries import Dose, DoseKind
from glycast.domain.time import HOUR

DAILY_KINDS = (DoseKind.LONG_ACTING, DoseKind.INTERMEDIATE, DoseKind.PREMIXED)
KIND_NAMES = {
    DoseKind.BOLUS: "rapid-acting",
    DoseKind.LONG_ACTING: "long-acting",
    DoseKind.INTERMEDIATE: "intermediate-acting",
    DoseKind.PREMIXED: "premixed",
    DoseKind.UNKNOWN: "insulin of unknown kind",
}

# With no habit to go by, more than this is asked about.
_LARGE_UNITS = {DoseKind.BOLUS: 25, DoseKind.UNKNOWN: 25}
_LARGE_DAILY_UNITS = 80
_DOSES_FOR_A_HABIT = 3
_RECENT_DAILY_DOSES = 14


def amounts_of(past: Sequence[Dose], *kinds: DoseKind) -> list[float]:
    return [dose.units for dose in past if dose.kind in kinds and dose.units]


def is_like_the_daily_dose(units: float, past: Sequence[Dose]) -> bool:
    return _is_near(units, amounts_of(past, *DAILY_KINDS)[-_RECENT_DAILY_DOSES:], 0.15)


def habit_of(kind: DoseKind, past: Sequence[Dose]) -> list[float]:
    """The amounts that were taken before, smallest first. Empty if they are too few to go by."""
    amounts = sorted(amounts_of(past, DoseKind.BOLUS if kind is DoseKind.UNKNOWN else kind))
    return amounts if len(amounts) >= _DOSES_FOR_A_HABIT else []


def unusual_size(kind: DoseKind, units: float, past: Sequence[Dose]) -> str | None:
    if not (amounts := habit_of(kind, past)):
        is_large = units > _LARGE_UNITS.get(kind, _LARGE_DAILY_UNITS)
        return f"{units:g} units is a large dose. Is that right?" if is_large else None
    if kind in DAILY_KINDS:
        is_unusual = not _is_near(units, amounts, 0.35)
    else:
        # Not the very largest, so that one slip on the record does not excuse the next; and not a
        # percentile, which a closed loop's many tiny boluses would drag down.
        high = amounts[-1 - min(2, len(amounts) // 10)]
        is_unusual = units > max(2 * high, high + 3)
    if not is_unusual:
        return None
    return f"{units:g} units is far from your usual {median(amounts):g}. Is that right?"


def wrong_kind(dose: Dose, kind_of_brand: DoseKind, past: Sequence[Dose]) -> str | None:
    if kind_of_brand not in (dose.kind, DoseKind.UNKNOWN):
        said, known = KIND_NAMES[dose.kind], KIND_NAMES[kind_of_brand]
        return f"{dose.brand} is {known}, but this is entered as {said}. Is that right?"
    units, is_unnamed = dose.units or 0, kind_of_brand is DoseKind.UNKNOWN
    is_usual_bolus = _is_near(units, amounts_of(past, DoseKind.BOLUS), 0.15)
    may_be_daily = is_unnamed and dose.kind not in DAILY_KINDS and not is_usual_bolus
    if may_be_daily and is_like_the_daily_dose(units, past):
        return f"{units:g} units is like your long-acting dose. Was it rapid-acting insulin?"
    return None


def earlier_long_acting(dose: Dose, past: Sequence[Dose]) -> Dose | None:
    """The one that this would repeat. Someone who takes it twice a day is judged by that."""
    if dose.kind is not DoseKind.LONG_ACTING:
        return None
    others = [other for other in past if other.kind is dose.kind][-_RECENT_DAILY_DOSES:]
    gaps = [later.time - earlier.time for earlier, later in pairwise(others)]
    is_twice_daily = len(gaps) >= _DOSES_FOR_A_HABIT and median(gaps) < 18 * HOUR
    too_soon = (6 if is_twice_daily else 18) * HOUR
    near = [other for other in others if abs(other.time - dose.time) < too_soon]
    return min(near, key=lambda other: abs(other.time - dose.time), default=None)


def _is_near(units: float, amounts: Sequence[float], share: float) -> bool:
    return any(abs(units - amount) <= share * amount for amount in amounts)
