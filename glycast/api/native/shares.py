"""Who else may read a patient's data."""

from pydantic import BaseModel

from glycast.api.dependencies import Db, OwnPatient, patient_router
from glycast.api.native.fields import Email, FromValue, TimeOut
from glycast.domain.users import Role
from glycast.services import shares

router = patient_router("sharing")


class NewShare(BaseModel):
    email: Email


class Share(FromValue):
    id: str
    email: str
    role: Role
    created_at: TimeOut


class ShareList(BaseModel):
    shares: list[Share]


@router.post("/shares", status_code=201)
def grant_share(share: NewShare, patient: OwnPatient, db: Db) -> Share:
    """Let another account read, but not change, this patient's data."""
    return Share.model_validate(shares.grant(db, patient, share.email))


@router.get("/shares")
def list_shares(patient: OwnPatient, db: Db) -> ShareList:
    return ShareList.model_validate({"shares": shares.granted_by(db, patient)})


@router.delete("/shares/{share_id}", status_code=204)
def withdraw_share(share_id: str, patient: OwnPatient, db: Db) -> None:
    """Takes effect at once."""
    shares.withdraw(db, patient, share_id)
