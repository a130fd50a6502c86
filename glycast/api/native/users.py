"""Accounts, for admins. Nothing here opens a patient's data."""

from typing import Annotated

from fastapi import Query, Request
from pydantic import BaseModel

from glycast.api.dependencies import Admin, AppSettings, Db, authenticated_router
from glycast.api.native.fields import Email, FromValue, Name
from glycast.domain.users import Role
from glycast.services import users

router = authenticated_router("/v1", "accounts")


class NewAccount(BaseModel):
    email: Email
    role: Role
    timezone: Name = "UTC"
    name: Name | None = None


class Account(FromValue):
    id: str
    email: str
    role: Role
    name: str | None


class Invitation(BaseModel):
    id: str
    password_link: str


class AccountPage(BaseModel):
    users: list[Account]
    next: str | None


@router.post("/users", status_code=201)
def add_user(
    account: NewAccount, _: Admin, db: Db, settings: AppSettings, request: Request
) -> Invitation:
    """The admin gets no token for the account: its owner sets a password by the link."""
    user, secret = users.add(db, account.email, account.role, account.timezone, account.name)
    link = users.password_link(settings.public_url or str(request.base_url), secret)
    return Invitation(id=user.id, password_link=link)


@router.get("/users")
def list_users(
    _: Admin, db: Db, limit: Annotated[int, Query(ge=1, le=1000)] = 1000, cursor: str = ""
) -> AccountPage:
    found = users.page(db, cursor, limit + 1)
    next_cursor = found[limit - 1].email if len(found) > limit else None
    return AccountPage.model_validate({"users": found[:limit], "next": next_cursor})
