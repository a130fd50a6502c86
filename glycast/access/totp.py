"""Six-digit codes from an authenticator app (RFC 6238), and codes for when it is lost."""

from secrets import compare_digest

import pyotp
from sqlalchemy import Connection

from glycast.access import tokens
from glycast.domain.time import now
from glycast.domain.users import User
from glycast.storage.accounts import second_factors, users

RECOVERY_CODES = 10
_STEP_SECONDS = 30


def is_on(connection: Connection, user: User) -> bool:
    factor = second_factors.find(connection, user.key)
    return factor is not None and factor.last_step is not None


def begin(connection: Connection, user: User) -> pyotp.TOTP:
    """It is asked for only once a first code has been accepted."""
    secret = pyotp.random_base32()
    second_factors.remove(connection, user.key)
    second_factors.insert(connection, user.key, secret)
    return pyotp.TOTP(secret, name=user.email, issuer="Glycast")


def use_code(connection: Connection, user: User, code: str) -> bool:
    """Each code works once, in its own half minute or the one on either side."""
    users.lock(connection, user.key)
    factor = second_factors.find(connection, user.key)
    if factor is None:
        return False
    current, typed = now() // _STEP_SECONDS, "".join(code.split()).encode()
    for step in range(max(current - 1, (factor.last_step or 0) + 1), current + 2):
        if compare_digest(pyotp.TOTP(factor.secret).generate_otp(step).encode(), typed):
            second_factors.change(connection, user.key, last_step=step)
            return True
    return second_factors.use_recovery_code(connection, user.key, tokens.code_digest(code))


def new_recovery_codes(connection: Connection, user: User) -> list[str]:
    """Each stands once for the app's code. Earlier ones stop working."""
    codes = [tokens.typable_code() for _ in range(RECOVERY_CODES)]
    second_factors.set_recovery_codes(connection, user.key, list(map(tokens.code_digest, codes)))
    return codes
