"""The values that count for an event of which several sources have told."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from glycast.domain.entries import DoseKind
from glycast.domain.ingest import E, Source
from glycast.domain.stored_entries import Stored

# One source may know these of an event, and another not.
_DETAILS = ("protein_g", "fat_g", "description", "kind", "brand", "text", "duration_minutes")
_NOT_KNOWN = (None, DoseKind.UNKNOWN)


def counted_values(records: Sequence[Stored[E]]) -> E:
    """The best witness's, filled in from the others, under the patient's corrections."""
    best, *others = (record.said for record in sorted(records, key=_doubt))
    values: dict[str, Any] = {}
    for name in _DETAILS if others else ():
        if name in best.__slots__ and getattr(best, name) in _NOT_KNOWN:
            known = (value for other in others if (value := getattr(other, name)) not in _NOT_KNOWN)
            values[name] = next(known, getattr(best, name))
    for record in reversed(records):
        values |= record.corrections
    return replace(best, **values) if values else best


def _doubt(record: Stored[Any]) -> int:
    """A file rounds what its device knew, and a memory is rougher than either."""
    if record.provenance.first_said:
        return 0
    if record.source is Source.IMPORT:
        return 3
    if not record.is_by_person:
        return 1
    return 4 if record.source is Source.LOG or record.provenance.is_linked_by_hand else 2
