"""What monitoring asks of the database."""

from glycast.domain.time import HOUR, now
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.timeline import upload_counts
from glycast.storage.timeline.upload_counts import UploadCounts


def check_storage(db: Database) -> None:
    with db.read() as connection:
        users.page(connection, "", 1)


def uploads_of_last_hour(db: Database) -> UploadCounts:
    with db.read() as connection:
        return upload_counts.since(connection, now() - HOUR)
