"""Who may see and change whose data. No role opens a patient's data; only their grant does."""

from sqlalchemy import Connection

from glycast.domain.errors import ForbiddenError, NotFoundError
from glycast.domain.sharing import Scope
from glycast.domain.users import Patient, Role, User
from glycast.storage.accounts import audit, shares, teams
from glycast.storage.engine.database import Database

_TOO_NARROW = {
    Scope.ALL: "The patient has shared their glucose only.",
    Scope.MANAGE: "Only the patient or their guardian may do this; your share gives read access.",
}


def is_own(caller: User, patient_id: str) -> bool:
    return caller.role is Role.PATIENT and patient_id in ("me", caller.id)


def open_patient(
    db: Database, caller: User, patient_id: str, needed: Scope, action: str
) -> Patient:
    """The patient, once the access is allowed and, if it is someone else's, on record."""
    patient = check(db, caller, patient_id, needed)
    _put_on_record(db, caller, action, [patient])
    return patient


def check(db: Database, caller: User, patient_id: str, needed: Scope) -> Patient:
    """Without a record: for an access that is on record already, such as an open stream."""
    if is_own(caller, patient_id):
        return caller
    with db.read() as connection:
        granted = shares.granted_to(connection, caller.key, patient_id) if patient_id else {}
    if not granted:
        # The same answer whether or not the patient exists.
        raise NotFoundError("No such patient has shared their data with you.")
    [(patient, scope)] = granted.items()
    if not scope.includes(needed):
        raise ForbiddenError(_TOO_NARROW[needed])
    return patient


def manages(db: Database, caller: User, patient: Patient) -> bool:
    if caller.key == patient.key:
        return True
    with db.read() as connection:
        return Scope.MANAGE in shares.granted_to(connection, caller.key, patient.id).values()


def scopes(db: Database, caller: User) -> dict[Patient, Scope]:
    """Who has shared with the caller, and how widely. It opens no data."""
    with db.read() as connection:
        granted = shares.granted_to(connection, caller.key)
    return {caller: Scope.MANAGE} | granted if caller.role is Role.PATIENT else granted


def readable_patients(db: Database, caller: User) -> list[Patient]:
    """Those whose glucose the caller may read. Each of them can see that the caller did."""
    patients = list(scopes(db, caller))
    _put_on_record(db, caller, "list_patients", patients)
    return patients


def audiences(connection: Connection, caller: User) -> list[str]:
    """Whose notes and reviews the caller reads: their teams', and those for themselves alone."""
    return [caller.id, *teams.ids_of_member(connection, caller.key)]


def followers(connection: Connection, patient: Patient) -> dict[int, Scope]:
    """Who is told of the patient's alerts, by user key."""
    return shares.followers(connection, patient.key)


def followed(connection: Connection, user: User) -> dict[Patient, Scope]:
    """Whose alerts the user is told of."""
    return shares.followed(connection, user.key)


def require_may_acknowledge(db: Database, caller: User, patient: Patient) -> None:
    """Those who are told of an alert may silence it; a mere reader may not."""
    with db.read() as connection:
        is_follower = caller.key in followers(connection, patient)
    if not is_follower:
        check(db, caller, patient.id, Scope.MANAGE)


def require_role(caller: User, *roles: Role) -> User:
    if caller.role not in roles:
        raise ForbiddenError(f"This needs the role {' or '.join(roles)}.")
    return caller


def _put_on_record(db: Database, caller: User, action: str, patients: list[Patient]) -> None:
    if others := [patient.key for patient in patients if patient.key != caller.key]:
        with db.write() as connection:
            audit.record(connection, caller, action, others)
