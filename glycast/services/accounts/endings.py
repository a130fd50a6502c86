"""Telling those who counted on a share that its readings or alerts have stopped."""

from sqlalchemy import Connection

from glycast.domain.users import Patient, User
from glycast.services.alerts import notices
from glycast.storage.accounts import shares
from glycast.storage.accounts.holdings import Holding
from glycast.storage.accounts.shares import Share


def tell_of(
    connection: Connection, actor: User, patient: Patient, before: list[Share], ended: list[Holding]
) -> None:
    """Call it after the change, with the shares as they were and what ended with them."""
    if names := ", ".join(one.name for one in ended if one.uploads):
        title = "A source of readings has stopped"
        body = f"Whoever set up {names} no longer has access. Take it over, or connect it anew."
        notices.queue(connection, patient.key, title, body, "connect", guardians=True, quiet=False)
    # A follower would otherwise take silence to mean that all is well.
    still_told = {actor.key, *shares.followers(connection, patient.key)}
    for share in before:
        if share.alerts and share.reader_key and share.reader_key not in still_told:
            title = f"You no longer get alerts about {patient.name or patient.email}"
            notices.queue(connection, share.reader_key, title, "Your share has ended or changed.")
