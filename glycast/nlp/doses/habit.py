"""Weighing a dose against those that the patient has taken before."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from glycast.domain import dose_checks
from glycast.domain.draft import DraftDose
from glycast.domain.entries import Dose, DoseKind
from glycast.nlp.lang import say

# Unnamed insulin of this size, taken with no food, is as likely to be long-acting as a bolus.
_AMBIGUOUS_UNITS = 12


def with_likely_kind(
    dose: DraftDose, past: Sequence[Dose], is_with_food: bool, language: str
) -> tuple[DraftDose, str | None]:
    """For insulin that was not named: a bolus, unless it might be the long-acting dose."""
    if dose.units is None:
        return dose, None
    boluses = dose_checks.amounts_of(past, DoseKind.BOLUS)
    if dose_checks.is_like_the_daily_dose(dose.units, past):
        return dose, say("bolus_or_long", language, dose.units)
    if not is_with_food and dose.units >= _AMBIGUOUS_UNITS and dose.units > max(boluses, default=0):
        return dose, None
    return replace(dose, kind=DoseKind.BOLUS), None


def unusual_size(dose: DraftDose, past: Sequence[Dose], language: str) -> str | None:
    if dose.units is None or not dose_checks.unusual_size(dose.kind, dose.units, past):
        return None
    if usual := dose_checks.habit_of(dose.kind, past):
        return say("unusual_dose", language, dose.units, median(usual))
    return say("large_dose", language, dose.units)
