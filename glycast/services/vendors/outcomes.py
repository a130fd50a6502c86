"""Storing what a pull brought, choosing when to pull next, and telling the patient of trouble."""

from bisect import bisect_left, insort
from typing import Any

from sqlalchemy import Connection

from glycast.domain.entries import Reading
from glycast.domain.errors import NotFoundError
from glycast.domain.ingest import Source
from glycast.domain.time import DAY, HOUR, MINUTE, Instant, now
from glycast.domain.users import Patient
from glycast.domain.vendors import Trouble, Vendor, VendorError
from glycast.services.alerts import notices
from glycast.services.timeline.ingest.readings import store_readings
from glycast.services.vendors.fetching import Fetched
from glycast.storage import vendor_links
from glycast.storage.accounts import users
from glycast.storage.timeline import readings
from glycast.storage.vendor_links import DueLink

# With the puller's own steps and the request, a reading is here within a minute.
PULL_SECONDS = 55
# Dexcom measures every five minutes, and the phone takes a moment to upload.
_DEXCOM_NEXT_SECONDS = 5 * MINUTE + 10
# Libre's history is smoothed, so beside a live reading it would pass for a second sensor.
_FILLS_BEYOND_SECONDS = 150
# Five failures in a row have taken about eight minutes, and are no longer a blip.
_TELL_AT_FAILURES = 5
_WAIT_FOR_PEOPLE_SECONDS = 15 * MINUTE


def store(connection: Connection, fetched: Fetched) -> None:
    """Does nothing if the link was removed, replaced or ended while its vendor was being asked."""
    link, error = fetched.link, fetched.error
    try:
        patient = users.lock(connection, link.patient_key)
    except NotFoundError:
        return
    state = _after_failure(fetched, error) if error else _after_success(fetched)
    if not vendor_links.settle(connection, link, state):
        return
    if found := _not_yet_covered(connection, fetched):
        store_readings(connection, patient, found, Source.VENDOR, device=link.vendor.service)
    _tell(connection, patient, link, state["trouble"], state["failures"])


def _after_success(fetched: Fetched) -> dict[str, Any]:
    link, asked_at = fetched.link, fetched.asked_at
    times = [link.newest_at or 0, *(reading.time for reading in fetched.readings)]
    # A phone whose clock is fast must not hide the readings that follow.
    newest_at = max((time for time in times if time <= now()), default=0) or None
    due_at = asked_at + PULL_SECONDS
    if link.vendor is Vendor.DEXCOM and newest_at and newest_at + _DEXCOM_NEXT_SECONDS > asked_at:
        due_at = min(due_at, newest_at + _DEXCOM_NEXT_SECONDS)
    return {
        "credentials": fetched.credentials,
        "due_at": due_at,
        "pulled_at": asked_at,
        "swept_at": asked_at if fetched.is_sweep else link.swept_at,
        "newest_at": newest_at,
        "failures": 0,
        "trouble": None,
    }


def _after_failure(fetched: Fetched, error: VendorError) -> dict[str, Any]:
    state = {"failures": fetched.link.failures + 1, "trouble": error.trouble}
    if error.trouble.is_final:
        return state | {"credentials": None, "due_at": None}
    doubling = 2 ** min(fetched.link.failures, 10)
    if error.trouble is Trouble.UNREACHABLE:
        wait = min(30 * doubling, 5 * MINUTE)
    elif error.trouble is Trouble.LIMITED:
        wait = max(min(MINUTE * doubling, HOUR), min(error.retry_after_seconds, DAY))
    else:
        wait = _WAIT_FOR_PEOPLE_SECONDS
    if wait >= _WAIT_FOR_PEOPLE_SECONDS:
        # The patient is told now of a wait so long.
        state["failures"] = max(fetched.link.failures + 1, _TELL_AT_FAILURES)
    return state | {"credentials": fetched.credentials, "due_at": now() + wait}


def _not_yet_covered(connection: Connection, fetched: Fetched) -> list[Reading]:
    """The newest reading if it is new, and the older ones that fill a gap in the record."""
    if not fetched.readings:
        return []
    *older, newest = fetched.readings
    kept = [newest] if newest.time > (fetched.link.newest_at or 0) else []
    if not older:
        return kept
    span = older[0].time - _FILLS_BEYOND_SECONDS, newest.time + 1
    stored = readings.stored_between(connection, fetched.link.patient_key, *span)
    covered = sorted(row.time for row in stored)
    insort(covered, newest.time)
    return [reading for reading in older if not _is_near(covered, reading.time)] + kept


def _is_near(times: list[Instant], time: Instant) -> bool:
    first = bisect_left(times, time - _FILLS_BEYOND_SECONDS)
    return first < len(times) and times[first] <= time + _FILLS_BEYOND_SECONDS


def _tell(
    connection: Connection, patient: Patient, link: DueLink, trouble: Trouble | None, failures: int
) -> None:
    was_told = link.failures >= _TELL_AT_FAILURES
    if trouble is None:
        if was_told:
            title = f"{link.vendor.service} is connected again"
            body = "Glycast is getting its readings, and fills in what it missed."
            notices.queue(connection, patient.key, title, body, "connect", guardians=True)
        return
    if trouble.is_passing:
        is_news = failures >= _TELL_AT_FAILURES and not was_told
    else:
        is_news = trouble is not link.trouble
    if is_news:
        title = f"Readings from {link.vendor.service} have stopped"
        body = (
            f"{trouble.explained(link.vendor)} Glycast cannot warn of a low that it does not see."
        )
        notices.queue(connection, patient.key, title, body, "connect", guardians=True, quiet=False)
