"""What an import keeps so that its rows can be read in another zone."""

from typing import NamedTuple


class Stretch(NamedTuple):
    """From one face of a device's clock to another, both included, it kept this zone's time.

    A face is what the clock showed, as seconds since 1970.
    """

    first: int
    last: int
    zone: str


class ReadingEdit(NamedTuple):
    """What a patient made of the reading in one row of a file."""

    file: str
    row: int
    # None if they deleted it.
    mg_dl: float | None
