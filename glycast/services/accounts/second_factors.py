"""Turning two-step login on and off."""

from glycast.access import totp
from glycast.domain.errors import ConflictError, InvalidInputError
from glycast.domain.users import User
from glycast.storage.accounts import second_factors, users
from glycast.storage.engine.database import Database


def is_on(db: Database, user: User) -> bool:
    with db.read() as connection:
        return totp.is_on(connection, user)


def begin(db: Database, user: User) -> tuple[str, str]:
    """The secret, and the address that puts it into an app."""
    with db.write() as connection:
        users.lock(connection, user.key)
        if totp.is_on(connection, user):
            raise ConflictError("Two-step login is on already; turn it off first.")
        generator = totp.begin(connection, user)
    return generator.secret, generator.provisioning_uri()


def confirm(db: Database, user: User, code: str) -> None:
    with db.write() as connection:
        if totp.is_on(connection, user):
            return
        if not totp.use_code(connection, user, code):
            raise InvalidInputError("code: is not the one that the app should show now")


def turn_off(db: Database, user: User) -> None:
    with db.write() as connection:
        second_factors.remove(connection, user.key)
