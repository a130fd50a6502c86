"""Finger tests, ketones and sensor changes."""

from typing import NamedTuple

from glycast.domain.entries import EventKind
from glycast.domain.glucose import VALID_MG_DL, Unit
from glycast.nlp.doses.lookalikes import OTHER
from glycast.nlp.text.document import Doc, Span
from glycast.nlp.text.patterns import Patterns, claim, norm_at, norms, numbers_in
from glycast.nlp.text.stance import Mood, Stance

_IS = "is|was|are|were|of|at|:|=|,|-|still|now|about|says|said|shows|showed|reads|read|checked*"
_GLUCOSE = "bg|bs|bgl|bsl|glucose|sugar|sugars"
_TEST = "fingerprick|meter"
_VALUE = "# mmol|mg|mgdl? /? l|dl?"
_SENSOR = "sensor|libre|dexcom|cgm"
# Each label names an `EventKind`.
_EVENTS = Patterns(
    ketones=[f"blood? ketones level|test? {_IS} {_VALUE}", f"{_VALUE} of? ketones"],
    meter_glucose=[
        f"blood? {_GLUCOSE}? {_TEST} {_GLUCOSE}|reading? {_IS} {_VALUE}",
        f"blood? {_GLUCOSE} {_IS} {_VALUE} (|,|on|by|from|with|via? a|the|my? {_TEST} )?",
        f"{_VALUE} (|on|by|from|with|via? a|the|my? {_TEST} )?",
    ],
    sensor_change=[
        f"new|changed|replaced|swapped of? my|the|a? new? {_SENSOR}",
        f"{_SENSOR} change|changed|replaced|swapped|new",
    ],
)
# With no food or dose beside it, a glucose value is logged for its own sake.
_ALONE = Patterns(meter_glucose=f"blood? {_GLUCOSE} {_IS} {_VALUE}")
_MOST_KETONES_MMOL_L = 20
# No meter shows more in mmol/L, and hardly any reading in mg/dL is less.
_MOST_MMOL_L = 33.3
_OF_AMOUNTS = ("unit", "g", "ml", "carbs", "<insulin>")


class Told(NamedTuple):
    start: int
    said: str
    kind: EventKind
    value: float | None = None
    unit: Unit | None = None
    is_possible: bool = True


def read_events(doc: Doc, moods: list[Mood], usual_unit: Unit) -> list[Told]:
    """They are claimed as readings, so that no dose takes their numbers."""
    alone = [span for span in _ALONE.longest(doc) if len(span) == len(doc)]
    found = []
    for span in alone or _EVENTS.leftmost(doc):
        is_amount = norm_at(doc, span.end) in _OF_AMOUNTS and span[-1].meaning is not None
        if moods[span.start].stance is Stance.DONE and not is_amount:
            found.append(told := _told(span, usual_unit))
            claim(span, OTHER, "READING" if told.value is not None else "ASIDE")
    return found


def _told(span: Span, usual_unit: Unit) -> Told:
    kind, words = EventKind(span.label), norms(span)
    if kind is EventKind.SENSOR_CHANGE:
        return Told(span.start, span.text, kind)
    [number] = numbers_in(span)
    if kind is EventKind.KETONES:
        return Told(span.start, span.text, kind, number, None, number <= _MOST_KETONES_MMOL_L)
    if "mmol" in words or {"mg", "mgdl"} & set(words):
        unit = Unit.MMOL_L if "mmol" in words else Unit.MG_DL
    elif VALID_MG_DL[0] <= number <= _MOST_MMOL_L and number.is_integer():
        unit = usual_unit
    else:
        unit = Unit.MMOL_L if number <= _MOST_MMOL_L else Unit.MG_DL
    is_possible = VALID_MG_DL[0] <= unit.to_mg_dl(number) <= VALID_MG_DL[1]
    return Told(span.start, span.text, kind, number, unit, is_possible)
