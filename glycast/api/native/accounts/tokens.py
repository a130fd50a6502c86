"""Logging in, and the token that each device holds."""

from dataclasses import asdict

from fastapi import APIRouter
from pydantic import BaseModel, Field

from glycast.api.http.dependencies import Caller, CallerSecret, Db, authenticated_router
from glycast.api.http.rate_limits import LoginRate
from glycast.api.native.shared.fields import Email, FromValue, Name, Password, TimeOut
from glycast.domain.errors import NotFoundError
from glycast.domain.users import Role
from glycast.services.accounts import logins

open_router = APIRouter(prefix="/v1", tags=["accounts"], dependencies=[LoginRate])
router = authenticated_router("/v1", "accounts")


class Login(BaseModel):
    email: Email
    password: Password
    device: Name = Field(examples=["my phone"])
    code: Name | None = Field(
        None, description="With two-step login: the app's, or a recovery code"
    )


class NewToken(BaseModel):
    id: str
    token: str = Field(description="Shown only this once")
    user_id: str
    role: Role


class Token(FromValue):
    id: str
    device: str = Field(validation_alias="name")
    created_at: TimeOut
    expires_at: TimeOut | None = Field(description="Only a browser's session expires")
    last_used_at: TimeOut | None = Field(
        description="To within ten minutes; null if not used since"
    )
    current: bool = Field(description="Whether this request came with it")


class TokenList(BaseModel):
    tokens: list[Token]


@open_router.post("/tokens", status_code=201)
def log_in(login: Login, db: Db) -> NewToken:
    user = logins.user_with_password(db, login.email, login.password, login.code)
    credential, token = logins.issue_token(db, user, login.device)
    return NewToken(id=credential.id, token=token, user_id=user.id, role=user.role)


@router.get("/tokens")
def list_tokens(caller: Caller, secret: CallerSecret, db: Db) -> TokenList:
    found = logins.devices(db, caller, secret)
    return TokenList(
        tokens=[Token.model_validate(asdict(one) | {"current": is_it}) for one, is_it in found]
    )


@router.get("/tokens/{token_id}")
def get_token(token_id: str, caller: Caller, secret: CallerSecret, db: Db) -> Token:
    for token in list_tokens(caller, secret, db).tokens:
        if token.id == token_id:
            return token
    raise NotFoundError("You have no such token.")


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(token_id: str, caller: Caller, db: Db) -> None:
    if not logins.revoke(db, caller, token_id):
        raise NotFoundError("You have no such token.")
