"""`from`, `to`, `limit` and `cursor`, the same on every list."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, TypeVar

from fastapi import Depends, Query

from glycast.api.native.shared.fields import GlucoseUnit, QueryTime
from glycast.domain.errors import InvalidInputError
from glycast.domain.time import END_OF_TIME, Instant

T = TypeVar("T")

MAX_PAGE_ITEMS = 10_000


@dataclass(frozen=True, slots=True)
class Span:
    start: Instant
    end: Instant


@dataclass(frozen=True, slots=True)
class Page:
    # The time of the first item, and what orders items that share it.
    first: tuple[Instant, str]
    end: Instant
    limit: int

    @property
    def fetch_limit(self) -> int:
        """The one extra item shows whether there is a next page, and where it begins."""
        return self.limit + 1

    def cut(
        self, fetched: list[T], position: Callable[[T], tuple[Instant, str]]
    ) -> tuple[list[T], str | None]:
        if len(fetched) <= self.limit:
            return fetched, None
        time, tiebreak = position(fetched[self.limit])
        return fetched[: self.limit], urlsafe_b64encode(f"{time} {tiebreak}".encode()).decode()


def _position(cursor: str) -> tuple[Instant, str]:
    try:
        time, tiebreak = urlsafe_b64decode(cursor).decode().split(" ", 1)
        if abs(int(time)) < END_OF_TIME and "\0" not in tiebreak:
            return int(time), tiebreak
    except ValueError:
        pass
    raise InvalidInputError("cursor: is not the `next` of an earlier page")


async def _span(
    start: Annotated[QueryTime | None, Query(alias="from", description="Inclusive")] = None,
    end: Annotated[QueryTime | None, Query(alias="to", description="Exclusive")] = None,
) -> Span:
    span = Span(-END_OF_TIME if start is None else start, END_OF_TIME if end is None else end)
    if start is not None and end is not None and start > end:
        raise InvalidInputError("from: must not be after `to`")
    return span


SpanQuery = Annotated[Span, Depends(_span)]
UnitQuery = Annotated[GlucoseUnit, Query(description="The unit of glucose in the answer")]


async def _page(
    span: SpanQuery,
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE_ITEMS)] = MAX_PAGE_ITEMS,
    cursor: Annotated[str | None, Query(description="The `next` of the page before")] = None,
) -> Page:
    return Page(_position(cursor) if cursor else (span.start, ""), span.end, limit)


PageQuery = Annotated[Page, Depends(_page)]
