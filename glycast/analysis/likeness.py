"""How sure it is that two records, or two groups of them, are of one event."""

import re
from collections.abc import Iterable, Sequence
from enum import IntEnum
from itertools import product
from typing import Any, NamedTuple, TypeAlias

from glycast.analysis.duplicates import CUT_SECONDS, same_glucose
from glycast.domain.entries import Dose, DoseKind, Entry, Event, EventKind, Meal
from glycast.domain.ingest import SCHEDULE, Source
from glycast.domain.stored_entries import Stored
from glycast.domain.time import MINUTE

Records: TypeAlias = Sequence[Stored[Any]]


class Likeness(IntEnum):
    DIFFERENT = 0
    # Both count, and the patient is asked.
    POSSIBLE = 1
    # They are linked, and the patient is asked.
    LIKELY = 2
    SAME = 3


class _Tolerance(NamedTuple):
    amount: float
    share: float = 0

    def allows(self, first: float, second: float) -> bool:
        allowed = max(self.amount, self.share * max(first, second))
        return round(abs(first - second), 3) <= allowed


class _Amounts(NamedTuple):
    # As exports round, as people say it, as they guess it, and as far as it is worth a question.
    recorded: _Tolerance
    spoken: _Tolerance
    guessed: _Tolerance
    remote: _Tolerance
    # A loop gives equal small boluses all day, so those are never pointed out.
    least_pointed_out: float


_UNITS = _Amounts(
    _Tolerance(0.05), _Tolerance(0.15, 0.05), _Tolerance(0.15, 0.05), _Tolerance(0.15, 0.3), 0.5
)
_CARBS_G = _Amounts(
    _Tolerance(0.5), _Tolerance(2, 0.1), _Tolerance(5, 0.25), _Tolerance(10, 0.6), 3
)
_UNITS_PER_HOUR = _Tolerance(0.01)

# A pump may log a wizard's carbs alone, and again with their bolus.
_REPEAT_SECONDS = 10
# Some apps report a sensor's start anew with every reading, and nobody starts two so quickly.
_SENSOR_START_SECONDS = 30 * MINUTE
# The clocks of two devices.
_DRIFT_SECONDS = 10 * MINUTE
# People say when they ate or dosed only roughly.
_SPOKEN_SECONDS, _LIKELY_SECONDS, _NEAR_SECONDS = 5 * MINUTE, 10 * MINUTE, 15 * MINUTE
_TWIN_SECONDS = 30 * MINUTE
_FURTHEST_SECONDS = 45 * MINUTE
_FILLERS = frozenset({"and", "the", "with", "some", "carbs", "slice", "slices", "glass", "cup"})


def reach_seconds(entry: Entry) -> int:
    """How far away a record of the same event can be."""
    if _amount(entry) is not None or isinstance(entry, Event):
        return _FURTHEST_SECONDS
    return CUT_SECONDS if isinstance(entry, Dose) else 0


def repeat_seconds(entry: Entry, may_repeat: bool) -> int:
    """How far apart one device's equal records are one event. 0 is never."""
    if isinstance(entry, Event) and entry.kind is EventKind.SENSOR_CHANGE:
        return _SENSOR_START_SECONDS
    is_telling = isinstance(entry, Event) or _is_large(entry)
    return _REPEAT_SECONDS if may_repeat and is_telling else 0


def of_events(first: Records, second: Records, repeats_within: int | None = None) -> Likeness:
    """`repeats_within` is given if `first` is one record that has just arrived."""
    pairs = list(product(first, second))
    if any(a.id in b.provenance.apart or b.id in a.provenance.apart for a, b in pairs):
        return Likeness.DIFFERENT
    # Where both have a device's record, those are the better witnesses.
    if devices := [(a, b) for a, b in pairs if not (a.is_by_person or b.is_by_person)]:
        for a, b in devices:
            # A schedule only fills the gaps between what apps upload.
            if a.source is b.source and SCHEDULE in (a.sender, b.sender):
                return Likeness.DIFFERENT
            if a.origin == b.origin:
                return _of_one_device(a.said, b.said, repeats_within or 0)
        found = max(_of_devices(a, b) for a, b in devices)
    else:
        found = max(_with_person(a, b, repeats_within is not None) for a, b in pairs)
    if any(a.is_by_person and b.is_by_person for a, b in pairs):
        return min(found, Likeness.POSSIBLE)
    return found


def of_edited(person: Stored[Any], device: Stored[Any]) -> Likeness:
    """For two that are linked. Correcting the amount of a dose does not make it two doses."""
    first, second = person.corrected, device.corrected
    amounts = product(*({_amount(r.said), _amount(r.corrected)} for r in (person, device)))
    return max(_person_and_device(first, second, person, *pair) for pair in amounts)


def can_be_one(first: Entry, second: Entry) -> bool:
    """Whatever their values: a rate is never an injection, nor a note a meter value."""
    if isinstance(first, Event) and isinstance(second, Event):
        return first.kind is second.kind
    return reach_seconds(first) == reach_seconds(second)


def are_recorded_alike(first: Stored[Any], second: Stored[Any]) -> bool:
    """Whether they differ by no more than an export's rounding, in any form that they have had."""
    pairs = product(first.versions, second.versions)
    return first.fingerprint == second.fingerprint or any(
        _seconds_apart(a, b) <= CUT_SECONDS and _same_values(a, b) for a, b in pairs
    )


def _of_one_device(first: Entry, second: Entry, within: int) -> Likeness:
    seconds = _seconds_apart(first, second)
    is_near = seconds <= within and within > 0
    return Likeness.SAME if is_near and _same_values(first, second) else Likeness.DIFFERENT


def _of_devices(first: Stored[Any], second: Stored[Any]) -> Likeness:
    if are_recorded_alike(first, second):
        return Likeness.SAME
    a, b = first.corrected, second.corrected
    if found := _of_one_device(a, b, repeat_seconds(a, may_repeat=False)):
        return found
    have_one_clock = first.device == second.device != ""
    is_near = _seconds_apart(a, b) <= _DRIFT_SECONDS and not have_one_clock
    is_possible = is_near and _is_large(a) and _same_values(a, b)
    return Likeness.POSSIBLE if is_possible else Likeness.DIFFERENT


def _with_person(new: Stored[Any], old: Stored[Any], has_arrived: bool) -> Likeness:
    # A person who enters something sees the other as it is now. Otherwise, that the two were alike
    # before a correction is still a reason to ask.
    is_being_entered = has_arrived and new.is_by_person
    earlier = [old.corrected] if is_being_entered else old.versions
    if new.is_by_person and old.is_by_person:
        return max(_of_people(a, b) for a, b in product(new.versions, earlier))
    person, device = (new, old) if new.is_by_person else (old, new)
    found = _best(person, [person.corrected], [device.corrected])
    if has_arrived and device is new and _is_in_file(device, person):
        return Likeness.SAME
    if not is_being_entered:
        most = Likeness.LIKELY if has_arrived else Likeness.POSSIBLE
        found = max(found, min(_best(person, person.versions, device.versions), most))
    return min(found, Likeness.POSSIBLE) if person.provenance.is_separate else found


def _is_in_file(device: Stored[Any], person: Stored[Any]) -> bool:
    """An export of Glycast's own holds a person's entry as it was, to the second."""
    return device.source is Source.IMPORT and any(
        one.time == device.entry.time and _same_values(one, device.entry) for one in person.versions
    )


def _best(person: Stored[Any], told: Iterable[Entry], recorded: Iterable[Entry]) -> Likeness:
    pairs = product(told, recorded)
    return max(_person_and_device(a, b, person, _amount(a), _amount(b)) for a, b in pairs)


def _person_and_device(
    told: Entry, recorded: Entry, person: Stored[Any], first: float | None, second: float | None
) -> Likeness:
    seconds, is_spoken = _seconds_apart(told, recorded), person.source is Source.LOG
    if first is None or second is None:
        is_near = seconds <= (_LIKELY_SECONDS if is_spoken else CUT_SECONDS)
        return Likeness.SAME if is_near and _same_values(told, recorded) else Likeness.DIFFERENT
    amounts = _amounts_of(told)
    if not (_differ_in_kind(told, recorded) or _differ_in_name(told, recorded)):
        if seconds <= CUT_SECONDS and amounts.recorded.allows(first, second):
            return Likeness.SAME
        # A meal's carbs are often estimated from its foods, and then being close proves little.
        sure = amounts.recorded if isinstance(told, Meal) else amounts.spoken
        if is_spoken and seconds <= _SPOKEN_SECONDS and sure.allows(first, second):
            return Likeness.SAME
        if is_spoken and seconds <= _LIKELY_SECONDS and amounts.guessed.allows(first, second):
            return Likeness.LIKELY
    if seconds <= _NEAR_SECONDS:
        allowed = amounts.spoken if _differ_in_kind(told, recorded) else amounts.remote
        is_possible = allowed.allows(first, second)
    else:
        is_possible = seconds <= _FURTHEST_SECONDS and amounts.guessed.allows(first, second)
        is_possible &= not _differ_in_kind(told, recorded)
    return Likeness.POSSIBLE if is_possible else Likeness.DIFFERENT


def _of_people(first: Entry, second: Entry) -> Likeness:
    is_twin = (
        _is_large(first)
        and _seconds_apart(first, second) <= _TWIN_SECONDS
        and not _differ_in_kind(first, second)
        and _amounts_of(first).spoken.allows(_amount(first) or 0, _amount(second) or 0)
    )
    return Likeness.POSSIBLE if is_twin else Likeness.DIFFERENT


def _same_values(first: Entry, second: Entry) -> bool:
    match first, second:
        case Meal(), Meal():
            return _CARBS_G.recorded.allows(first.carbs_g, second.carbs_g)
        case Dose(units_per_hour=None), Dose(units_per_hour=None):
            is_near = _UNITS.recorded.allows(first.units or 0, second.units or 0)
            return is_near and not _differ_in_kind(first, second)
        case Dose(units=None), Dose(units=None):
            return _UNITS_PER_HOUR.allows(first.units_per_hour or 0, second.units_per_hour or 0)
        case Event(), Event():
            return first.kind is second.kind and _same_event(first, second)
    return first == second


def _same_event(first: Event, second: Event) -> bool:
    if first.mg_dl is not None and second.mg_dl is not None:
        return same_glucose(first.mg_dl, second.mg_dl)
    same_text = first.text == second.text or None in (first.text, second.text)
    return (
        (same_text or first.kind is EventKind.SENSOR_CHANGE)
        and first.ketones_mmol_l == second.ketones_mmol_l
        and first.duration_minutes == second.duration_minutes
        and same_glucose(first.target_low_mg_dl or 0, second.target_low_mg_dl or 0)
    )


def _differ_in_kind(first: Entry, second: Entry) -> bool:
    if isinstance(first, Dose) and isinstance(second, Dose):
        return first.kind is not second.kind and DoseKind.UNKNOWN not in (first.kind, second.kind)
    return False


def _differ_in_name(first: Entry, second: Entry) -> bool:
    """Both name a food or a brand, and the names have no word in common."""
    words, others = _words_of(first), _words_of(second)
    return bool(words and others) and words.isdisjoint(others)


def _words_of(entry: Entry) -> set[str]:
    name = getattr(entry, "description", None) or getattr(entry, "brand", None) or ""
    return {word[:4] for word in re.findall(r"[^\W\d]{3,}", name.lower()) if word not in _FILLERS}


def _amount(entry: Entry) -> float | None:
    if isinstance(entry, Meal):
        return entry.carbs_g
    return entry.units if isinstance(entry, Dose) else None


def _amounts_of(entry: Entry) -> _Amounts:
    return _CARBS_G if isinstance(entry, Meal) else _UNITS


def _is_large(entry: Entry) -> bool:
    return (_amount(entry) or 0) >= _amounts_of(entry).least_pointed_out


def _seconds_apart(first: Entry, second: Entry) -> int:
    return abs(first.time - second.time)
