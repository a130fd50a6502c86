"""What one source said of an event, and what has been decided about it since."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any, Generic

from glycast.domain.ingest import WITHDRAWN, E, Origin, Source
from glycast.domain.time import Instant

_NO_CORRECTIONS: Mapping[str, Any] = MappingProxyType({})


@dataclass(frozen=True, slots=True)
class Provenance(Generic[E]):
    """Most records have none of this."""

    # What the source says, where that is not the record's `entry`.
    said: E | None = None
    # What it said before its app edited it. A file may still hold that.
    first_said: E | None = None
    # The patient's own values, by field. They win over whatever any source says later.
    corrections: Mapping[str, Any] | None = None
    # The ids of records that the patient says are of other events.
    apart: tuple[str, ...] = ()
    # The person said "another", or "by pen".
    is_separate: bool = False
    is_linked_by_hand: bool = False
    # Nobody has confirmed the link, or the end of one that an edit broke.
    is_unsure: bool = False
    # The time under which pump apps were first given this meal, if it has changed since.
    shared_time: Instant | None = None
    # It is withdrawn, and the patient has not deleted it.
    returns_if_sent: bool = False


NO_PROVENANCE: Provenance[Any] = Provenance()


@dataclass(slots=True, eq=False)
class Stored(Generic[E]):
    """One source's record. Of the records of an event one is its head, and only that one counts."""

    # In a head, the values that count for the whole event.
    entry: E
    id: str
    source: Source
    # Of the entry as first sent, by which a resend is known.
    fingerprint: str
    # By the patient. The record stays, so that a resend or a copy cannot bring the event back.
    deleted: bool = False
    # The id of the event's head, in its other records.
    merged_into: str | None = None
    sender: str = ""
    # Set on every write. Clients know it as the version.
    changed_ms: int = 0
    device: str = ""
    has_copies: bool = False
    # Another head that may be the same event. Both count until the patient says.
    possible_copy_of: str | None = None
    # Tells pump apps one form of the entry from the next. None while they are not given it.
    edition: int | None = None
    provenance: Provenance[E] = NO_PROVENANCE

    @property
    def origin(self) -> Origin:
        # An app's sender is made from its name, which 0.1.0 did not keep beside it.
        is_app = self.source is Source.NIGHTSCOUT
        return Origin(self.source, self.sender, "" if is_app else self.device)

    @property
    def is_by_person(self) -> bool:
        return self.source is Source.LOG or (self.source is Source.API and not self.device)

    @property
    def is_withdrawn(self) -> bool:
        """Its source took it back. It is kept only for the patient's correction or deletion."""
        return self.sender == WITHDRAWN

    @property
    def is_counted(self) -> bool:
        return not (self.deleted or self.merged_into or self.is_withdrawn)

    @property
    def said(self) -> E:
        return self.provenance.said or self.entry

    @property
    def corrections(self) -> Mapping[str, Any]:
        return self.provenance.corrections or _NO_CORRECTIONS

    @property
    def corrected(self) -> E:
        """What this source said, with the corrections that were made to this record."""
        return replace(self.said, **self.corrections) if self.corrections else self.said

    @property
    def versions(self) -> list[E]:
        """Every form in which a copy of this record may turn up."""
        if self.provenance is NO_PROVENANCE:
            return [self.entry]
        forms = (self.corrected, self.said, self.entry, self.provenance.first_said)
        return list(dict.fromkeys(filter(None, forms)))

    def note(self, **changes: Any) -> None:
        provenance = replace(self.provenance, **changes)
        self.provenance = NO_PROVENANCE if provenance == NO_PROVENANCE else provenance

    def show(self, entry: E) -> None:
        """Changes `entry`, and keeps what was said."""
        if entry != self.entry:
            self.note(said=None if entry == self.said else self.said)
            self.entry = entry
