"""Argon2 password hashes, and the brake on guessing them."""

import math
import threading
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import Connection

from glycast.access.tokens import digest
from glycast.domain.errors import InvalidInputError, RateLimitedError
from glycast.domain.ids import new_id
from glycast.domain.time import MINUTE, now
from glycast.storage.accounts import password_attempts

LENGTH_RANGE = (10, 256)
ATTEMPTS_ALLOWED = 10
ATTEMPT_WINDOW_SECONDS = 15 * MINUTE

_hasher = PasswordHasher()
# Each hash takes 64 MiB, so a burst of logins must wait its turn.
_hashing = threading.BoundedSemaphore(2)


def hashed(password: str) -> str:
    shortest, longest = LENGTH_RANGE
    if not shortest <= len(password) <= longest:
        raise InvalidInputError(f"password: must be {shortest} to {longest} characters long")
    from zxcvbn.frequency_lists import FREQUENCY_LISTS

    if password.lower() in FREQUENCY_LISTS["passwords"]:
        raise InvalidInputError("password: is among the most common ones; choose another")
    with _hashing:
        return _hasher.hash(password)


def matches(password: str, password_hash: str | None) -> bool:
    """Takes as long with no hash as with one, so that timing does not tell who has an account."""
    checked_against = password_hash or _hash_of_nothing_known()
    try:
        with _hashing:
            return _hasher.verify(checked_against, password)
    except VerificationError:
        return False


def count_attempt(
    connection: Connection,
    email: str,
    too_many: str = "wrong passwords or codes",
    allowed: int = ATTEMPTS_ALLOWED,
    within_seconds: int = ATTEMPT_WINDOW_SECONDS,
) -> None:
    """Counted before the check, so that guesses made at the same moment count too."""
    password_attempts.forget_until(connection, now() - ATTEMPT_WINDOW_SECONDS)
    times = password_attempts.times(connection, digest(email))
    recent = [time for time in times if time > now() - within_seconds]
    if len(recent) >= allowed:
        wait = max(1, recent[0] + within_seconds - now())
        minutes = "a minute" if wait <= MINUTE else f"{math.ceil(wait / MINUTE)} minutes"
        raise RateLimitedError(f"Too many {too_many}; try again in {minutes}.", wait)
    password_attempts.add(connection, digest(email), now())


def count_mail(connection: Connection, email: str) -> None:
    """The same brake keeps anyone from filling someone's mailbox."""
    count_attempt(connection, f"mail {email}", "emails to that address")


def forgive_attempts(connection: Connection, email: str) -> None:
    password_attempts.clear(connection, digest(email))


@cache
def _hash_of_nothing_known() -> str:
    return _hasher.hash(new_id())
