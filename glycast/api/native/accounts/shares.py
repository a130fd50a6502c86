"""Who else may open a patient's data, and who has."""

from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, Field

from glycast.api.http.dependencies import (
    AppSettings,
    Caller,
    Db,
    GlucoseReadablePatient,
    IdempotencyKey,
    OwnPatient,
    PublicUrl,
    authenticated_router,
    patient_router,
)
from glycast.api.native.accounts.holdings import Holding
from glycast.api.native.accounts.patients import Profile
from glycast.api.native.shared.fields import Change, Email, FromValue, Name, Time, TimeOut
from glycast.api.native.shared.paging import PageQuery
from glycast.domain.errors import InvalidInputError
from glycast.domain.sharing import Scope
from glycast.domain.users import Role
from glycast.services.accounts import dependants, invitations, shares, users

router = patient_router("sharing")
guardian_router = authenticated_router("/v1", "sharing")


class NewShare(Change):
    """To one account, by `email`, or to a clinic's team."""

    email: Email | None = Field(None, examples=["clinician@example.org"])
    account_code: Name | None = Field(
        None, description="From its owner, if their email has not been confirmed"
    )
    team_id: Name | None = None
    scope: Scope = Field(Scope.ALL, description="`manage` is for a parent or guardian")
    ends_at: Time | None = None
    alerts: bool = Field(False, description="Tell them of alerts; on by default for `manage`")


class Share(FromValue):
    id: str
    email: str | None
    name: str | None
    role: Role | None
    is_invited: bool = Field(description="They have not yet used their invitation")
    team_id: str | None
    team_name: str | None
    scope: Scope
    ends_at: TimeOut | None
    alerts: bool
    created_at: TimeOut
    made_by: str | None = Field(description="An email; null if it is not known, or erased")
    grant_id: str | None = Field(description="The guardian's share that it ends with")


class ShareList(BaseModel):
    shares: list[Share]


class Consequences(BaseModel):
    holdings: list[Holding] = Field(description="What was made under the share, and ends with it")
    can_keep: bool = Field(description="False if the caller's own access ends too")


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
    password_link: str | None = Field(description="To pass on, on a server that sends no email")
    emailed: bool = Field(description="Whether the link was sent to them instead")

    @classmethod
    def of(cls, invited: invitations.Invited, public_url: str) -> "Invited":
        link = invited.link_secret and users.password_link(public_url, invited.link_secret)
        return cls(password_link=link, emailed=invited.is_emailed)


class NewDependant(Change):
    name: Name
    timezone: Name | None = Field(None, description="The guardian's, if unset")


@router.post("/shares", status_code=201)
def grant_share(share: NewShare, patient: OwnPatient, caller: Caller, db: Db) -> Share:
    """Granting again changes the terms that are given. A grant to a team accepts its invitation.

    What a guardian grants ends no later than their own share.
    """
    asked = {n: value for n, value in share.given().items() if n in ("scope", "ends_at", "alerts")}
    if share.email and not share.team_id:
        granted = shares.grant_to_user(db, patient, share.email, asked, share.account_code, caller)
        return Share.model_validate(granted)
    if share.team_id and not share.email:
        return Share.model_validate(shares.grant_to_team(db, caller, patient, share.team_id, asked))
    raise InvalidInputError("email: give this or team_id, and not both")


@router.get("/shares")
def list_shares(patient: OwnPatient, db: Db) -> ShareList:
    return ShareList.model_validate({"shares": shares.granted_by(db, patient)})


@router.get("/shares/{share_id}/holdings")
def list_what_ends_with_share(
    share_id: str, patient: OwnPatient, caller: Caller, db: Db
) -> Consequences:
    ending, can_keep = shares.ending_with(db, caller, patient, share_id)
    return Consequences.model_validate({"holdings": ending, "can_keep": can_keep})


@router.delete("/shares/{share_id}", status_code=204)
def withdraw_share(
    share_id: str,
    patient: OwnPatient,
    caller: Caller,
    db: Db,
    keep: Annotated[list[str] | None, Query(description="Ids of holdings to take over")] = None,
) -> None:
    """Takes effect at once, on open streams too, and on all that was made under the share."""
    shares.withdraw(db, caller, patient, share_id, keep or ())


@router.delete("/own-share", status_code=204)
def give_up_share(patient: GlucoseReadablePatient, caller: Caller, db: Db) -> None:
    """A follower stops following, or a clinician discharges a patient who shared with them."""
    shares.leave(db, caller, patient)


@router.post("/followers", status_code=201)
def invite_follower(
    follower: NewFollower,
    patient: OwnPatient,
    caller: Caller,
    db: Db,
    settings: AppSettings,
    public_url: PublicUrl,
) -> Invited:
    """Make an account for family or a friend. It sees nothing until it is given a share."""
    invited = invitations.invite_follower(db, settings, caller, patient, follower.email)
    return Invited.of(invited, public_url)


@router.get("/audit")
def list_accesses(page: PageQuery, patient: OwnPatient, db: Db) -> AccessPage:
    """Every access by someone else, oldest first."""
    fetched = shares.accesses(db, patient, page.first, page.end, page.fetch_limit)
    found, cursor = page.cut(fetched, lambda access: access.position)
    return AccessPage.model_validate({"accesses": found, "next": cursor})


@guardian_router.post("/dependants", status_code=201)
def add_dependant(
    child: NewDependant, caller: Caller, db: Db, idempotency_key: IdempotencyKey = None
) -> Profile:
    """A child's account, with no login: the caller manages it and follows its alerts."""
    added = dependants.add(db, caller, child.name, child.timezone, idempotency_key)
    return Profile.model_validate(added)
