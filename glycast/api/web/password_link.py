"""The link that sets a password, once. The secret in it is the credential."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.templating import Jinja2Templates
from pydantic import BaseModel

from glycast.access.passwords import LENGTH_RANGE
from glycast.api.http.bodies import is_form, validated
from glycast.api.http.dependencies import Db
from glycast.api.http.problems import status_of
from glycast.api.web.policy import PAGE_HEADERS
from glycast.domain.errors import InvalidInputError, UnauthenticatedError
from glycast.services.accounts import logins
from glycast.services.accounts.users import PASSWORD_LINK_PATH

router = APIRouter(prefix=PASSWORD_LINK_PATH, include_in_schema=False)
_templates = Jinja2Templates(Path(__file__).parent / "templates")


class NewPassword(BaseModel):
    password: str


@router.get("/{secret}")
def password_form(secret: str, request: Request, db: Db) -> Response:
    try:
        return _page(request, email=logins.user_with_link(db, secret).email)
    except UnauthenticatedError as refusal:
        return _page(request, status_of(refusal), error=str(refusal))


@router.post("/{secret}")
async def set_password(secret: str, request: Request, db: Db) -> Response:
    """From the page's form, or from an app as JSON."""
    from_page, email = is_form(request), None
    try:
        email = (await run_in_threadpool(logins.user_with_link, db, secret)).email
        body = dict(await request.form()) if from_page else await request.body()
        password = validated(NewPassword, body).password
        logged_out = await run_in_threadpool(logins.set_password_by_link, db, secret, password)
    except (UnauthenticatedError, InvalidInputError) as refusal:
        if not from_page:
            raise
        return _page(request, status_of(refusal), email=email, error=str(refusal))
    if not from_page:
        return Response(status_code=204)
    return _page(request, email=email, done=True, logged_out=logged_out)


def _page(request: Request, status: int = 200, **shown: Any) -> Response:
    context = {"shortest": LENGTH_RANGE[0], **shown}
    return _templates.TemplateResponse(request, "password.html", context, status, PAGE_HEADERS)
