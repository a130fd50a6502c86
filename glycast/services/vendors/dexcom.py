"""Dexcom Share, through pydexcom. An account is the wearer's own, and keeps a day of readings."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pydexcom import Dexcom, GlucoseReading, Region, const, errors

from glycast.domain.entries import Reading
from glycast.domain.time import MINUTE, Instant, now
from glycast.domain.vendors import (
    Login,
    Person,
    Session,
    SessionEndedError,
    Trouble,
    VendorError,
)
from glycast.services.vendors import web

# It logs whole answers, which hold readings and session ids.
logging.getLogger("pydexcom").disabled = True

_TROUBLES: dict[errors.DexcomErrorEnum | None, Trouble] = {
    errors.AccountErrorEnum.FAILED_AUTHENTICATION: Trouble.PASSWORD,
    errors.AccountErrorEnum.MAX_ATTEMPTS: Trouble.LOCKED,
    errors.ArgumentErrorEnum.USERNAME_INVALID: Trouble.PASSWORD,
    errors.ArgumentErrorEnum.PASSWORD_INVALID: Trouble.PASSWORD,
    # An id of all zeros is another way in which Dexcom refuses a login.
    errors.ArgumentErrorEnum.ACCOUNT_ID_DEFAULT: Trouble.PASSWORD,
    errors.ArgumentErrorEnum.SESSION_ID_DEFAULT: Trouble.PASSWORD,
    errors.ArgumentErrorEnum.GLUCOSE_READING_INVALID: Trouble.OUTDATED,
}


class _Client(Dexcom):
    """The library's own constructor signs in at once, with no time limit."""

    def __init__(self, region: str, stand_in_url: str | None) -> None:
        self._base_url = const.DEXCOM_BASE_URLS[Region(region)]
        if stand_in_url:
            self._base_url = f"{stand_in_url}/{region}/ShareWebServices/Services/"
        self._application_id = const.DEXCOM_APPLICATION_IDS[Region(region)]
        self._session: Any = web
        self._account_id = None

    def sign_in(self, login: Login) -> Session:
        self._username, self._password = login.username, login.password
        self._get_session()
        return Session(login.region, str(self._account_id), str(self._session_id))

    def _handle_error_code(self, json: dict[str, Any]) -> errors.DexcomError:
        """A refusal under a code that the library lacks must not be tried again and again."""
        if re.search("PasswordInvalid|AccountNotFound", str(json.get("Code"))):
            return errors.AccountError(errors.AccountErrorEnum.FAILED_AUTHENTICATION)
        return super()._handle_error_code(json)

    def newest_first(self, session: Session, minutes: int) -> list[dict[str, Any]]:
        """Unlike the library's public call, it never sends the password unasked."""
        self._session_id = session.token
        return self._get_glucose_readings(minutes)


def sign_in(login: Login, stand_in_url: str | None) -> Session:
    with _as_trouble():
        return _Client(login.region, stand_in_url).sign_in(login)


def people(session: Session, stand_in_url: str | None) -> list[Person]:
    latest = max(readings_after(session, "", 0, stand_in_url), default=None)
    return [Person("wearer", None, latest)]


def readings_after(
    session: Session, _person_id: str, after: Instant, stand_in_url: str | None
) -> list[Reading]:
    minutes = min(max(now() - after, 0) // MINUTE + 2, const.MAX_MINUTES)
    with _as_trouble():
        found = _Client(session.region, stand_in_url).newest_first(session, minutes)
        return [reading for reading in map(_reading, found) if reading.time > after]


def _reading(record: dict[str, Any]) -> Reading:
    # The trend is not used, and one that the library does not know must not lose a reading.
    parsed = GlucoseReading(record | {"Trend": "None"})
    return Reading(int(parsed.datetime.timestamp()), parsed.mg_dl)


@contextmanager
def _as_trouble() -> Iterator[None]:
    try:
        with web.failures_as_trouble():
            yield
    except errors.SessionError:
        raise SessionEndedError from None
    except errors.DexcomError as error:
        raise VendorError(_TROUBLES.get(error.enum, Trouble.UNREACHABLE)) from None
