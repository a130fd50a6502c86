"""What storing a batch of any kind begins with."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from glycast.domain.ingest import ACCEPTED, Unreadable, Verdict
from glycast.domain.time import HOUR, Instant

T = TypeVar("T")

_GAP_BETWEEN_SPANS_SECONDS = 12 * HOUR


def first_verdicts(items: Sequence[T | Unreadable], check: Callable[[T], None]) -> list[Verdict]:
    """ACCEPTED for each item that passes, until a search for copies says otherwise."""
    verdicts: list[Verdict] = [ACCEPTED] * len(items)
    for index, item in enumerate(items):
        if isinstance(item, Unreadable):
            verdicts[index] = item.reason
            continue
        try:
            check(item)
        except ValueError as error:
            verdicts[index] = str(error)
    return verdicts


def spans_around(times: Iterable[Instant], margin: int) -> Iterator[tuple[Instant, Instant]]:
    """Where to look for earlier copies, without reading the years between two stray items."""
    ordered = sorted(times)
    start = previous = ordered[0]
    for time in ordered:
        if time - previous > _GAP_BETWEEN_SPANS_SECONDS:
            yield start - margin, previous + margin + 1
            start = time
        previous = time
    yield start - margin, previous + margin + 1
