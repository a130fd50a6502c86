"""Erasing an account."""

from glycast.access import passwords
from glycast.domain.errors import ConflictError
from glycast.domain.time import END_OF_TIME, MINUTE, now
from glycast.domain.users import User
from glycast.services.accounts.shares import lacks_guardian
from glycast.storage.accounts import shares, users
from glycast.storage.engine.database import Database
from glycast.storage.privacy import erasure

_INTERRUPTED_AFTER_SECONDS = MINUTE


def erase(db: Database, user: User) -> None:
    """Returns when nothing of it is left in the tables or, on SQLite, the files."""
    with db.write() as connection:
        users.lock(connection, user.key)
        granting = shares.granted_to(connection, user.key)
        passwords.forgive_attempts(connection, user.email)
        erasure.remove_user(connection, user)
        if any(lacks_guardian(connection, patient) for patient in granting):
            raise ConflictError("First erase the child's account, or give it another guardian.")
    erasure.scrub_files(db, END_OF_TIME)


def finish_interrupted(db: Database) -> None:
    """After a crash, or a file that was busy."""
    erasure.scrub_files(db, now() - _INTERRUPTED_AFTER_SECONDS)
