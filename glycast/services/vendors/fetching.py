"""Asking a vendor for one link's readings, and signing in again when its session has ended."""

import logging
import threading
from collections import defaultdict
from typing import NamedTuple

from glycast.domain.entries import Reading
from glycast.domain.time import MINUTE, Instant, now
from glycast.domain.vendors import (
    Credentials,
    Login,
    Session,
    SessionEndedError,
    Trouble,
    VendorError,
)
from glycast.services.vendors.clients import client_of
from glycast.services.vendors.vault import Vault
from glycast.settings import Settings
from glycast.storage.vendor_links import DueLink

log = logging.getLogger(__name__)

# A phone that was out of range hands its vendor old readings late, so all are asked for this often.
SWEEP_SECONDS = 30 * MINUTE
# Longer than it takes for every link of one account to fall due.
_LOGIN_REMEMBERED_SECONDS = 10 * MINUTE


class Fetched(NamedTuple):
    link: DueLink
    asked_at: Instant
    # With a new session in them, if one was needed.
    credentials: str
    readings: list[Reading]
    is_sweep: bool
    error: VendorError | None


class Fetcher:
    """It touches no database, and may be called from many threads."""

    def __init__(self, settings: Settings) -> None:
        self._vault, self._stand_in_url = Vault(settings), settings.vendor_url
        self._turns: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)
        self._logins: dict[Login, tuple[Instant, Session | VendorError]] = {}

    def fetch(self, link: DueLink) -> Fetched:
        asked_at, sealed = now(), link.credentials
        is_sweep = not 0 <= asked_at - (link.swept_at or 0) < SWEEP_SECONDS
        after = 0 if is_sweep else link.newest_at or 0
        client = client_of(link.vendor)
        try:
            login, session, person_id = self._vault.open(sealed, link.patient_id)
            try:
                found = client.readings_after(session, person_id, after, self._stand_in_url)
            except SessionEndedError:
                session = self._renewed(login, session)
                sealed = self._vault.seal(Credentials(login, session, person_id), link.patient_id)
                found = client.readings_after(session, person_id, after, self._stand_in_url)
        except VendorError as error:
            return Fetched(link, asked_at, sealed, [], False, error)
        except Exception:
            # Whatever it was, the patient must hear that readings have stopped.
            log.exception("A pull failed in a way that is not known")
            return Fetched(link, asked_at, sealed, [], False, VendorError(Trouble.OUTDATED))
        return Fetched(link, asked_at, sealed, sorted(found), is_sweep, None)

    def _renewed(self, login: Login, ended: Session) -> Session:
        """Siblings are followed from one account, whose password must not be tried once each."""
        with self._turns[hash(login)]:
            for old, (at, _) in list(self._logins.items()):
                if abs(now() - at) > _LOGIN_REMEMBERED_SECONDS:
                    self._logins.pop(old, None)
            _, outcome = self._logins.get(login, (0, ended))
            if outcome == ended:
                try:
                    outcome = client_of(login.vendor).sign_in(login, self._stand_in_url)
                except VendorError as error:
                    if error.trouble.is_passing:
                        raise
                    outcome = error
                self._logins[login] = now(), outcome
        if isinstance(outcome, VendorError):
            raise VendorError(outcome.trouble)
        return outcome
