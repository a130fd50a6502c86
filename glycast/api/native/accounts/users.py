"""Accounts, for admins. Nothing here opens a patient's data."""

from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, Field

from glycast.api.http.dependencies import Admin, AppSettings, Db, PublicUrl, authenticated_router
from glycast.api.native.accounts.shares import Invited
from glycast.api.native.shared.fields import Change, Email, Name
from glycast.domain.users import EmailProof, Role, User
from glycast.services.accounts import administration
from glycast.services.accounts.invitations import Invitee
from glycast.storage.accounts.users import Standing

router = authenticated_router("/v1", "accounts")


class NewAccount(BaseModel):
    email: Email
    role: Role
    timezone: Name = "UTC"
    name: Name | None = None


class Account(BaseModel):
    id: str
    email: str
    role: Role
    name: str | None
    has_login: bool = Field(description="False for a child whose guardian opens the account")
    has_password: bool
    is_unused: bool = Field(description="Its invitation can be renewed or withdrawn")
    email_confirmed: bool
    disabled: bool


class AccountChange(Change):
    name: Name | None = None
    email: Email = ""
    role: Role = Role.FOLLOWER
    disabled: bool = Field(
        False, strict=True, description="Ends their logins, and keeps their data"
    )


class Invitation(Invited):
    id: str


class AccountPage(BaseModel):
    users: list[Account]
    next: str | None


@router.post("/users", status_code=201)
def add_user(
    account: NewAccount, admin: Admin, db: Db, settings: AppSettings, public_url: PublicUrl
) -> Invitation:
    """The admin gets no token for the account: its owner sets a password by the link."""
    invitee = Invitee(account.email, account.role, account.timezone, account.name)
    invited = administration.add(db, settings, admin, invitee)
    return Invitation(id=invited.user.id, **dict(Invited.of(invited, public_url)))


@router.get("/users")
def list_users(
    _: Admin, db: Db, limit: Annotated[int, Query(ge=1, le=1000)] = 1000, cursor: str = ""
) -> AccountPage:
    found = [_to_response(*one) for one in administration.page(db, cursor, limit + 1)]
    next_cursor = found[limit - 1].email if len(found) > limit else None
    return AccountPage(users=found[:limit], next=next_cursor)


@router.patch("/users/{user_id}")
def change_user(user_id: str, change: AccountChange, admin: Admin, db: Db) -> Account:
    """The new email of an account in use gets no password link until its holder confirms it."""
    return _to_response(*administration.edit(db, admin, user_id, change.given()))


@router.post("/users/{user_id}/password-link", status_code=201)
def renew_invitation(
    user_id: str, admin: Admin, db: Db, settings: AppSettings, public_url: PublicUrl
) -> Invitation:
    """Only for an account that has never been used."""
    invited = administration.renew_invitation(db, settings, admin, user_id)
    return Invitation(id=user_id, **dict(Invited.of(invited, public_url)))


@router.delete("/users/{user_id}", status_code=204)
def withdraw_invitation(user_id: str, _: Admin, db: Db) -> None:
    """Only for an account that has never been used."""
    administration.withdraw_invitation(db, user_id)


def _to_response(user: User, standing: Standing, is_unused: bool) -> Account:
    return Account(
        id=user.id,
        email=user.email,
        role=user.role,
        name=user.name,
        has_login=user.has_login,
        has_password=standing.has_password,
        is_unused=is_unused,
        email_confirmed=standing.email_proof is EmailProof.TRUSTED,
        disabled=standing.disabled_at is not None,
    )
