"""Granting and withdrawing read access."""

from glycast.domain.errors import InvalidInputError
from glycast.domain.time import now
from glycast.domain.users import Patient
from glycast.services import users
from glycast.storage import shares
from glycast.storage.database import Database
from glycast.storage.shares import Share


def grant(db: Database, patient: Patient, email: str) -> Share:
    reader = users.with_email(db, email)
    if reader.key == patient.key:
        raise InvalidInputError("email: is your own")
    with db.write() as connection:
        shares.insert(connection, patient.key, reader.key, now())
        granted = shares.of_patient(connection, patient.key)
    return next(share for share in granted if share.email == reader.email)


def granted_by(db: Database, patient: Patient) -> list[Share]:
    with db.read() as connection:
        return shares.of_patient(connection, patient.key)


def withdraw(db: Database, patient: Patient, share_id: str) -> None:
    with db.write() as connection:
        shares.remove(connection, patient.key, share_id)
