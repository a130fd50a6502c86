"""Telling those who counted on a share that its readings or alerts have stopped."""

from collections.abc import Iterable
from contextlib import suppress

from sqlalchemy import Connection

from glycast.domain.errors import NotFoundError
from glycast.domain.time import DAY, now
from glycast.domain.users import Patient
from glycast.services.accounts import invitations
from glycast.services.alerts import notices
from glycast.storage.accounts import holdings, shares, users
from glycast.storage.accounts.holdings import Holding
from glycast.storage.accounts.shares import Share
from glycast.storage.engine.database import Database


def follow_up(
    connection: Connection,
    actor_key: int | None,
    patient: Patient,
    before: Iterable[Share],
    ended: Iterable[Holding],
) -> None:
    """Call it after a change, with the shares as they were and what ended with them."""
    if names := ", ".join(one.name for one in ended if one.uploads):
        title = "A source of readings has stopped"
        body = f"Whoever set up {names} no longer has access. Take it over, or connect it anew."
        notices.queue(connection, patient.key, title, body, "connect", guardians=True, quiet=False)
    remaining = {share.id: share for share in shares.of_patient(connection, patient.key)}
    for share in before:
        if share.reader_key is None or share.reader_key == actor_key:
            continue
        left = remaining.get(share.id)
        # A follower would otherwise take silence to mean that all is well.
        if share.alerts and not (left and left.alerts):
            title = f"You no longer get alerts about {patient.name or patient.email}"
            notices.queue(connection, share.reader_key, title, "Your share has ended or changed.")
        if share.is_invited and not left:
            invitations.lapse(connection, share.reader_key)


def follow_up_run_out(db: Database) -> None:
    """A share stops working at its end whether or not this runs."""
    with db.read() as connection:
        patient_keys = shares.patients_with_ended(connection)
    for key in patient_keys:
        with suppress(NotFoundError), db.write() as connection:
            forget_run_out(connection, users.lock(connection, key))


def forget_run_out(connection: Connection, patient: Patient) -> None:
    """Call it under the patient's lock. Sharing again then revives nothing that had ended."""
    held = holdings.of_patient(connection, patient.key)
    # One that ended long ago, as before an upgrade, is no news.
    recent = [
        s for s in shares.take_ended(connection, patient.key) if (s.ends_at or 0) > now() - DAY
    ]
    ids = {share.id for share in recent}
    follow_up(connection, None, patient, recent, (one for one in held if one.grant_id in ids))
