"""Patients' own exports, as people to evaluate the forecaster on."""

from pathlib import Path
from tempfile import TemporaryDirectory

from glycast.domain.record import Person
from glycast.domain.time import END_OF_TIME
from glycast.services.privacy import archive
from glycast.services.startup import open_database
from glycast.services.timeline.records import load_record
from glycast.settings import Settings


def person_in(export: Path) -> Person:
    """By way of a scratch database, so that any release's export is read as on a server."""
    with TemporaryDirectory() as scratch:
        db = open_database(Settings(data_dir=Path(scratch), database_url=None, redis_url=None))
        try:
            patient = archive.adopt(db, export, Path(scratch))
            with db.read() as connection:
                record = load_record(connection, patient, -END_OF_TIME, END_OF_TIME)
        finally:
            db.close()
    return Person(export.resolve().parent.name, export.stem, None, None, record)
