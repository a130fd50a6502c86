"""The link in an alert's message. The secret in it is the credential."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.templating import Jinja2Templates

from glycast.api.http.dependencies import Db
from glycast.api.http.problems import status_of
from glycast.api.web.policy import PAGE_HEADERS
from glycast.domain.errors import UnauthenticatedError
from glycast.domain.time import now
from glycast.notifications import wording
from glycast.services.alerts import links
from glycast.services.alerts.delivery import ACKNOWLEDGE_PATH
from glycast.services.alerts.links import LinkedAlert

router = APIRouter(prefix=ACKNOWLEDGE_PATH, include_in_schema=False)
_templates = Jinja2Templates(Path(__file__).parent / "templates")


@router.get("/{secret}")
def acknowledgement_form(secret: str, request: Request, db: Db) -> Response:
    """It changes nothing: chat apps and mail scanners open links that nobody has read."""
    try:
        return _page(request, **_shown(links.open_link(db, secret)))
    except UnauthenticatedError as refusal:
        return _page(request, status_of(refusal), error=str(refusal))


@router.post("/{secret}")
def acknowledge_by_link(secret: str, request: Request, db: Db) -> Response:
    """From the page's form, or from a notification's button."""
    if "text/html" not in request.headers.get("accept", ""):
        links.acknowledge(db, secret)
        # ntfy's web app presses the button from its own origin.
        return Response(status_code=204, headers={"Access-Control-Allow-Origin": "*"})
    try:
        return _page(request, **_shown(links.acknowledge(db, secret)))
    except UnauthenticatedError as refusal:
        return _page(request, status_of(refusal), error=str(refusal))


def _shown(linked: LinkedAlert) -> dict[str, Any]:
    """No more than the message itself said."""
    alert, patient, reader = linked
    message = wording.message(alert, patient, reader.unit, now())
    is_named = reader.key != patient.key or not patient.has_login
    return {
        "message": wording.naming(message, patient) if is_named else message,
        "is_acknowledged": alert.acknowledged_at is not None,
        "comes_again": wording.comes_again(alert, patient, now()),
        "page": f"/#/patients/{patient.id}/now",
    }


def _page(request: Request, status: int = 200, **shown: Any) -> Response:
    return _templates.TemplateResponse(request, "acknowledge.html", shown, status, PAGE_HEADERS)
