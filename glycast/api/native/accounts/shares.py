"""Who else may open a patient's data, and who has."""

from pydantic import BaseModel, Field

from glycast.api.http.dependencies import (
    Caller,
    Db,
    OwnPatient,
    PublicUrl,
    authenticated_router,
    patient_router,
)
from glycast.api.native.accounts.patients import Profile
from glycast.api.native.shared.fields import Change, Email, FromValue, Name, Time, TimeOut
from glycast.api.native.shared.paging import PageQuery
from glycast.domain.errors import InvalidInputError
from glycast.domain.sharing import Scope
from glycast.domain.users import Role
from glycast.services.accounts import shares, users
from glycast.storage.accounts.shares import Terms

router = patient_router("sharing")
guardian_router = authenticated_router("/v1", "sharing")


class NewShare(Change):
    """To one account, by `email`, or to a clinic's team."""

    email: Email | None = Field(None, examples=["clinician@example.org"])
    account_code: Name | None = Field(
        None, description="From its owner, for an account that another patient or a clinician made"
    )
    team_id: Name | None = None
    scope: Scope = Field(Scope.ALL, description="`manage` is for a parent or guardian")
    ends_at: Time | None = None
    alerts: bool = Field(False, description="Pass on alerts that go unacknowledged")


class Share(FromValue):
    id: str
    email: str | None
    role: Role | None
    team_id: str | None
    team_name: str | None
    scope: Scope
    ends_at: TimeOut | None
    alerts: bool
    created_at: TimeOut


class ShareList(BaseModel):
    shares: list[Share]


class Access(FromValue):
    email: str
    role: Role
    action: str = Field(description="The operation's id in this document")
    first_at: TimeOut
    last_at: TimeOut
    times: int = Field(description="Repeats within ten minutes of the clock share an entry")


class AccessPage(BaseModel):
    accesses: list[Access]
    next: str | None


class NewFollower(Change):
    email: Email


class Invited(BaseModel):
    password_link: str | None = Field(description="To pass on, if they had no account")


class NewDependant(Change):
    name: Name
    timezone: Name | None = Field(None, description="The guardian's, if unset")


@router.post("/shares", status_code=201)
def grant_share(share: NewShare, patient: OwnPatient, db: Db) -> Share:
    """Granting again replaces the terms. A grant to a team accepts its invitation."""
    terms = Terms(share.scope, share.ends_at, share.alerts)
    if share.email and not share.team_id:
        granted = shares.grant_to_user(db, patient, share.email, terms, share.account_code)
        return Share.model_validate(granted)
    if share.team_id and not share.email:
        return Share.model_validate(shares.grant_to_team(db, patient, share.team_id, terms))
    raise InvalidInputError("email: give this or team_id, and not both")


@router.get("/shares")
def list_shares(patient: OwnPatient, db: Db) -> ShareList:
    return ShareList.model_validate({"shares": shares.granted_by(db, patient)})


@router.delete("/shares/{share_id}", status_code=204)
def withdraw_share(share_id: str, patient: OwnPatient, db: Db) -> None:
    """Takes effect at once, on open streams too."""
    shares.withdraw(db, patient, share_id)


@router.post("/followers", status_code=201)
def invite_follower(
    follower: NewFollower, patient: OwnPatient, db: Db, public_url: PublicUrl
) -> Invited:
    """Make an account for family or a friend. It sees nothing until it is given a share."""
    secret = shares.invite_follower(db, patient, follower.email)
    return Invited(password_link=secret and users.password_link(public_url, secret))


@router.get("/audit")
def list_accesses(page: PageQuery, patient: OwnPatient, db: Db) -> AccessPage:
    """Every access by someone else, oldest first."""
    fetched = shares.accesses(db, patient, page.first, page.end, page.fetch_limit)
    found, cursor = page.cut(fetched, lambda access: access.position)
    return AccessPage.model_validate({"accesses": found, "next": cursor})


@guardian_router.post("/dependants", status_code=201)
def add_dependant(child: NewDependant, caller: Caller, db: Db) -> Profile:
    """A child's account, with no login: the caller manages it and follows its alerts."""
    return Profile.model_validate(shares.add_dependant(db, caller, child.name, child.timezone))
