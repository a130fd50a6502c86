"""Passwords, emails and two-step login."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from glycast.api.http.dependencies import (
    AppSettings,
    Caller,
    CallerSecret,
    Db,
    authenticated_router,
)
from glycast.api.http.rate_limits import LoginRate
from glycast.api.native.shared.fields import Email, Name, Password
from glycast.services.accounts import emails, logins, second_factors

open_router = APIRouter(prefix="/v1", tags=["accounts"], dependencies=[LoginRate])
router = authenticated_router("/v1", "accounts")


class Proof(BaseModel):
    """For what a stolen token must not be enough to do."""

    password: Password
    code: Name | None = Field(
        None, description="With two-step login: the app's, or a recovery code"
    )


class PasswordChange(BaseModel):
    current_password: Password
    password: Password
    code: Name | None = None


class ResetRequest(BaseModel):
    email: Email


class TwoStep(BaseModel):
    enabled: bool
    recovery_codes_left: int


class TwoStepConfirmed(TwoStep):
    recovery_codes: list[str] | None = Field(description="Shown only this once")


class RecoveryCodes(BaseModel):
    recovery_codes: list[str] = Field(description="Each stands once for the app's code")


class NewEmail(Proof):
    email: Email = Field(description="The account's own, to confirm it, or a new one")


class TwoStepSecret(BaseModel):
    secret: str
    uri: str = Field(description="To show as a QR code")


class Code(BaseModel):
    code: Name


@router.put("/password", status_code=204)
def change_password(change: PasswordChange, caller: Caller, secret: CallerSecret, db: Db) -> None:
    """Logs every browser out. Device tokens stay valid; revoke any that you doubt.

    If an inviter was handed the account's first link, the other device tokens end too.
    """
    logins.confirm_identity(db, caller, change.current_password, change.code, "current_password")
    logins.change_password(db, caller, change.password, secret)


@open_router.post("/password-resets", status_code=204)
def request_password_reset(reset: ResetRequest, db: Db, settings: AppSettings) -> None:
    """Emails a link, if the address has an account. 409 on a server that sends no email."""
    emails.request_reset(db, settings, reset.email)


@router.get("/totp")
def get_two_step(caller: Caller, db: Db) -> TwoStep:
    left = second_factors.recovery_codes_left(db, caller)
    return TwoStep(enabled=second_factors.is_on(db, caller), recovery_codes_left=left)


@router.post("/totp", status_code=201)
def begin_two_step(proof: Proof, caller: Caller, db: Db) -> TwoStepSecret:
    """Logins need a code only after a first one has been sent with PUT."""
    logins.confirm_identity(db, caller, proof.password, proof.code)
    secret, uri = second_factors.begin(db, caller)
    return TwoStepSecret(secret=secret, uri=uri)


@router.put("/totp")
def confirm_two_step(first: Code, caller: Caller, db: Db) -> TwoStepConfirmed:
    codes = second_factors.confirm(db, caller, first.code)
    left = second_factors.recovery_codes_left(db, caller)
    return TwoStepConfirmed(enabled=True, recovery_codes_left=left, recovery_codes=codes)


@router.delete("/totp", status_code=204)
def end_two_step(proof: Proof, caller: Caller, db: Db) -> None:
    logins.confirm_identity(db, caller, proof.password, proof.code)
    second_factors.turn_off(db, caller)


@router.post("/recovery-codes", status_code=201)
def renew_recovery_codes(proof: Proof, caller: Caller, db: Db) -> RecoveryCodes:
    """The earlier ones stop working."""
    logins.confirm_identity(db, caller, proof.password, proof.code)
    return RecoveryCodes(recovery_codes=second_factors.renew_recovery_codes(db, caller))


@router.post("/email", status_code=204)
def request_email_code(new: NewEmail, caller: Caller, db: Db, settings: AppSettings) -> None:
    """Emails a code to that address. 409 on a server that sends no email."""
    logins.confirm_identity(db, caller, new.password, new.code)
    emails.request_code(db, settings, caller, new.email)


@router.put("/email", status_code=204)
def confirm_email(emailed: Code, caller: Caller, db: Db) -> None:
    """The address that the code went to becomes the account's."""
    emails.confirm(db, caller, emailed.code)
