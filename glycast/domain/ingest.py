"""What goes into the ingest service, and what it answers."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Generic, NamedTuple, TypeVar

from glycast.domain.entries import Entry

E = TypeVar("E", bound=Entry)


class Source(StrEnum):
    """The route by which something arrived."""

    API = "api"
    LOG = "log"


class Unreadable(NamedTuple):
    """Holds the place of an item that could not be read, so that indices stay the sender's."""

    reason: str


@dataclass(frozen=True, slots=True)
class Sent(Generic[E]):
    entry: E
    id: str | None = None


@dataclass(frozen=True, slots=True)
class Rejection:
    index: int
    reason: str


@dataclass(slots=True)
class IngestResult:
    accepted: int = 0
    duplicates: int = 0
    rejected: list[Rejection] = field(default_factory=list)

    def reject(self, index: int, reason: str) -> None:
        self.rejected.append(Rejection(index, reason))
