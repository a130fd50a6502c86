"""Moving an import to another zone: its rows are taken off the timeline and stored again.

Other imports that hold the same rows move theirs too, or those rows would then count twice.
"""

from dataclasses import asdict, replace
from typing import Any

from glycast.domain.imports import Stretch
from glycast.domain.jobs import Job
from glycast.domain.users import Patient
from glycast.services.imports import import_batches, reading_edits, seen_rows
from glycast.services.imports.imports import existing
from glycast.storage.engine.database import Database
from glycast.storage.imports import imports
from glycast.storage.imports.imports import Import, ImportStatus
from glycast.storage.jobs import jobs

_REMOVING_SHARE = 0.3


def move(db: Database, job: Job, patient: Patient, record: Import) -> None:
    """Every step can be done again, so an attempt that was killed is simply repeated."""
    _give_new_zones(db, job, patient, record)
    with db.read() as connection:
        group = imports.of_job(connection, job)
    for each in group:
        import_batches.remove_all(db, job, patient, each, (0, _REMOVING_SHARE))
    for each in group:
        rows, from_the_start = seen_rows.kept(db, each.id), replace(each, items_done=0)
        import_batches.store_all(db, job, patient, from_the_start, rows, (_REMOVING_SHARE, 1))
        reading_edits.make_again(db, patient, each, rows)
    with db.write() as connection:
        done = {"status": ImportStatus.DONE, "error": None, "reading_edits": None}
        imports.change_those_of_job(connection, job, **done)
        summary = existing(connection, patient.key, record.id).summary
        assert summary
        jobs.complete(connection, job, {"id": record.id, **asdict(summary)})


def _give_new_zones(db: Database, job: Job, patient: Patient, record: Import) -> None:
    zone, devices = job.payload["move_to"], seen_rows.kept(db, record.id)
    changes: list[tuple[Import, dict[str, Any]]] = [(record, {"timezone": zone, "stretches": []})]
    for other in seen_rows.others(db, patient.key, record.id):
        shared = seen_rows.faces_shared_with(db, other.id, devices)
        moved = seen_rows.merged(Stretch(int(faces[0]), int(faces[-1]), zone) for faces in shared)
        if moved and other.status is not ImportStatus.UNDOING:
            staying = (stretch for stretch in other.stretches if not _within(stretch, moved))
            changes.append((other, {"stretches": [*staying, *moved]}))
    for each, change in changes:
        if each.reading_edits is None:
            rows = devices if each is record else seen_rows.kept(db, each.id)
            change["reading_edits"] = reading_edits.made_in(db, patient, each, rows)
    with db.write() as connection:
        jobs.report_progress(connection, job, 0)
        for each, change in changes:
            imports.change(connection, each.id, **change, status=ImportStatus.MOVING, job_id=job.id)


def _within(stretch: Stretch, others: list[Stretch]) -> bool:
    return any(other.first <= stretch.first and stretch.last <= other.last for other in others)
