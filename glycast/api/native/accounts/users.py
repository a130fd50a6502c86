"""Accounts, for admins. Nothing here opens a patient's data."""

from typing import Annotated

from fastapi import Query
from pydantic import BaseModel

from glycast.api.http.dependencies import Admin, Db, PublicUrl, authenticated_router
from glycast.api.native.shared.fields import Email, Name
from glycast.domain.users import Role
from glycast.services.accounts import users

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
    has_password: bool


class Invitation(BaseModel):
    id: str
    password_link: str


class AccountPage(BaseModel):
    users: list[Account]
    next: str | None


@router.post("/users", status_code=201)
def add_user(account: NewAccount, _: Admin, db: Db, public_url: PublicUrl) -> Invitation:
    """The admin gets no token for the account: its owner sets a password by the link."""
    user, secret = users.add(db, account.email, account.role, account.timezone, account.name)
    link = users.password_link(public_url, secret)
    return Invitation(id=user.id, password_link=link)


@router.get("/users")
def list_users(
    _: Admin, db: Db, limit: Annotated[int, Query(ge=1, le=1000)] = 1000, cursor: str = ""
) -> AccountPage:
    found = users.page(db, cursor, limit + 1)
    next_cursor = found[limit - 1].email if len(found) > limit else None
    keyed = users.keys_with_password(db, found)
    accounts = [
        Account(id=u.id, email=u.email, role=u.role, name=u.name, has_password=u.key in keyed)
        for u in found[:limit]
    ]
    return AccountPage(users=accounts, next=next_cursor)


@router.post("/users/{user_id}/password-link", status_code=201)
def renew_invitation(user_id: str, _: Admin, db: Db, public_url: PublicUrl) -> Invitation:
    """Only for an account that has never been used."""
    secret = users.renew_invitation(db, user_id)
    return Invitation(id=user_id, password_link=users.password_link(public_url, secret))
