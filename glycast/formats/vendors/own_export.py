"""The timeline in Glycast's own export: a ZIP with a file of JSON Lines for each table."""

import re
from functools import cache, partial
from typing import Any

from pydantic import TypeAdapter, ValidationError

from glycast.domain.entries import ENTRY_TYPES, Reading
from glycast.domain.glucose import Unit
from glycast.domain.ingest import Source
from glycast.formats.vendors.findings import Findings, storable
from glycast.formats.vendors.json_lists import Document, JsonFormat
from glycast.formats.vendors.placing import at_time

NAME = "Glycast export"
_MEMBER = re.compile(r"(?:^|/)(?:tables/(\w+)\.jsonl|glycast-export\.json)$")
_KINDS: dict[str, type] = {"readings": Reading, **ENTRY_TYPES}
_DEVICES = "reading_devices"
_MOST_NAMES = 1000


def is_other_table(member: str) -> bool:
    """Accounts, models and uploaders' documents are no part of a timeline."""
    found = _MEMBER.search(member)
    return found is not None and found[1] not in (*_KINDS, _DEVICES)


class Tables:
    """Reads one export. Its devices' names come before their readings."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def format_of(self, member: str) -> JsonFormat | None:
        if not (found := _MEMBER.search(member)) or is_other_table(member):
            return None
        readers = {_DEVICES: self._read_device, "readings": self._read_reading}
        read = readers.get(found[1]) or partial(_read_entry, _KINDS[found[1]])
        return JsonFormat(NAME, lambda _: True, read)

    def _read_device(self, row: Document, _: Findings) -> None:
        number, name = str(row.get("number")), str(row.get("name") or "")
        if len(self._names) < _MOST_NAMES:
            self._names[number] = f"{name} #{number}" if name in self._names.values() else name

    def _read_reading(self, row: Document, found: Findings) -> None:
        if row.get("deleted"):
            return found.leave_out("deleted readings")
        time, mg_dl = _validated(Reading, (row.get("time"), row.get("mg_dl")))
        number, lane = str(row.get("device", "")), row.get("lane")
        found.device = self._names.get(number, number) + (f" ({lane})" if lane else "")
        # The same sensor is then followed as before: live ones first, each in the order met.
        rank = f"{row.get('source') == Source.IMPORT:d} {number:>10} {lane}"
        found.rank_device(rank)
        found.stated_unit = Unit.MG_DL
        return found.reading(found.clock.at_instant(time), mg_dl)


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _read_entry(kind: type, row: Document, found: Findings) -> None:
    if row.get("deleted") or row.get("merged_into"):
        return found.leave_out("deleted entries, and copies of counted ones")
    entry = _validated(kind, {k: storable(v) if type(v) is str else v for k, v in row.items()})
    own_id = str(row["id"]) if "id" in row else None
    return found.add(at_time(entry, found.clock.at_instant(entry.time)), own_id)


def _validated(kind: type, values: object) -> Any:
    try:
        return _adapter(kind).validate_python(values)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise ValueError(f"{error['loc'][0]}: {error['msg']}") from None
