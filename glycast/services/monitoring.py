"""What monitoring asks of the database."""

from glycast.domain.time import HOUR, now
from glycast.storage import upload_counts, users
from glycast.storage.database import Database
from glycast.storage.upload_counts import UploadCounts


def check_storage(db: Database) -> None:
    with db.read() as connection:
        users.page(connection, "", 1)


def uploads_of_last_hour(db: Database) -> UploadCounts:
    with db.read() as connection:
        return upload_counts.since(connection, now() - HOUR)
