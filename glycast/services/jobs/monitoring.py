"""What monitoring asks of the database."""

import time

from glycast.domain.time import HOUR, now
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.jobs import probes
from glycast.storage.timeline import upload_counts
from glycast.storage.timeline.upload_counts import UploadCounts

# Anyone may ask, so a write's success stands for this long. A failure stands as long as clients
# are told to wait.
_SUCCESS_STANDS_SECONDS, _FAILURE_STANDS_SECONDS = 2, 5


def can_store(db: Database) -> bool:
    """False while this process's writes fail, even if a smaller one would fit."""
    if time.monotonic() - db.last_failed_write < _FAILURE_STANDS_SECONDS:
        return False
    if time.monotonic() - db.last_durable_write > _SUCCESS_STANDS_SECONDS:
        with db.write() as connection:
            probes.write(connection)
    else:
        with db.read() as connection:
            users.page(connection, "", 1)
    return True


def uploads_of_last_hour(db: Database) -> UploadCounts:
    with db.read() as connection:
        return upload_counts.since(connection, now() - HOUR)
