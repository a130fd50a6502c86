"""Revision 0003's work on the entries that 0.1.0 stored.

0.1.0 linked any two near records, even two that people made, and kept only a fingerprint of what
an entry said before its correction.
"""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from typing import Any, TypeAlias

import sqlalchemy as sa

from glycast.formats.nightscout.fields import app_name, app_of, digest_id, own_id
from glycast.formats.nightscout.treatments import read_treatment

Row: TypeAlias = dict[str, Any]

FIELDS = {
    "meals": ("time", "carbs_g", "protein_g", "fat_g", "description"),
    "doses": ("time", "kind", "units", "units_per_hour", "duration_minutes", "brand"),
    "activity": ("time", "seconds", "steps", "counts", "heart_rate", "status"),
    "sleep": ("time", "end"),
    "events": ("time", "kind", "mg_dl", "ketones_mmol_l", "text"),
}
_PEOPLE = ("api", "log")
_SURE_SECONDS, _LIKELY_SECONDS = 5 * 60, 10 * 60
_ANOTHER = re.compile(r"\b(another|again|more|second|pen|injected)\b", re.IGNORECASE)
_NEW_EVENTS = ("Change", "Temporary Target", "Temporary Override", "Exercise")
_OLD_KINDS = ("meter_glucose", "ketones", "note", "sensor_change")


def run(connection: sa.Connection) -> None:
    tables = sa.MetaData()
    tables.reflect(connection, only=[*FIELDS, "logs", "nightscout_documents", "stamps"])
    for key in connection.scalars(sa.text('SELECT "key" FROM users')).all():
        patient = _Patient(connection, tables, key)
        for name in FIELDS:
            patient.rejudge(name)
        patient.add_events()


class _Patient:
    def __init__(self, connection: sa.Connection, tables: sa.MetaData, key: int) -> None:
        self._connection, self._tables, self._key = connection, tables.tables, key

    def rejudge(self, name: str) -> None:
        table = self._tables[name]
        heads = sa.select(table.c.merged_into).filter_by(patient_key=self._key)
        head_ids = set(self._connection.scalars(heads.where(table.c.merged_into.is_not(None))))
        changed: dict[str, Row] = {}
        copies: defaultdict[str, list[Row]] = defaultdict(list)
        # Epochs can run to millions, and no app edits one, so their corrections need no note.
        is_linked = table.c.merged_into.is_not(None) | table.c.id.in_(heads.correlate(None))
        for row in self._rows(name, *[is_linked] * (name == "activity")):
            is_corrected = _fingerprint(name, row) != row["fingerprint"]
            if is_corrected or row["merged_into"] or row["id"] in head_ids:
                changed[row["id"]] = row
                row["provenance"] = self._corrections(name, row) if is_corrected else {}
                copies[row["merged_into"]].append(row)
        for head_id in head_ids & changed.keys():
            self._rejudge_event(name, changed[head_id], copies[head_id])
        for row in changed.values():
            row["provenance"] = json.dumps(row["provenance"]) if row["provenance"] else None
            row["row"] = row.pop("id")
            del row["patient_key"]
        if changed:
            one = (table.c.patient_key == self._key) & (table.c.id == sa.bindparam("row"))
            self._connection.execute(table.update().where(one), list(changed.values()))

    def _rejudge_event(self, name: str, head: Row, copies: list[Row]) -> None:
        event = [head]
        for copy in sorted(copies, key=lambda row: row["changed_ms"]):
            both_are_people = copy["source"] in _PEOPLE and any(
                r["source"] in _PEOPLE for r in event
            )
            spoken = next((row for row in (copy, head) if row["source"] == "log"), None)
            seconds = abs(copy["time"] - head["time"]) if spoken else 0
            if (
                both_are_people
                or seconds > _LIKELY_SECONDS
                or (spoken and self._says_another(spoken))
            ):
                self._bring_back(name, copy, head)
                continue
            event.append(copy)
            copy["deleted"] = head["deleted"]
            if seconds > _SURE_SECONDS:
                copy["provenance"]["is_unsure"] = True
            if copy["source"] == "nightscout":
                head["edition"] = None
            if name == "doses" and head["kind"] == "unknown" != copy["kind"]:
                head["provenance"].setdefault(
                    "said", {field: head[field] for field in FIELDS[name]}
                )
                head["provenance"].get("corrections", {}).pop("kind", None)
                head["kind"], head["brand"] = copy["kind"], head["brand"] or copy["brand"]
        head["has_copies"] = len(event) > 1

    def _bring_back(self, name: str, copy: Row, head: Row) -> None:
        copy["merged_into"], copy["changed_ms"] = None, self._stamp()
        if name in ("meals", "doses") and copy["source"] != "nightscout":
            copy["edition"] = copy["changed_ms"]
        if not head["deleted"]:
            copy["possible_copy_of"] = head["id"]
            copy["provenance"]["is_unsure"] = True
            # Or the next edit of either would link them again.
            copy["provenance"]["is_separate"] = copy["source"] in _PEOPLE

    def _says_another(self, spoken: Row) -> bool:
        logs = self._tables["logs"]
        query = sa.select(logs.c.text).filter_by(id=spoken["id"].rpartition("-")[0])
        return bool(_ANOTHER.search(self._connection.scalar(query) or ""))

    def _corrections(self, name: str, row: Row) -> dict[str, Any]:
        """An uploaded document still says what was corrected. Of others, every field may be."""
        values = {field: row[field] for field in FIELDS[name]}
        document_id, _, number = row["id"].rpartition("-")
        for stored in self._documents(id=document_id) if row["source"] == "nightscout" else ():
            parts = read_treatment(json.loads(stored["document"]))
            for part in islice(parts, int(number), int(number) + 1):
                if _fingerprint(name, said := asdict(part)) == row["fingerprint"]:
                    row["first_time"] = None if part.time == row["time"] else part.time
                    differing = {f: value for f, value in values.items() if value != said[f]}
                    return {"said": said, "corrections": differing}
        return {"corrections": {f: value for f, value in values.items() if value is not None}}

    def add_events(self) -> None:
        """0.1.0 kept site changes, targets, overrides and exercise only as documents."""
        text = self._tables["nightscout_documents"].c.document
        wanted = sa.or_(*(text.contains(event_type) for event_type in _NEW_EVENTS))
        rows = []
        for stored in self._documents(wanted, deleted=False, echo_of=None):
            document = json.loads(stored["document"])
            sender = digest_id(app_of(document), (own_id(document) or ("",))[0])
            for number, part in enumerate(read_treatment(document)):
                values = asdict(part)
                if "text" in values and values["kind"] not in _OLD_KINDS:
                    # Past any number that an older part has, and within those that edits look up.
                    values |= {"id": f"{stored['id']}-{number + 1}", "patient_key": self._key}
                    values |= {
                        "source": "nightscout",
                        "sender": sender,
                        "device": app_name(document),
                    }
                    values |= {"deleted": False, "fingerprint": _fingerprint("events", values)}
                    rows.append(
                        values | {"kind": values["kind"].value, "changed_ms": self._stamp()}
                    )
        if rows:
            self._connection.execute(self._tables["events"].insert(), rows)

    def _documents(self, *conditions: Any, **equal: Any) -> list[Row]:
        return list(
            self._rows("nightscout_documents", *conditions, collection="treatments", **equal)
        )

    def _rows(self, name: str, *conditions: Any, **equal: Any) -> Iterator[Row]:
        query = self._tables[name].select().filter_by(patient_key=self._key, **equal)
        return map(dict, self._connection.execute(query.where(*conditions)).mappings())

    def _stamp(self) -> int:
        stamps = self._tables["stamps"]
        later = (
            stamps.update().filter_by(patient_key=self._key).values(last_ms=stamps.c.last_ms + 1)
        )
        return int(self._connection.scalar(later.returning(stamps.c.last_ms)) or 0)


def _fingerprint(name: str, row: Row) -> str:
    values = [
        (field, str(value) if isinstance(value, str) else float(value))
        for field in FIELDS[name]
        if (value := row.get(field)) is not None
    ]
    return hashlib.blake2b(ascii(values).encode(), digest_size=12).hexdigest()
