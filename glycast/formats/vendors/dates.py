"""Which of a date's numbers is the day. The whole file answers, never one row."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import date
from functools import cache
from typing import NamedTuple

from babel.dates import get_month_names

from glycast.domain.errors import InvalidInputError
from glycast.formats.vendors.cells import quoted, word
from glycast.formats.vendors.options import DateOrder

_UNIX_EPOCH = date(1970, 1, 1).toordinal()
_LANGUAGES = ("en", "de", "es", "fr", "it", "nl", "pt", "ro", "sv")
_FIELD = r"(\d{1,4}|[^\W\d_]{3,10})"
_DATE = re.compile(rf"{_FIELD}[-/., 年]+{_FIELD}[-/., 月]+(\d{{1,4}})[-t.,_ 日]*")
_NAMES = {
    DateOrder.DMY: "day first",
    DateOrder.MDY: "month first",
    DateOrder.YMD: "year first",
}


class WrittenDate(NamedTuple):
    text: str
    # Days since 1970, under each order that gives a real date.
    days: Mapping[DateOrder, int]
    # Its form gives its order, as in 2026-03-04 and 4 Mar 2026.
    is_plain: bool


def read_date(text: str) -> WrittenDate:
    found = _DATE.fullmatch(text.strip().lower())
    days, is_plain = {}, False
    if found:
        first, second, third = found.groups()
        is_plain = len(first) > 2 or second.isalpha()
        for order in _possible_orders(first, second, third):
            fields = dict(zip(order, (first, second, third), strict=True))
            with suppress(ValueError):
                days[order] = _day_number(fields["Y"], fields["M"], fields["D"])
    if not days:
        raise ValueError(f"time: {quoted(text.strip())} is not a date")
    return WrittenDate(text.strip(), days, is_plain)


def _possible_orders(first: str, second: str, third: str) -> list[DateOrder]:
    if first.isalpha():
        return [DateOrder.MDY]
    if len(first) == 4:
        return [DateOrder.YMD]
    if second.isalpha():
        return [DateOrder.DMY]
    return list(DateOrder) if len(third) == 2 else [DateOrder.DMY, DateOrder.MDY]


def _day_number(year: str, month: str, day: str) -> int:
    full_year = int(year) + (2000 if len(year) == 2 else 0)
    if not 1900 <= full_year < 2200:
        raise ValueError
    month_number = _months().get(word(month), 0) if month.isalpha() else int(month)
    return date(full_year, month_number, int(day)).toordinal() - _UNIX_EPOCH


@cache
def _months() -> dict[str, int]:
    names = (
        (word(name), number)
        for language in _LANGUAGES
        for width in ("abbreviated", "wide")
        for number, name in get_month_names(width, locale=language).items()
    )
    return dict(names) | {"sept": 9, "mrz": 3}


def settle_order(
    dates: Collection[WrittenDate], given: DateOrder | None, today: int
) -> DateOrder | None:
    """The order of the dates that are not plain; None if all are."""
    open_dates = [written for written in dates if not written.is_plain]
    if not open_dates:
        return None
    if given:
        if against := next((written for written in open_dates if given not in written.days), None):
            raise InvalidInputError(f"date_order: {quoted(against.text)} cannot be {_NAMES[given]}")
        return given
    orders = [order for order in DateOrder if all(order in each.days for each in open_dates)]
    if not orders:
        raise InvalidInputError(_mixed_orders(open_dates))
    # No country writes the month first between dots.
    if DateOrder.DMY in orders and all(separator_of(written) == "." for written in open_dates):
        orders = [order for order in orders if order is not DateOrder.MDY]
    days = {order: [written.days[order] for written in open_dates] for order in orders}
    orders = [order for order in orders if max(days[order]) <= today + 1] or orders
    if len(orders) > 1 and DateOrder.YMD in orders and _year_outruns_day(days[DateOrder.YMD]):
        orders.remove(DateOrder.YMD)
    if differing := next((w for w in open_dates if len({w.days[o] for o in orders}) > 1), None):
        choices = " or ".join(_NAMES[order] for order in orders)
        raise InvalidInputError(
            f"date_order: {quoted(differing.text)} could be {choices}, and no other date in the "
            "file settles it. Choose which, and import it again."
        )
    return orders[0]


def separator_of(written: WrittenDate) -> str:
    return written.text.lstrip("0123456789")[:1]


def _year_outruns_day(days: list[int]) -> bool:
    """Read year first, 21/01/16 and 22/01/16 would be one day of the month in two years."""
    dates = [date.fromordinal(day + _UNIX_EPOCH) for day in days]
    return len({each.year for each in dates}) > len({each.day for each in dates})


def _mixed_orders(dates: list[WrittenDate]) -> str:
    first = min(dates, key=lambda written: len(written.days))
    other = next(written for written in dates if next(iter(first.days)) not in written.days)
    return (
        f"The file mixes date orders, as in {quoted(first.text)} and {quoted(other.text)}. "
        "A spreadsheet does this on saving: import the file as it was exported."
    )
