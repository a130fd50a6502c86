"""The insulin that a MiniMed pump delivered, from rows that each tell a part of it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from glycast.domain.entries import Dose, DoseKind
from glycast.domain.errors import TooLargeError
from glycast.domain.time import DAY, END_OF_TIME, HOUR, MINUTE
from glycast.formats.vendors import cells
from glycast.formats.vendors.clock import Stamp
from glycast.formats.vendors.findings import Findings
from glycast.formats.vendors.headers import Header, Row
from glycast.formats.vendors.options import MAX_ENTRIES

_AUTO_BASAL_MINUTES = 5
# A Paradigm pump gives its scheduled rate only in the raw record of its start.
_RAW_RATE = re.compile(r"\bRATE=([\d.,]*\d)")
_LONGEST_BOLUS_SECONDS = 9 * HOUR


class _Kind(Enum):
    RATE = auto()
    TEMP_RATE = auto()
    TEMP_PERCENT = auto()
    TEMP_END = auto()
    SUSPEND = auto()
    RESUME = auto()
    AUTO_BASAL = auto()
    DAILY_TOTAL = auto()
    PROGRAMMED = auto()
    DELIVERED = auto()


class _Event(NamedTuple):
    time: int
    kind: _Kind
    row: int
    value: float = 0
    seconds: int = 0
    # The number and type of a bolus, which its programmed and delivered rows share.
    bolus: tuple[str, str] = ("", "")


class Pump:
    def __init__(self, found: Findings) -> None:
        self._found = found
        self._events: dict[str, list[_Event]] = {}
        self._count = 0

    def begin_section(self, header: Header) -> None:
        self._rate, self._suspend = header.find("basalrate"), header.find("suspend")
        temp = ("tempbasalamount", "tempbasaltype", "tempbasalduration")
        self._temp, self._temp_type, self._temp_duration = map(header.find, temp)
        bolus = ("bolusvolumeselected", "bolusvolumedelivered", "bolusnumber", "bolustype")
        self._selected, self._delivered, self._number, self._type = map(header.find, bolus)
        self._source = header.find("bolussource")
        self._raw_type, self._raw_values = header.find("rawtype"), header.find("rawvalues")

    def read_row(self, stamp: Stamp, row: Row) -> bool:
        """Whether the row told of the pump's insulin."""
        events = list(self._events_in(stamp, row))
        self._events.setdefault(self._found.device, []).extend(events)
        self._count += len(events)
        if self._count > MAX_ENTRIES:
            raise TooLargeError(f"An import takes at most {MAX_ENTRIES:,} pump events.")
        return bool(events)

    def _events_in(self, stamp: Stamp, row: Row) -> Iterator[_Event]:
        line = self._found.row
        if row[self._rate].strip():
            yield _Event(stamp, _Kind.RATE, line, cells.number(row[self._rate], "basal rate"))
        elif row[self._raw_type].strip() == "BasalProfileStart":
            rate = _RAW_RATE.search(row[self._raw_values])
            yield _Event(stamp, _Kind.RATE, line, cells.number(rate[1] if rate else "", "rate"))
        if row[self._temp].strip():
            is_percent = "percent" in cells.word(row[self._temp_type])
            amount = cells.number(row[self._temp], "temp basal")
            kind = _Kind.TEMP_PERCENT if is_percent else _Kind.TEMP_RATE
            yield _Event(stamp, kind, line, amount, _seconds(row[self._temp_duration]))
        if state := cells.word(row[self._suspend]):
            is_pumping = state.startswith(("normalpumping", "resume"))
            yield _Event(stamp, _Kind.RESUME if is_pumping else _Kind.SUSPEND, line)
        bolus = (row[self._number].strip(), cells.word(row[self._type]))
        if row[self._delivered].strip():
            units = cells.number(row[self._delivered], "insulin")
            yield _Event(stamp, _delivery(row[self._source]), line, units, bolus=bolus)
        elif row[self._selected].strip():
            yield _Event(stamp, _Kind.PROGRAMMED, line, bolus=bolus)

    def finish(self) -> None:
        """Once the dates are settled. Each pump of the file has a state of its own."""
        for device, events in self._events.items():
            self._found.device = device
            if events:
                self._add_insulin(events)

    def _add_insulin(self, events: list[_Event]) -> None:
        found = self._found
        walls, _ = found.clock.walls(np.array([event.time for event in events], np.int64))
        events = [e._replace(time=w) for e, w in zip(events, walls.tolist(), strict=True)]
        # A Paradigm's file has its oldest row first, and a later pump's its newest.
        direction = 1 if events[0].time < events[-1].time else -1
        events.sort(key=lambda event: (event.time, direction * event.row))
        for (wall, _), (found.row, units) in _boluses(events).items():
            found.add(Dose(found.clock.at_wall(wall), DoseKind.BOLUS, round(units, 3)))
        for found.row, wall, units_per_hour, minutes in _basal_rates(events):
            found.basal_rate(found.clock.at_wall(wall), units_per_hour, minutes)
        for event in events:
            if event.kind is _Kind.DAILY_TOTAL:
                found.leave_out("daily totals of automatic insulin, which have no time of day")


def _delivery(source: str) -> _Kind:
    if (said := cells.word(source)).endswith(("autobasal", "microbolus")):
        return _Kind.AUTO_BASAL
    return _Kind.DAILY_TOTAL if said.endswith("autoinsulin") else _Kind.DELIVERED


def _seconds(duration: str) -> int:
    parts = duration.strip().split(":")
    if len(parts) not in (2, 3) or not all(part.isdecimal() and len(part) < 3 for part in parts):
        raise ValueError(f"temp basal duration: {cells.quoted(duration)} is not h:mm:ss")
    return sum(int(part) * unit for part, unit in zip(parts, (HOUR, MINUTE, 1), strict=False))


def _boluses(events: list[_Event]) -> dict[tuple[int, str], tuple[int, float]]:
    """The delivered amount at the programmed time. A dual wave's two parts are one dose."""
    begun: dict[tuple[str, str], int] = {}
    parts: defaultdict[tuple[int, str], dict[str, _Event]] = defaultdict(dict)
    in_order = sorted(events, key=lambda event: (event.time, event.kind is _Kind.DELIVERED))
    for event in in_order:
        if event.kind is _Kind.PROGRAMMED:
            begun[event.bolus] = event.time
        elif event.kind is _Kind.DELIVERED and event.value:
            number, part = event.bolus
            # Without a number, a programmed row can vouch for only the next delivery.
            start = (begun.get if number else begun.pop)(event.bolus, event.time)
            start = start if event.time - start <= _LONGEST_BOLUS_SECONDS else event.time
            parts[start, number][part] = event
    return {
        key: (min(e.row for e in each.values()), sum(e.value for e in each.values()))
        for key, each in parts.items()
    }


def _basal_rates(events: list[_Event]) -> Iterator[tuple[int, int, float, float | None]]:
    """Row, time, rate and minutes. On automatic days the schedule is logged, but not delivered."""
    automatic = (_Kind.AUTO_BASAL, _Kind.DAILY_TOTAL)
    automatic_days = {event.time // DAY for event in events if event.kind in automatic}
    changes = [*_manual_rates(events).items(), (END_OF_TIME, (0, 0))]
    for (wall, (row, rate)), (next_wall, (_, next_rate)) in pairwise(changes):
        if rate is None or wall // DAY in automatic_days:
            continue
        # A rate must not run on into a time whose rate the file does not give.
        end = next_wall if next_rate is None else END_OF_TIME
        if wall // DAY + 1 in automatic_days:
            end = min(end, wall - wall % DAY + DAY)
        yield row, wall, rate, None if end == END_OF_TIME else (end - wall) / MINUTE
    for event in events:
        if event.kind is _Kind.AUTO_BASAL:
            yield event.row, event.time, event.value * 60 / _AUTO_BASAL_MINUTES, _AUTO_BASAL_MINUTES


def _manual_rates(events: list[_Event]) -> dict[int, tuple[int, float | None]]:
    """The row and the rate in force from each time at which it changes; None if unknown."""
    temps = (_Kind.TEMP_RATE, _Kind.TEMP_PERCENT)
    ends = [_Event(e.time + e.seconds, _Kind.TEMP_END, e.row) for e in events if e.kind in temps]
    rates: dict[int, tuple[int, float | None]] = {}
    logged: float | None = None
    temp: _Event | None = None
    is_suspended = False
    for event in sorted([*events, *ends], key=lambda event: event.time):
        if event.kind is _Kind.RATE:
            logged = event.value
        elif event.kind in temps:
            temp = event
        elif event.kind in (_Kind.SUSPEND, _Kind.RESUME):
            is_suspended = event.kind is _Kind.SUSPEND
        elif event.kind is _Kind.TEMP_END and temp and temp.row == event.row:
            temp = None
        else:
            continue
        rates[event.time] = (event.row, 0.0 if is_suspended else _with_temp(logged, temp))
    return rates


def _with_temp(logged: float | None, temp: _Event | None) -> float | None:
    if temp is None:
        return logged
    is_absolute = temp.kind is _Kind.TEMP_RATE or temp.value == 0
    return temp.value if is_absolute else logged and logged * temp.value / 100
