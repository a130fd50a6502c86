"""The timeline in Glycast's own export: a ZIP with a file of JSON Lines for each table."""

import re
from functools import cache, partial
from typing import Any

from pydantic import TypeAdapter, ValidationError

from glycast.domain.entries import ENTRY_TYPES, Reading
from glycast.domain.glucose import Unit
from glycast.formats.vendors.findings import Findings, storable
from glycast.formats.vendors.json_lists import Document, JsonFormat
from glycast.formats.vendors.placing import at_time

_MEMBER = re.compile(r"(?:^|/)(?:tables/(\w+)\.jsonl|glycast-export\.json)$")
_KINDS: dict[str, type] = {"readings": Reading, **ENTRY_TYPES}


def is_other_table(member: str) -> bool:
    """Accounts, models and uploaders' documents are no part of a timeline."""
    found = _MEMBER.search(member)
    return found is not None and found[1] not in _KINDS


def format_of(member: str) -> JsonFormat | None:
    found = _MEMBER.search(member)
    if not found or found[1] not in _KINDS:
        return None
    return JsonFormat("Glycast export", lambda _: True, partial(_read_row, _KINDS[found[1]]))


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _read_row(kind: type, row: Document, found: Findings) -> None:
    if row.get("deleted") or row.get("merged_into"):
        return found.leave_out("deleted entries, and copies of counted ones")
    if kind is Reading:
        time, mg_dl = _validated(kind, (row.get("time"), row.get("mg_dl")))
        found.state_unit(Unit.MG_DL)
        return found.reading(found.clock.at_instant(time), mg_dl)
    entry = _validated(kind, {k: storable(v) if type(v) is str else v for k, v in row.items()})
    own_id = str(row["id"]) if "id" in row else None
    found.add(at_time(entry, found.clock.at_instant(entry.time)), own_id)


def _validated(kind: type, values: object) -> Any:
    try:
        return _adapter(kind).validate_python(values)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise ValueError(f"{error['loc'][0]}: {error['msg']}") from None
