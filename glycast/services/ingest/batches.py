"""What storing a batch of any kind begins with."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from glycast.domain.ingest import IngestResult, Unreadable
from glycast.domain.time import HOUR, Instant

T = TypeVar("T")

_GAP_BETWEEN_SPANS_SECONDS = 12 * HOUR


def valid_items(
    items: Sequence[T | Unreadable], check: Callable[[T], None], result: IngestResult
) -> list[tuple[int, T]]:
    """The items that pass, with their indices. The others are rejected in `result`."""
    valid = []
    for index, item in enumerate(items):
        if isinstance(item, Unreadable):
            result.reject(index, item.reason)
            continue
        try:
            check(item)
        except ValueError as error:
            result.reject(index, str(error))
        else:
            valid.append((index, item))
    return valid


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
