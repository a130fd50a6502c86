"""What storing a batch of any kind begins with."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import compress, count
from operator import sub
from typing import TypeVar

from glycast.domain.ingest import ACCEPTED, Unreadable, Verdict, rejected
from glycast.domain.time import DAY, Instant

T = TypeVar("T")

_LONGEST_SPAN_SECONDS = 7 * DAY


def first_verdicts(items: Sequence[T | Unreadable], check: Callable[[T], None]) -> list[Verdict]:
    """ACCEPTED for each item that passes, until a search for copies says otherwise."""
    verdicts: list[Verdict] = [ACCEPTED] * len(items)
    for index, item in enumerate(items):
        if isinstance(item, Unreadable):
            verdicts[index] = rejected(item.reason)
            continue
        try:
            check(item)
        except ValueError as error:
            verdicts[index] = rejected(str(error))
    return verdicts


def spans(times: Sequence[Instant], margin: int) -> Iterator[slice]:
    """Cuts ordered times into runs, each of which is compared with what is stored around it.

    A run is short and has no long gap, so what is read stays in proportion to what was sent.
    """
    start = 0
    while start < len(times):
        end = bisect_right(times, times[start] + _LONGEST_SPAN_SECONDS, start)
        run = times[start:end]
        gaps = compress(count(start + 1), map((2 * margin).__lt__, map(sub, run[1:], run)))
        for cut in (*gaps, end):
            yield slice(start, cut)
            start = cut
