"""Lengths, counts and dates as reports write them."""

from datetime import date

UNKNOWN = "\N{EN DASH}"


def duration_text(minutes: float | None) -> str:
    if minutes is None:
        return UNKNOWN
    hours, rest = divmod(round(minutes), 60)
    return f"{hours} h {rest:02} min" if hours else f"{rest} min"


def counted(count: float, noun: str) -> str:
    return f"{count:,.10g} {noun}{'s' * (count != 1)}"


def date_text(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def weekday_text(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b}"
