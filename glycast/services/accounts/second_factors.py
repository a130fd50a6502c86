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


def confirm(db: Database, user: User, code: str) -> list[str] | None:
    """Gives recovery codes, unless it was on already."""
    with db.write() as connection:
        if totp.is_on(connection, user):
            return None
        if not totp.use_code(connection, user, code):
            raise InvalidInputError("code: is not the one that the app should show now")
        return totp.new_recovery_codes(connection, user)


def recovery_codes_left(db: Database, user: User) -> int:
    with db.read() as connection:
        return second_factors.count_recovery_codes(connection, user.key)


def renew_recovery_codes(db: Database, user: User) -> list[str]:
    with db.write() as connection:
        users.lock(connection, user.key)
        if not totp.is_on(connection, user):
            raise ConflictError("Two-step login is off, so it needs no recovery codes.")
        return totp.new_recovery_codes(connection, user)


def turn_off(db: Database, user: User) -> None:
    with db.write() as connection:
        second_factors.remove(connection, user.key)
