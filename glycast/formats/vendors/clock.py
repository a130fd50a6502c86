"""Times as a file writes them.

What a row's time means can depend on a later row, so each is first kept as a `Stamp`.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from glycast.domain.errors import InvalidInputError, TooLargeError
from glycast.domain.time import DAY, END_OF_TIME, HOUR, MINUTE, Instant
from glycast.formats.vendors.cells import large_number, quoted
from glycast.formats.vendors.dates import WrittenDate, read_date, separator_of, settle_order
from glycast.formats.vendors.options import DateOrder

# The day's place in the clock's list, times DAY, plus the seconds into that day.
Stamp: TypeAlias = int
Ints: TypeAlias = NDArray[np.int64]

_MOST_DAYS = 100_000
_TIME_OF_DAY = re.compile(
    r"[\st_-]?(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*(?:([ap])\.?\s?m\.?)?"
    r"\s*(z|utc|gmt)?\s*(?:([+-])(\d\d?):?(\d\d)?)?\s*"
)
# Spreadsheets count days from 1899-12-30.
_SERIAL_OF_1970 = 25_569
_SERIALS = (30_000, 80_000)
_UNIX_SECONDS = (6e8, 5e9)
_EXACT_DIGITS = 9
_START_OF_1900 = -2_208_988_800
_DATE_IN_TEXT = re.compile(r"\b\d\d?[-/]\d\d?[-/]\d{4}\b")


class Clock:
    def __init__(self, given_order: DateOrder | None, now: Instant) -> None:
        self._given_order, self._today = given_order, now // DAY
        # By the date, as written or in days since 1970, and the UTC offset, None if local.
        self._places: dict[tuple[str | int, int | None], int] = {}
        self._dates: dict[str, WrittenDate] = {}
        self._hints: list[WrittenDate] = []
        self._serial_digits = 0
        # Set to 0 by formats whose times are in UTC even where they do not say so.
        self.unstated_offset: int | None = None
        self.date_order: DateOrder | None = None

    def stamp(self, text: str) -> Stamp:
        """Raises ValueError for text that is no time under any date order."""
        cut = text.find(":") - 2
        if cut < 0:
            return self._from_number(text)
        seconds, offset = _time_of_day(text[cut:])
        return self._on(text[:cut], self.unstated_offset if offset is None else offset) + seconds

    def at_instant(self, instant: Instant) -> Stamp:
        # An unset clock counts from 1970.
        if 0 <= instant < 365 * DAY or not _START_OF_1900 <= instant < END_OF_TIME:
            raise ValueError("time: is not a real date; check the device's clock")
        return self._on(instant // DAY, 0) + instant % DAY

    def at_wall(self, wall: int) -> Stamp:
        """`wall` is the clock's face, as seconds since 1970."""
        return self._on(wall // DAY, self.unstated_offset) + wall % DAY

    def take_hints(self, cells: Iterable[str]) -> None:
        """Dates in a title, which the vendor writes in the order of the rows' dates."""
        for text in _DATE_IN_TEXT.findall(" ".join(cells)):
            with suppress(ValueError):
                self._hints.append(read_date(text))

    def deduce(self, order: DateOrder) -> None:
        """For a format whose own rules show the order. An option still comes first."""
        self._given_order = self._given_order or order

    def settle(self) -> None:
        """Call it after the last row. Raises if the date order is still in doubt."""
        if 0 < self._serial_digits < _EXACT_DIGITS:
            raise InvalidInputError(
                "The times are a spreadsheet's day numbers, rounded too far to tell the minute. "
                "Format them as date and time, and save the file again."
            )
        dates = list(self._dates.values())
        open_dates = [written for written in dates if not written.is_plain]
        if not self._given_order and open_dates and all(len(w.days) > 1 for w in open_dates):
            # A spreadsheet that has rewritten the rows' dates leaves the title as it was.
            dates += [h for h in self._hints if separator_of(h) == separator_of(open_dates[0])]
        self.date_order = settle_order(dates, self._given_order, self._today)

    def walls(self, stamps: Ints) -> tuple[Ints, NDArray[np.bool_]]:
        """Each time, and whether it is local. One that is not is already an instant."""
        starts = [self._day_number(day) * DAY - (offset or 0) for day, offset in self._places]
        is_local = np.array([offset is None for _, offset in self._places], np.bool_)
        places, seconds = np.divmod(stamps, DAY)
        seconds += np.array(starts, np.int64)[places]
        return seconds, is_local[places]

    def _day_number(self, day: str | int) -> int:
        if isinstance(day, int):
            return day
        written = self._dates[day]
        if written.is_plain or self.date_order is None:
            return next(iter(written.days.values()))
        return written.days[self.date_order]

    def _on(self, day: str | int, offset: int | None) -> Stamp:
        place = self._places.get((day, offset))
        if place is None:
            if len(self._places) == _MOST_DAYS:
                raise TooLargeError(f"The file has more than {_MOST_DAYS:,} different dates.")
            if isinstance(day, str):
                self._dates[day] = read_date(day)
            place = self._places[day, offset] = len(self._places)
        return place * DAY

    def _from_number(self, text: str) -> Stamp:
        if not text.strip():
            raise ValueError("time: is missing")
        try:
            value = large_number(text, "time")
        except ValueError:
            value = 0
        digits = sum(map(str.isdecimal, text.lower().partition("e")[0]))
        if _SERIALS[0] < value < _SERIALS[1]:
            self._serial_digits = max(self._serial_digits, digits)
            return self.at_wall(round((value - _SERIAL_OF_1970) * DAY))
        # Fewer digits are what a spreadsheet has left of it, as in 1.77542E+12.
        for seconds in (value, value / 1000) if digits >= _EXACT_DIGITS else ():
            if _UNIX_SECONDS[0] < seconds < _UNIX_SECONDS[1]:
                return self.at_instant(int(seconds))
        raise ValueError(f"time: {quoted(text)} is not a date with a time of day")


@lru_cache(maxsize=2 * DAY)
def _time_of_day(text: str) -> tuple[int, int | None]:
    """Seconds since midnight, and the UTC offset if there is one."""
    if found := _TIME_OF_DAY.fullmatch(text.lower()):
        hours, minutes, seconds = (int(part or 0) for part in found.group(1, 2, 3))
        half, utc, sign, offset_hours, offset_minutes = found.groups()[3:]
        offset = int(offset_hours or 0) * HOUR + int(offset_minutes or 0) * MINUTE
        if hours <= (12 if half else 23) and max(minutes, seconds) < 60 and offset <= 14 * HOUR:
            hours = hours % 12 + 12 * (half == "p") if half else hours
            stated = (-offset if sign == "-" else offset) if utc or sign else None
            return hours * HOUR + minutes * MINUTE + seconds, stated
    raise ValueError(f"time: {quoted(text.strip())} is not a time of day")
