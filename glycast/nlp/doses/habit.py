"""Weighing a dose against those that the patient has taken before."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from glycast.domain.draft import DraftDose
from glycast.domain.entries import Dose, DoseKind

# With no habit to go by, more than this is asked about.
_LARGE_UNITS = {DoseKind.BOLUS: 25, DoseKind.UNKNOWN: 25}
_LARGE_DAILY_UNITS = 80
# Unnamed insulin of this size, taken with no food, is as likely to be long-acting as a bolus.
_AMBIGUOUS_UNITS = 12
_DOSES_FOR_A_HABIT = 3
_DAILY_KINDS = (DoseKind.LONG_ACTING, DoseKind.INTERMEDIATE, DoseKind.PREMIXED)


def _amounts(past: Sequence[Dose], *kinds: DoseKind) -> list[float]:
    return [dose.units for dose in past if dose.kind in kinds and dose.units]


def _is_near(units: float, amounts: Sequence[float], share: float) -> bool:
    return any(abs(units - amount) <= share * amount for amount in amounts)


def with_likely_kind(
    dose: DraftDose, past: Sequence[Dose], is_with_food: bool
) -> tuple[DraftDose, str | None]:
    """For insulin that was not named: a bolus, unless it might be the long-acting dose."""
    if dose.units is None:
        return dose, None
    boluses = _amounts(past, DoseKind.BOLUS)
    if _is_near(dose.units, _amounts(past, *_DAILY_KINDS)[-14:], 0.15):
        return dose, f"Were the {dose.units:g} units a bolus, or your long-acting insulin?"
    if not is_with_food and dose.units >= _AMBIGUOUS_UNITS and dose.units > max(boluses, default=0):
        return dose, None
    return replace(dose, kind=DoseKind.BOLUS), None


def unusual_size(dose: DraftDose, past: Sequence[Dose]) -> str | None:
    if dose.units is None:
        return None
    kind = DoseKind.BOLUS if dose.kind is DoseKind.UNKNOWN else dose.kind
    amounts = sorted(_amounts(past, kind))
    if len(amounts) < _DOSES_FOR_A_HABIT:
        is_large = dose.units > _LARGE_UNITS.get(dose.kind, _LARGE_DAILY_UNITS)
        return f"{dose.units:g} units is a large dose. Is that right?" if is_large else None
    if kind in _DAILY_KINDS:
        is_unusual = not _is_near(dose.units, amounts, 0.35)
    else:
        # Not the very largest, so that one slip on the record does not excuse the next; and not a
        # percentile, which a closed loop's many tiny boluses would drag down.
        high = amounts[-1 - min(2, len(amounts) // 10)]
        is_unusual = dose.units > max(2 * high, high + 3)
    if not is_unusual:
        return None
    return f"{dose.units:g} units is far from your usual {median(amounts):g}. Is that right?"
