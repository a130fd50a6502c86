"""What an admin does to accounts. None of it lets the admin into one that holds data or a share."""

from typing import Any, NamedTuple

from sqlalchemy import Connection

from glycast.domain.errors import ConflictError, NotFoundError
from glycast.domain.time import now
from glycast.domain.users import EmailProof, Role, User
from glycast.services.accounts import invitations, mailing
from glycast.services.accounts import users as accounts
from glycast.services.accounts.invitations import Invited, Invitee
from glycast.settings import Settings
from glycast.storage.accounts import credentials, shares, teams, users
from glycast.storage.accounts.users import Standing
from glycast.storage.alerts import alert_state
from glycast.storage.engine.database import Database
from glycast.storage.privacy import erasure


class Account(NamedTuple):
    user: User
    standing: Standing
    # Whether it holds nothing yet, so that its invitation can be renewed or withdrawn.
    is_unused: bool


def page(db: Database, after_email: str, limit: int) -> list[Account]:
    with db.read() as connection:
        return [_account(connection, *one) for one in users.page(connection, after_email, limit)]


def add(db: Database, settings: Settings, admin: User, invitee: Invitee) -> Invited:
    user = accounts.add(db, invitee.email, invitee.role, invitee.timezone, invitee.name).user
    return renew_invitation(db, settings, admin, user.id)


def renew_invitation(db: Database, settings: Settings, admin: User, user_id: str) -> Invited:
    """With no mail server, the admin is trusted to hand the link to the email's owner."""
    with db.write() as connection:
        user = _locked(connection, user_id)
        if not _is_empty(connection, user):
            raise ConflictError(
                "The account is in use, so only the server's operator can reset it."
            )
        if mailing.is_set_up(settings):
            return invitations.send_by_mail(connection, admin, user)
        return Invited(user, accounts.new_password_link(connection, user))


def withdraw_invitation(db: Database, user_id: str) -> None:
    with db.write() as connection:
        user = _locked(connection, user_id)
        if not _is_empty(connection, user):
            raise ConflictError("The account is in use, so it can only be disabled.")
        erasure.remove_unused(connection, user)


def edit(db: Database, admin: User | None, user_id: str, changes: dict[str, Any]) -> Account:
    """`changes` may hold `name`, `email`, `role` and `disabled`. The operator is `None`."""
    with db.write() as connection:
        user = _locked(connection, user_id)
        role = changes.get("role", user.role)
        if admin and admin.key == user.key and (changes.get("disabled") or role is not user.role):
            raise ConflictError("Ask another admin to disable you, or to change your role.")
        if admin and not user.has_login:
            raise ConflictError("A child's account is changed by its guardian.")
        if "name" in changes:
            users.change(connection, user.key, name=changes["name"])
        if (email := accounts.checked_email(changes.get("email", user.email))) != user.email:
            is_trusted = admin is None or _is_empty(connection, user)
            proof = EmailProof.TRUSTED if is_trusted else EmailProof.CHANGED
            accounts.set_email(connection, user, email, proof)
        if role is not user.role:
            _change_role(connection, user, role)
        if "disabled" in changes:
            _set_disabled(connection, user, changes["disabled"])
        changed = users.get(connection, user.key)
        return _account(connection, changed, users.standing(connection, user.key))


def _account(connection: Connection, user: User, standing: Standing) -> Account:
    return Account(user, standing, not standing.has_password and _is_empty(connection, user))


def _locked(connection: Connection, user_id: str) -> User:
    user = users.find(connection, id=user_id)
    if user is None or users.is_being_erased(user):
        raise NotFoundError("There is no such account.")
    return users.lock(connection, user.key)


def _is_empty(connection: Connection, user: User) -> bool:
    return accounts.is_unused(connection, user) and not (
        shares.granted_to(connection, user.key) or teams.ids_of_member(connection, user.key)
    )


def _change_role(connection: Connection, user: User, role: Role) -> None:
    if user.role is Role.PATIENT and accounts.has_record(connection, user):
        raise ConflictError("role: a patient with data would lose it; make a second account")
    if teams.ids_of_member(connection, user.key):
        raise ConflictError("role: they must first leave their teams")
    for team in teams.listing(connection, teams.team_offers, user.key):
        teams.remove_from(connection, teams.team_offers, team.id, user.key)
    users.change(connection, user.key, role=role)


def _set_disabled(connection: Connection, user: User, is_disabled: bool) -> None:
    """Their data and shares stay, so that enabling undoes it. They must then log in again."""
    users.change(connection, user.key, disabled_at=now() if is_disabled else None)
    if is_disabled:
        credentials.remove_all(connection, user.key)
        # Wakes the streams that they have open, which then find no login.
        for key in sorted({user.key, *(p.key for p in shares.granted_to(connection, user.key))}):
            alert_state.note_change(connection, key)
