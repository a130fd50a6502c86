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
from glycast.domain.errors import InvalidInputError, RateLimitedError, UnauthenticatedError
from glycast.services.accounts import logins
from glycast.services.accounts.users import PASSWORD_LINK_PATH

router = APIRouter(prefix=PASSWORD_LINK_PATH, include_in_schema=False)
_templates = Jinja2Templates(Path(__file__).parent / "templates")


class NewPassword(BaseModel):
    password: str
    code: str | None = None
    # The ids of what an earlier holder of the account set up, and the new one recognises.
    keep: list[str] = []


@router.get("/{secret}")
def password_form(secret: str, request: Request, db: Db) -> Response:
    try:
        return _page(request, link=logins.open_link(db, secret))
    except UnauthenticatedError as refusal:
        return _page(request, status_of(refusal), error=str(refusal))


@router.post("/{secret}")
async def set_password(secret: str, request: Request, db: Db) -> Response:
    """From the page's form, or from an app as JSON."""
    from_page, link = is_form(request), None
    try:
        link = await run_in_threadpool(logins.open_link, db, secret)
        new = validated(NewPassword, await (_form_fields(request) if from_page else request.body()))
        logged_out = await run_in_threadpool(
            logins.set_password_by_link, db, secret, new.password, new.code, new.keep
        )
    except (UnauthenticatedError, InvalidInputError, RateLimitedError) as refusal:
        if not from_page:
            raise
        return _page(request, status_of(refusal), link=link, error=str(refusal))
    if not from_page:
        return Response(status_code=204)
    ended = [one for one in link.doubted if one.id not in new.keep]
    return _page(request, link=link, done=True, logged_out=logged_out, ended=ended)


async def _form_fields(request: Request) -> dict[str, Any]:
    form = await request.form()
    return {**form, "keep": form.getlist("keep")}


def _page(request: Request, status: int = 200, **shown: Any) -> Response:
    context = {"shortest": LENGTH_RANGE[0], **shown}
    return _templates.TemplateResponse(request, "password.html", context, status, PAGE_HEADERS)
