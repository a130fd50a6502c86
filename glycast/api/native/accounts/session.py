"""A browser's login, held in a cookie that scripts cannot read."""

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from glycast.access import access
from glycast.access.tokens import csrf_token
from glycast.api.http.credentials import CSRF_HEADER, cookie_name, is_secure, presented_credential
from glycast.api.http.dependencies import Caller, CallerSecret, Db, authenticated_router
from glycast.api.http.rate_limits import LoginRate
from glycast.api.native.accounts.patients import Profile, ProfileChange
from glycast.api.native.accounts.tokens import Login
from glycast.domain.sharing import Scope
from glycast.domain.users import EmailProof, Role, User
from glycast.services.accounts import emails, holdings, logins, mailing, shares, users
from glycast.services.accounts.holdings import Attention
from glycast.storage.accounts.credentials import CredentialKind
from glycast.storage.engine.database import Database

open_router = APIRouter(prefix="/v1", tags=["accounts"], dependencies=[LoginRate])
router = authenticated_router("/v1", "accounts")


class Grant(BaseModel):
    id: str
    name: str
    scope: Scope
    uploads_stopped: bool = Field(description="An app or a vendor link waits for the user to act")
    needs_review: bool = Field(description="Who made a share, an app or a channel is in doubt")


class Session(BaseModel):
    user: Profile
    role: Role
    account_code: str = Field(description="To tell a patient who wants to share with this account")
    email_confirmed: bool
    sends_email: bool = Field(description="Whether this server can")
    csrf_token: str = Field(description=f"Send it as {CSRF_HEADER} with every change")
    patients: list[Grant] = Field(description="Whose data the user may open, their own included")


def begin_session(
    db: Database, user: User, device: str, request: Request, response: Response
) -> str:
    credential, secret = logins.issue_token(db, user, device, CredentialKind.SESSION)
    lifetime = (credential.expires_at or 0) - credential.created_at
    response.set_cookie(
        cookie_name(request), secret, lifetime, secure=is_secure(request), httponly=True
    )
    return secret


def _grant(db: Database, user: User, patient: User, scope: Scope) -> Grant:
    waiting = holdings.attention(db, user, patient) if scope is Scope.MANAGE else Attention()
    name = patient.name or patient.email
    return Grant(id=patient.id, name=name, scope=scope, **waiting._asdict())


def _session(request: Request, user: User, secret: str) -> Session:
    db = request.app.state.db
    grants = [_grant(db, user, *one) for one in access.scopes(db, user).items()]
    return Session(
        user=Profile.model_validate(user),
        role=user.role,
        account_code=shares.account_code(user),
        email_confirmed=emails.proof_of(db, user) is EmailProof.TRUSTED,
        sends_email=mailing.is_set_up(request.app.state.settings),
        csrf_token=csrf_token(secret),
        patients=grants,
    )


@open_router.post("/session", status_code=201)
def log_in_browser(login: Login, request: Request, response: Response, db: Db) -> Session:
    user = logins.user_with_password(db, login.email, login.password, login.code)
    return _session(request, user, begin_session(db, user, login.device, request, response))


@router.put("/session")
async def exchange_token(caller: Caller, request: Request, response: Response, db: Db) -> Session:
    """Log a browser in with a device token."""
    kind, secret = await presented_credential(request)
    # A session cannot renew itself, or it would never expire.
    if kind is CredentialKind.DEVICE:
        secret = await run_in_threadpool(begin_session, db, caller, "Browser", request, response)
    return await run_in_threadpool(_session, request, caller, secret)


@router.get("/session")
def get_session(caller: Caller, secret: CallerSecret, request: Request) -> Session:
    """Who is calling, by cookie or by token."""
    return _session(request, caller, secret)


@router.patch("/session/user")
def change_own_profile(change: ProfileChange, caller: Caller, db: Db) -> Profile:
    """The name, time zone and display unit, for any role."""
    return Profile.model_validate(users.change(db, caller, change.given()))


@router.delete("/session", status_code=204)
def log_out(
    caller: Caller, secret: CallerSecret, request: Request, response: Response, db: Db
) -> None:
    """Revoke the cookie or token that this request came with."""
    logins.log_out(db, caller, secret)
    response.delete_cookie(cookie_name(request), secure=is_secure(request))
