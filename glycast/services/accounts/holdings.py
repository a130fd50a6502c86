"""What has been set up for a patient: who made it, taking it over, and ending it."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from sqlalchemy import Connection

from glycast.access import grants
from glycast.domain.errors import ForbiddenError, NotFoundError
from glycast.domain.time import END_OF_TIME
from glycast.domain.users import Patient, User
from glycast.storage.accounts import holdings, shares
from glycast.storage.accounts.holdings import Holding, Kind
from glycast.storage.accounts.makers import EARLIER_HOLDER, Maker
from glycast.storage.alerts import alert_state
from glycast.storage.engine.database import Database


def of_patient(db: Database, actor: User, patient: Patient) -> list[tuple[Holding, bool]]:
    """Each with whether the actor may take it over."""
    with db.read() as connection:
        held = holdings.of_patient(connection, patient.key)
        granted = shares.of_patient(connection, patient.key)
    own = next((share.id for share in granted if share.reader_key == actor.key), None)
    above = set(chain_from(held, own))
    return [
        (one, one.id not in above and not (one.in_force and one.made_by_key == actor.key))
        for one in held
    ]


class Attention(NamedTuple):
    uploads_stopped: bool = False
    needs_review: bool = False


def attention(db: Database, actor: User, patient: Patient) -> Attention:
    held = of_patient(db, actor, patient)
    return Attention(
        any(one.is_refused or (one.uploads and not one.in_force) for one, _ in held),
        any(one.needs_review and can_take_over for one, can_take_over in held),
    )


def take_over(db: Database, actor: User, patient: Patient, holding_id: str) -> None:
    """From now on it is the actor's doing, and lasts as long as their own access."""
    with db.write() as connection:
        maker = grants.maker(connection, actor, patient)
        held = holdings.of_patient(connection, patient.key)
        holding = next((one for one in held if one.id == holding_id), None)
        if holding is None:
            raise NotFoundError("There is no such share, app or channel.")
        if holding.id in chain_from(held, maker.grant_id):
            raise ForbiddenError("Your own access rests on this share; you cannot take it over.")
        holdings.set_maker(connection, holding, maker)
        settle_ends(connection, patient)


def chain_from(held: list[Holding], share_id: str | None) -> Iterator[str]:
    """That share's id, then that of the share under which it was granted, and so on upwards."""
    grant_of = {one.id: one.grant_id for one in held}
    while share_id:
        yield share_id
        share_id = grant_of.get(share_id)


def made_under(held: list[Holding], share_id: str) -> list[Holding]:
    """Directly, or under a further share."""
    return [one for one in held if share_id in chain_from(held, one.grant_id)]


def settle_ends(connection: Connection, patient: Patient) -> None:
    """After any change of shares: none may end later than one that it rests on."""
    granted = {share.id: share for share in shares.of_patient(connection, patient.key)}
    for share in granted.values():
        earliest, grant = share.ends_at or END_OF_TIME, share
        while grant.grant_id in granted:
            grant = granted[grant.grant_id]
            earliest = min(earliest, grant.ends_at or END_OF_TIME)
        if earliest != (share.ends_at or END_OF_TIME):
            shares.change(connection, share.id, ends_at=earliest)
    # Wakes the patient's open streams, each of which checks its reader's access again.
    alert_state.note_change(connection, patient.key)


def ask_for_review(connection: Connection, user: User) -> None:
    """For when someone else may have had the password, and made things in the user's name."""
    for holding in holdings.of_patient(connection, user.key):
        if holding.made_by_key == user.key:
            holdings.set_maker(connection, holding, Maker(None))


def end_all_but(connection: Connection, user: User, kept_ids: Collection[str]) -> None:
    """For when the account passes to the owner of its email, who keeps what they recognise."""
    held = holdings.of_patient(connection, user.key)
    for holding in held:
        if holding.id in kept_ids:
            holdings.set_maker(connection, holding, Maker(user.key))
        elif holding.kind in (Kind.UPLOADER, Kind.VENDOR_LINK):
            holdings.set_maker(connection, holding, Maker(EARLIER_HOLDER))
    for holding in held:
        if holding.id not in kept_ids and holding.kind in (Kind.SHARE, Kind.CHANNEL):
            holdings.remove(connection, holding)
    settle_ends(connection, user)
