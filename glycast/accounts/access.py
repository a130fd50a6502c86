"""Who may see and change whose data. No role opens a patient's data; only their grant does."""

from glycast.domain.errors import ForbiddenError, NotFoundError
from glycast.domain.users import Patient, Role, User
from glycast.storage import shares
from glycast.storage.database import Database


def is_own(caller: User, patient_id: str) -> bool:
    return caller.role is Role.PATIENT and patient_id in ("me", caller.id)


def readable_patient(db: Database, caller: User, patient_id: str) -> Patient:
    if is_own(caller, patient_id):
        return caller
    with db.read() as connection:
        granted = shares.patients_of(connection, caller.key, patient_id)
    if not granted:
        # The same answer whether or not the patient exists.
        raise NotFoundError("No such patient has shared their data with you.")
    return granted[0]


def own_patient(db: Database, caller: User, patient_id: str) -> Patient:
    """For changes, and for what even a reader may not see."""
    patient = readable_patient(db, caller, patient_id)
    if patient.key != caller.key:
        raise ForbiddenError("Only the patient may do this; a share gives read access.")
    return patient


def readable_patients(db: Database, caller: User) -> list[Patient]:
    with db.read() as connection:
        granted = shares.patients_of(connection, caller.key)
    return [caller, *granted] if caller.role is Role.PATIENT else granted


def require_admin(caller: User) -> User:
    if caller.role is not Role.ADMIN:
        raise ForbiddenError("Only an admin may do this.")
    return caller
