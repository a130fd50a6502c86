"""Accounts that a patient or a clinician makes for someone else.

With a mail server the password link goes to that email alone. Without one the inviter must pass
it on, and could use it instead, so the account's email counts as unproven: it gives way to its
owner, and others share with it only by its code.
"""

from typing import NamedTuple

from sqlalchemy import Connection

from glycast.access import grants, passwords
from glycast.domain.errors import ConflictError
from glycast.domain.users import EmailProof, Patient, Role, User
from glycast.services.accounts import mailing
from glycast.services.accounts import users as accounts
from glycast.settings import Settings
from glycast.storage.accounts import credentials, shares, teams, users
from glycast.storage.accounts.credentials import CredentialKind
from glycast.storage.engine.database import Database
from glycast.storage.privacy import erasure

MOST_FOLLOWERS = 20


class Invitee(NamedTuple):
    email: str
    role: Role
    timezone: str
    name: str | None = None


class Invited(NamedTuple):
    user: User
    # For the inviter to pass on.
    link_secret: str | None = None
    is_emailed: bool = False


def invite_follower(
    db: Database, settings: Settings, actor: User, patient: Patient, email: str
) -> Invited:
    """An account for family or a friend, unless they have one."""
    with db.write() as connection:
        grants.maker(connection, actor, patient)
        invitee = Invitee(email, Role.FOLLOWER, patient.timezone)
        invited = invite(connection, settings, actor, invitee, patient)
        if len(users.keys_invited(connection, invited_for_key=patient.key)) > MOST_FOLLOWERS:
            raise ConflictError(f"A patient can invite at most {MOST_FOLLOWERS} followers.")
    return invited


def invite(
    connection: Connection,
    settings: Settings,
    inviter: User,
    invitee: Invitee,
    patient: Patient | None = None,
) -> Invited:
    """Makes the account if there is none. Inviting again replaces a link that was lost."""
    user = users.find(connection, email=accounts.normal_email(invitee.email))
    if user and user.role is Role.FOLLOWER and invitee.role is Role.PATIENT:
        user = _as_patient(connection, settings, user)
    if user is None:
        user = accounts.create(connection, *invitee, unit=inviter.unit)
        inviters = {"invited_by_key": inviter.key, "invited_for_key": patient and patient.key}
        users.change(connection, user.key, email_proof=EmailProof.UNPROVEN, **inviters)
    if not accounts.is_open_invitation(connection, user):
        return Invited(user)
    if mailing.is_set_up(settings):
        return send_by_mail(connection, inviter, user)
    standing = users.standing(connection, user.key)
    is_theirs = standing.invited_by_key in (inviter.key, patient and patient.key)
    if is_theirs and standing.email_proof is EmailProof.UNPROVEN:
        return Invited(user, accounts.new_password_link(connection, user, for_inviter=True))
    return Invited(user)


def send_by_mail(connection: Connection, inviter: User, user: User) -> Invited:
    # Each invitation is an email to someone who may not want it.
    passwords.count_mail(connection, user.email)
    credentials.remove(connection, user.key, CredentialKind.PASSWORD_LINK)
    users.change(connection, user.key, email_proof=EmailProof.TRUSTED)
    mailing.queue(connection, user, mailing.Purpose.INVITATION, inviter=inviter.key)
    return Invited(user, is_emailed=True)


def lapse(connection: Connection, user_key: int) -> None:
    """An invitation that was never taken up goes, with its link, once nothing waits for it."""
    user = users.find(connection, key=user_key)
    if user is None or not accounts.is_open_invitation(connection, user):
        return
    if not shares.held_by(connection, user_key) and not teams.listing(
        connection, teams.invitations, user_key
    ):
        erasure.remove_unused(connection, user)


def _as_patient(connection: Connection, settings: Settings, follower: User) -> User | None:
    """An invitation to follow, not yet taken up, must not keep its email from a clinic."""
    if not accounts.is_open_invitation(connection, follower):
        return follower
    if mailing.is_set_up(settings):
        users.change(connection, follower.key, role=Role.PATIENT)
        return users.get(connection, follower.key)
    accounts.release_email(connection, follower)
    return None
