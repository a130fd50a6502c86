"""Motion from a phone: taken in, recognised, and then forgotten unless it is labelled."""

from collections import Counter
from dataclasses import replace

from sqlalchemy import Connection

from glycast.domain.errors import ConflictError, InvalidInputError
from glycast.domain.ids import new_id
from glycast.domain.jobs import Job, JobKind
from glycast.domain.limits import check_time
from glycast.domain.motion import Activity, ActivitySpan, Motion, check_motion
from glycast.domain.time import HOUR, Instant, format_time, now
from glycast.domain.users import Patient
from glycast.models.motion import inputs, recogniser
from glycast.models.tflite.runtime import Runtime
from glycast.services.activity import motion_models
from glycast.services.jobs.jobs import check_queue_has_room
from glycast.settings import Settings
from glycast.storage.accounts import users
from glycast.storage.activity import activities, motion
from glycast.storage.activity.motion import Stretch, recordings, uploads
from glycast.storage.engine.database import Database
from glycast.storage.jobs import jobs

LONGEST_UPLOAD_HOURS = 24
MOST_LABELLED_HOURS = 12
# After a longer gap the phone may have been taken out, and put back another way.
_UNBROKEN_SECONDS = 2


def submit(
    db: Database,
    patient: Patient,
    start: Instant,
    recorded: Motion,
    label: Activity | None = None,
    idempotency_key: str | None = None,
) -> str:
    """The job's id. Motion for a time that has some already takes its place."""
    upload = Stretch(new_id(), start, start + recorded.seconds, label)
    _check(upload, recorded)
    kind, payload = JobKind.RECOGNISE, {"upload": upload.id}
    with db.write() as connection:
        users.lock(connection, patient.key)
        sent_before = {"patient_key": patient.key, "kind": kind, "once_key": idempotency_key}
        if idempotency_key and (earlier := jobs.find(connection, 1, **sent_before)):
            return earlier[0].id
        check_queue_has_room(connection, patient, kind)
        if label:
            _check_room_for_label(connection, patient, upload)
        motion.insert(connection, uploads, patient.key, upload, recorded)
        return jobs.enqueue(
            connection, kind, patient.key, payload, once_key=idempotency_key or None
        )


def recognise(db: Database, _settings: Settings, job: Job) -> None:
    key = job.patient_key
    with db.read() as connection:
        if not (found := motion.load(connection, uploads, key, job.payload["upload"])):
            raise jobs.JobTakenOverError
        upload, recorded = found
        unbroken = (upload.start - _UNBROKEN_SECONDS, upload.start + _UNBROKEN_SECONDS)
        upright = motion.upright_at(connection, key, *unbroken)
        model = motion_models.in_service(connection, key)
    seen = recogniser.recognise(Runtime(model.file.tflite).run, recorded, upright)
    # The patient knows best what they did. The job still says what the model made of it.
    spans = [ActivitySpan(upload.start, upload.end, upload.label)] if upload.label else None
    seconds = Counter(inputs.CLASSES[label] for label in seen.labels.tolist())
    result = {"start": format_time(upload.start), "end": format_time(upload.end)}
    at_20_hz = Motion(inputs.HZ, inputs.resampled(recorded)) if upload.label else None
    with db.write() as connection:
        users.lock(connection, key)
        activities.replace(
            connection, key, upload.start, upload.end, spans or seen.spans(upload.start)
        )
        motion.set_upright(connection, key, upload.end, seen.upright)
        kept = _keep(connection, key, upload, at_20_hz) if at_20_hz else None
        forget_upload(connection, job)
        jobs.complete(connection, job, result | {"seconds": seconds, "recording": kept})


def forget_upload(connection: Connection, job: Job, _error: str = "") -> None:
    motion.remove(connection, uploads, job.patient_key, job.payload["upload"])


def labelled_recordings(db: Database, patient: Patient) -> list[Stretch]:
    with db.read() as connection:
        return motion.stretches(connection, recordings, patient.key)


def delete_recording(db: Database, patient: Patient, recording_id: str) -> None:
    with db.write() as connection:
        motion.remove(connection, recordings, patient.key, recording_id)


def _check(upload: Stretch, recorded: Motion) -> None:
    if upload.label is Activity.UNKNOWN:
        raise InvalidInputError("label: must be an activity; leave it out if you do not know")
    if recorded.seconds > LONGEST_UPLOAD_HOURS * HOUR:
        raise InvalidInputError(f"samples: may last at most {LONGEST_UPLOAD_HOURS} hours")
    try:
        check_time(upload.start, now(), "start")
        check_time(upload.end, now(), "samples: their end, by start and hz")
    except ValueError as error:
        raise InvalidInputError(str(error)) from None
    check_motion(recorded)


def _check_room_for_label(connection: Connection, patient: Patient, upload: Stretch) -> None:
    held = (s for t in (uploads, recordings) for s in motion.stretches(connection, t, patient.key))
    others = [stretch for stretch in held if stretch.label and not _repeats(upload, stretch)]
    if sum(each.end - each.start for each in (upload, *others)) > MOST_LABELLED_HOURS * HOUR:
        raise ConflictError(
            f"label: at most {MOST_LABELLED_HOURS} hours of labelled motion are kept; "
            "delete a recording first"
        )


def _keep(connection: Connection, patient_key: int, upload: Stretch, at_20_hz: Motion) -> str:
    """Sent again, perhaps with another label, it stays one recording with one id."""
    for earlier in motion.stretches(connection, recordings, patient_key):
        if _repeats(upload, earlier):
            motion.remove(connection, recordings, patient_key, earlier.id)
            upload = replace(upload, id=earlier.id)
    motion.insert(connection, recordings, patient_key, upload, at_20_hz)
    return upload.id


def _repeats(upload: Stretch, earlier: Stretch) -> bool:
    return (upload.start, upload.end) == (earlier.start, earlier.end)
