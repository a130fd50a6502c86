"""What goes into the ingest service, and what it answers."""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import Generic, NamedTuple, TypeVar

from glycast.domain.entries import Entry
from glycast.domain.time import Instant

E = TypeVar("E", bound=Entry)


class Source(StrEnum):
    """The route by which something arrived."""

    API = "api"
    LOG = "log"
    NIGHTSCOUT = "nightscout"
    IMPORT = "import"
    FHIR = "fhir"


class Origin(NamedTuple):
    """Who tells of an event. One origin's entries are never taken for copies of one another."""

    source: Source
    # The import's id, or the app that uploads.
    sender: str = ""
    # The sensor, pump or pen, where the sender names one.
    device: str = ""


class Upload(NamedTuple):
    """A reading with the Nightscout document that it came in, which is kept to be read back."""

    time: Instant
    mg_dl: float
    device: str
    document: str


class Unreadable(NamedTuple):
    """Holds the place of an item that could not be read, so that indices stay the sender's."""

    reason: str


@dataclass(frozen=True, slots=True)
class Sent(Generic[E]):
    entry: E
    id: str | None = None


class Outcome(Enum):
    ACCEPTED = auto()
    DUPLICATE = auto()
    REJECTED = auto()


class Verdict(NamedTuple):
    """What became of one item. Only a rejection has a reason, which names the field and cause."""

    outcome: Outcome
    reason: str = ""


ACCEPTED, DUPLICATE = Verdict(Outcome.ACCEPTED), Verdict(Outcome.DUPLICATE)


def rejected(reason: str) -> Verdict:
    return Verdict(Outcome.REJECTED, reason)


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

    @classmethod
    def of(cls, verdicts: list[Verdict]) -> "IngestResult":
        result = cls(verdicts.count(ACCEPTED), verdicts.count(DUPLICATE))
        if result.accepted + result.duplicates < len(verdicts):
            result.rejected = [Rejection(i, v.reason) for i, v in enumerate(verdicts) if v.reason]
        return result
