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
    # Pulled from Dexcom Share or LibreLinkUp.
    VENDOR = "vendor"


# The sender of a record that its app or import has taken back, and so may send again.
WITHDRAWN = "(withdrawn)"
# The sender of the rates that are worked out from a pump's profile.
SCHEDULE = "schedule"


class Origin(NamedTuple):
    """Who tells of an event. One device's records are different events, unless it repeats one."""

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
    # Whether its device may have told of the same event seconds before, under another id.
    may_repeat: bool = False
    device: str = ""
    # A person's answers: it is the event with this id, or none of those that are near it.
    same_as: str | None = None
    is_separate: bool = False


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


class LinkState(StrEnum):
    LINKED = "linked"
    # They count once, but it is not certain.
    UNCONFIRMED = "unconfirmed"
    # Both count.
    POSSIBLE_COPY = "possible_copy"


@dataclass(frozen=True, slots=True)
class Link:
    """An item of a batch, and another record that is or may be of the same event."""

    index: int
    id: str
    other_id: str
    state: LinkState
    text: str


@dataclass(slots=True)
class IngestResult:
    accepted: int = 0
    duplicates: int = 0
    rejected: list[Rejection] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)

    @classmethod
    def of(cls, verdicts: list[Verdict]) -> "IngestResult":
        result = cls(verdicts.count(ACCEPTED), verdicts.count(DUPLICATE))
        if result.accepted + result.duplicates < len(verdicts):
            result.rejected = [Rejection(i, v.reason) for i, v in enumerate(verdicts) if v.reason]
        return result
