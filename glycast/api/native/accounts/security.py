"""Passwords and two-step login."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from glycast.api.http.dependencies import AppSettings, Caller, Db, authenticated_router
from glycast.api.http.rate_limits import LoginRate
from glycast.api.native.shared.fields import Email, Name, Password
from glycast.services.accounts import logins, password_reset, second_factors

open_router = APIRouter(prefix="/v1", tags=["accounts"], dependencies=[LoginRate])
router = authenticated_router("/v1", "accounts")


class Proof(BaseModel):
    """For what a stolen token must not be enough to do."""

    password: Password
    code: Name | None = Field(None, description="From the authenticator app, if that is on")


class PasswordChange(BaseModel):
    current_password: Password
    password: Password
    code: Name | None = None


class ResetRequest(BaseModel):
    email: Email


class TwoStep(BaseModel):
    enabled: bool


class TwoStepSecret(BaseModel):
    secret: str
    uri: str = Field(description="To show as a QR code")


class FirstCode(BaseModel):
    code: Name


@router.put("/password", status_code=204)
def change_password(change: PasswordChange, caller: Caller, db: Db) -> None:
    """Logs every browser out. Device tokens stay valid; revoke any that you doubt."""
    logins.confirm_identity(db, caller, change.current_password, change.code, "current_password")
    logins.change_password(db, caller, change.password)


@open_router.post("/password-resets", status_code=204)
def request_password_reset(reset: ResetRequest, db: Db, settings: AppSettings) -> None:
    """Emails a link, if the address has an account. 409 on a server that sends no email."""
    password_reset.request(db, settings, reset.email)


@router.get("/totp")
def get_two_step(caller: Caller, db: Db) -> TwoStep:
    return TwoStep(enabled=second_factors.is_on(db, caller))


@router.post("/totp", status_code=201)
def begin_two_step(proof: Proof, caller: Caller, db: Db) -> TwoStepSecret:
    """Logins need a code only after a first one has been sent with PUT."""
    logins.confirm_identity(db, caller, proof.password, proof.code)
    secret, uri = second_factors.begin(db, caller)
    return TwoStepSecret(secret=secret, uri=uri)


@router.put("/totp")
def confirm_two_step(first: FirstCode, caller: Caller, db: Db) -> TwoStep:
    second_factors.confirm(db, caller, first.code)
    return TwoStep(enabled=True)


@router.delete("/totp", status_code=204)
def end_two_step(proof: Proof, caller: Caller, db: Db) -> None:
    logins.confirm_identity(db, caller, proof.password, proof.code)
    second_factors.turn_off(db, caller)
