"""The job that reads a log's photo and barcodes, before its words are read."""

from dataclasses import replace

from glycast.domain.jobs import Job, JobKind
from glycast.services.meal_logs.logs import existing
from glycast.settings import Settings
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.jobs import jobs
from glycast.storage.meal_logs import logs
from glycast.storage.meal_logs.logs import LogStatus
from glycast.storage.packets import log_packets


def read(db: Database, settings: Settings, job: Job) -> None:
    # Only the worker that reads packets needs the image libraries.
    from glycast.formats.packets import photos
    from glycast.services.packets.scanning import scan

    with db.read() as connection:
        patient = users.get(connection, job.patient_key)
        log = existing(connection, patient.key, job.payload["log"])
        jpeg, refusal = (
            log_packets.photo(connection, log.id),
            log_packets.refusal(connection, log.id),
        )
    scans = scan(db, settings, patient, log.text or "", jpeg)
    scans = replace(scans, trouble=refusal or scans.trouble)
    smaller = jpeg and photos.for_keeping(jpeg)
    with db.write() as connection:
        users.lock(connection, patient.key)
        # The photo may have been deleted meanwhile.
        is_kept = existing(connection, patient.key, log.id).has_photo
        log_packets.change(connection, log.id, scans=scans, photo=smaller if is_kept else None)
        logs.change(connection, log.id, error=scans.trouble)
        if log.text is None:
            jobs.hand_over(connection, job, JobKind.TRANSCRIBE)
        elif log.text or not scans.trouble:
            jobs.hand_over(connection, job, JobKind.DRAFT)
        else:
            logs.change(connection, log.id, status=LogStatus.FAILED)
            jobs.fail(connection, job, scans.trouble)
