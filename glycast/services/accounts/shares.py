"""Granting and withdrawing access, and seeing how it was used."""

from sqlalchemy import Connection

from glycast.domain.errors import ConflictError, InvalidInputError, NotFoundError
from glycast.domain.ids import new_id
from glycast.domain.sharing import Scope
from glycast.domain.time import Instant, now
from glycast.domain.users import NO_LOGIN_DOMAIN, Patient, Role, User
from glycast.services.accounts import users as accounts
from glycast.storage.accounts import audit, shares, teams, users
from glycast.storage.accounts.audit import Access
from glycast.storage.accounts.shares import Share, Terms
from glycast.storage.alerts import alert_state
from glycast.storage.engine.database import Database

MOST_DEPENDANTS = 10
MOST_FOLLOWERS = 20


def account_code(user: User) -> str:
    """What someone tells a patient, to show that the account with their email is their own."""
    return user.id[-6:]


def grant_to_user(
    db: Database, patient: Patient, email: str, terms: Terms, code: str | None = None
) -> Share:
    reader = accounts.with_email(db, email)
    if reader.key == patient.key or not reader.has_login:
        raise InvalidInputError("email: must be someone else's, who can log in")
    if code is not None and code.strip().lower() != account_code(reader):
        raise InvalidInputError("account_code: is not that of the account with this email")
    with db.write() as connection:
        if code is None and not _is_vouched_for(connection, reader, patient):
            raise ConflictError(
                "account_code: is required, as someone else invited that email. "
                "Ask its owner for the code on their Account page."
            )
        return _grant(connection, patient, terms, reader_key=reader.key)


def _is_vouched_for(connection: Connection, reader: User, patient: Patient) -> bool:
    """Any patient or clinician can make an account under any email, and keep it for themselves."""
    if users.inviter_key(connection, reader.key) in (None, patient.key):
        return True
    return any(share.email == reader.email for share in shares.of_patient(connection, patient.key))


def invite_follower(db: Database, patient: Patient, email: str) -> str | None:
    """An account for family or a friend. Gives its link's secret, or None if they have one."""
    with db.write() as connection:
        users.lock(connection, patient.key)
        _, secret = accounts.invite(
            connection, patient, email, Role.FOLLOWER, patient.timezone, None
        )
        if users.count_invited_by(connection, patient.key) > MOST_FOLLOWERS:
            raise ConflictError(f"A patient can invite at most {MOST_FOLLOWERS} followers.")
    return secret


def grant_to_team(db: Database, patient: Patient, team_id: str, terms: Terms) -> Share:
    if terms.scope is Scope.MANAGE or terms.alerts:
        raise InvalidInputError("team_id: a team can read, but not manage or follow alerts")
    with db.write() as connection:
        if teams.find(connection, team_id) is None:
            raise NotFoundError("team_id: there is no such team")
        teams.remove_invitation(connection, team_id, patient.key)
        return _grant(connection, patient, terms, team_id=team_id)


def granted_by(db: Database, patient: Patient) -> list[Share]:
    with db.read() as connection:
        return shares.of_patient(connection, patient.key)


def withdraw(db: Database, patient: Patient, share_id: str) -> None:
    with db.write() as connection:
        users.lock(connection, patient.key)
        shares.remove(connection, patient.key, share_id)
        _after_change(connection, patient)


def add_dependant(db: Database, guardian: User, name: str, timezone: str | None) -> Patient:
    """A child's account, with no login of its own. Sending the same name again gives the same."""
    with db.write() as connection:
        users.lock(connection, guardian.key)
        granted = shares.granted_to(connection, guardian.key).items()
        managed = [patient for patient, scope in granted if scope is Scope.MANAGE]
        for earlier in managed:
            if earlier.name == name and not earlier.has_login:
                return earlier
        if len(managed) >= MOST_DEPENDANTS:
            raise ConflictError(f"One account can manage at most {MOST_DEPENDANTS} others.")
        email, zone = f"{new_id()}@{NO_LOGIN_DOMAIN}", timezone or guardian.timezone
        child = accounts.create(connection, email, Role.PATIENT, zone, name, guardian.unit)
        _grant(connection, child, Terms(Scope.MANAGE, alerts=True), reader_key=guardian.key)
    return child


def accesses(
    db: Database, patient: Patient, first: tuple[Instant, str], end: Instant, limit: int
) -> list[Access]:
    with db.read() as connection:
        return audit.page(connection, patient.key, first, end, limit)


def _grant(connection: Connection, patient: Patient, terms: Terms, **reader: int | str) -> Share:
    if terms.ends_at is not None and terms.ends_at <= now():
        raise InvalidInputError("ends_at: must be in the future")
    users.lock(connection, patient.key)
    share_id = shares.put(connection, patient.key, terms, **reader)
    _after_change(connection, patient)
    return next(one for one in shares.of_patient(connection, patient.key) if one.id == share_id)


def lacks_guardian(connection: Connection, patient: Patient) -> bool:
    """Whether nobody could open the account, now or once the shares with an end have ended."""
    granted = shares.of_patient(connection, patient.key)
    is_managed = any(one.scope is Scope.MANAGE and one.ends_at is None for one in granted)
    return not patient.has_login and not is_managed


def _after_change(connection: Connection, patient: Patient) -> None:
    if lacks_guardian(connection, patient):
        raise ConflictError("This account has no login, so it must keep a guardian.")
    # Wakes the patient's open streams, each of which checks its reader's access again.
    alert_state.note_change(connection, patient.key)
