"""Granting and withdrawing access, and seeing how it was used."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, replace
from typing import Any

from sqlalchemy import Connection

from glycast.access import grants
from glycast.domain.errors import ConflictError, ForbiddenError, InvalidInputError, NotFoundError
from glycast.domain.sharing import Scope
from glycast.domain.time import Instant, now
from glycast.domain.users import EmailProof, Patient, User
from glycast.services.accounts import endings
from glycast.services.accounts import users as accounts
from glycast.services.accounts.holdings import chain_from, made_under, settle_ends
from glycast.storage.accounts import audit, holdings, shares, teams, users
from glycast.storage.accounts.audit import Access
from glycast.storage.accounts.holdings import Holding
from glycast.storage.accounts.makers import Maker
from glycast.storage.accounts.shares import Share, Terms
from glycast.storage.engine.database import Database


def account_code(user: User) -> str:
    """What someone tells a patient, to show that the account with their email is their own."""
    return user.id[-6:]


def grant_to_user(
    db: Database,
    patient: Patient,
    email: str,
    asked: Terms | Mapping[str, Any],
    code: str | None = None,
    guardian: User | None = None,
) -> Share:
    """If only some of the terms are asked for, the others stay or take their defaults."""
    actor, asked = guardian or patient, asdict(asked) if isinstance(asked, Terms) else asked
    reader = accounts.with_email(db, email)
    if reader.key == patient.key or not reader.has_login:
        raise InvalidInputError("email: must be someone else's, who can log in")
    if code is not None and code.strip().lower() != account_code(reader):
        raise InvalidInputError("account_code: is not that of the account with this email")
    with db.write() as connection:
        if code is None and not _is_vouched_for(connection, reader, actor, patient):
            raise ConflictError(
                "account_code: is required, as that email has not been confirmed. "
                "Ask its owner for the code on their Account page."
            )
        return _grant(connection, actor, patient, asked, reader_key=reader.key)


def grant_to_team(
    db: Database, actor: User, patient: Patient, team_id: str, asked: Mapping[str, Any]
) -> Share:
    if asked.get("scope") is Scope.MANAGE or asked.get("alerts"):
        raise InvalidInputError("team_id: a team can read, but not manage or follow alerts")
    with db.write() as connection:
        if teams.find(connection, team_id) is None:
            raise NotFoundError("team_id: there is no such team")
        teams.remove_from(connection, teams.invitations, team_id, patient.key)
        return _grant(connection, actor, patient, asked, team_id=team_id)


def granted_by(db: Database, patient: Patient) -> list[Share]:
    with db.read() as connection:
        return shares.of_patient(connection, patient.key)


def ending_with(
    db: Database, actor: User, patient: Patient, share_id: str
) -> tuple[list[Holding], bool]:
    """What would end with that share, and whether the actor could keep any of it."""
    with db.read() as connection:
        granted = shares.of_patient(connection, patient.key)
        held = holdings.of_patient(connection, patient.key)
    if share_id not in {share.id for share in granted}:
        raise NotFoundError("There is no such share.")
    if heir := _heir(patient, granted, held, share_id, actor):
        held = [replace(one, grant_id=None) if one.id == heir.id else one for one in held]
    own = next((share.id for share in granted if share.reader_key == actor.key), None)
    return made_under(held, share_id), share_id not in chain_from(held, own)


def withdraw(
    db: Database, actor: User, patient: Patient, share_id: str, kept_ids: Collection[str] = ()
) -> None:
    """What was made under the share ends too, but for what the actor keeps as their own."""
    with db.write() as connection:
        end(connection, actor, patient, share_id, kept_ids)


def leave(db: Database, reader: User, patient: Patient) -> None:
    """The reader gives up the share that names them."""
    with db.write() as connection:
        users.lock(connection, patient.key)
        own = [s for s in shares.of_patient(connection, patient.key) if s.reader_key == reader.key]
        if not own:
            raise ConflictError("The patient shares with your team, which can discharge them.")
        remove(connection, reader, patient, own[0].id)


def end(
    connection: Connection, actor: User, patient: Patient, share_id: str, kept_ids: Collection[str]
) -> None:
    maker = grants.maker(connection, actor, patient)
    _pass_to_heir(connection, actor, patient, share_id)
    held = holdings.of_patient(connection, patient.key)
    if kept_ids and share_id in chain_from(held, maker.grant_id):
        raise ForbiddenError("keep: your own access ends with this share, so you can keep nothing")
    for holding in made_under(held, share_id):
        if holding.id in kept_ids:
            holdings.set_maker(connection, holding, maker)
    remove(connection, actor, patient, share_id)


def remove(connection: Connection, actor: User, patient: Patient, share_id: str) -> None:
    """Call it under the patient's lock."""
    _pass_to_heir(connection, actor, patient, share_id)
    before = shares.of_patient(connection, patient.key)
    ending = made_under(holdings.of_patient(connection, patient.key), share_id)
    shares.remove(connection, patient.key, share_id)
    endings.follow_up(connection, actor.key, patient, before, ending)
    _after_change(connection, patient)


def accesses(
    db: Database, patient: Patient, first: tuple[Instant, str], end: Instant, limit: int
) -> list[Access]:
    with db.read() as connection:
        return audit.page(connection, patient.key, first, end, limit)


def _is_vouched_for(connection: Connection, reader: User, actor: User, patient: Patient) -> bool:
    """With no mail server, anyone can make an account under any email, and keep it."""
    standing = users.standing(connection, reader.key)
    return (
        standing.email_proof is EmailProof.TRUSTED
        or standing.invited_by_key in (actor.key, patient.key)
        or any(one.made_by_key == actor.key for one in shares.held_by(connection, reader.key))
        or any(one.reader_key == reader.key for one in shares.of_patient(connection, patient.key))
    )


def _grant(
    connection: Connection,
    actor: User,
    patient: Patient,
    asked: Mapping[str, Any],
    reader_key: int | None = None,
    team_id: str | None = None,
) -> Share:
    maker = grants.maker(connection, actor, patient)
    endings.forget_run_out(connection, patient)
    granted = shares.of_patient(connection, patient.key)
    earlier = next((s for s in granted if (s.reader_key, s.team_id) == (reader_key, team_id)), None)
    terms = replace(earlier.terms if earlier else Terms(), **asked)
    was_guardian = earlier is not None and earlier.scope is Scope.MANAGE
    if terms.scope is Scope.MANAGE and not was_guardian and "alerts" not in asked:
        terms = replace(terms, alerts=True)
    if terms.ends_at is not None and terms.ends_at <= now():
        raise InvalidInputError("ends_at: must be in the future")
    if earlier:
        share_id = earlier.id
        _change(connection, actor, patient, maker, earlier, terms)
    else:
        reader = {"reader_key": reader_key, "team_id": team_id}
        share_id = shares.put(connection, patient.key, terms, **reader, **maker._asdict())
    _after_change(connection, patient)
    return next(one for one in shares.of_patient(connection, patient.key) if one.id == share_id)


def _change(
    connection: Connection, actor: User, patient: Patient, maker: Maker, share: Share, terms: Terms
) -> None:
    if not terms.is_within(share.terms):
        if share.id in chain_from(holdings.of_patient(connection, patient.key), maker.grant_id):
            raise ForbiddenError("You cannot widen or lengthen your own access.")
        # Whoever gives more answers for it from now on.
        shares.change(connection, share.id, **maker._asdict())
    elif share.is_lasting_guardian and (terms.ends_at or terms.scope is not Scope.MANAGE):
        _pass_to_heir(connection, actor, patient, share.id)
    before, ending = shares.of_patient(connection, patient.key), []
    if share.scope is Scope.MANAGE and terms.scope is not Scope.MANAGE:
        ending = made_under(holdings.of_patient(connection, patient.key), share.id)
        shares.end_what_it_allowed(connection, share.id)
    shares.change(connection, share.id, **asdict(terms))
    endings.follow_up(connection, actor.key, patient, before, ending)


def _heir(
    patient: Patient, granted: list[Share], held: list[Holding], share_id: str, actor: User
) -> Share | None:
    """A child's first guardian stands for the child. One whom they appointed succeeds them."""
    ending = {share_id, *(one.id for one in made_under(held, share_id))}
    guardians = [share for share in granted if share.is_lasting_guardian]
    if patient.has_login or any(share.id not in ending for share in guardians):
        return None
    heirs = [share for share in guardians if share.id != share_id]
    return min(
        heirs, key=lambda one: (one.reader_key != actor.key, one.grant_id != share_id), default=None
    )


def _pass_to_heir(connection: Connection, actor: User, patient: Patient, share_id: str) -> None:
    granted = shares.of_patient(connection, patient.key)
    held = holdings.of_patient(connection, patient.key)
    if heir := _heir(patient, granted, held, share_id, actor):
        shares.change(connection, heir.id, grant_id=None)


def _after_change(connection: Connection, patient: Patient) -> None:
    settle_ends(connection, patient)
    granted = shares.of_patient(connection, patient.key)
    if not patient.has_login and not any(share.is_lasting_guardian for share in granted):
        raise ConflictError(
            f"{patient.name or 'This account'} has no login, and so must keep a guardian. "
            "First add another guardian, or erase that account."
        )
