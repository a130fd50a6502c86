"""How a request proves who sent it: a bearer token, or a browser's cookie with its CSRF token."""

from secrets import compare_digest

from fastapi import Request
from fastapi.security import HTTPBearer

from glycast.access.tokens import csrf_token
from glycast.domain.errors import ForbiddenError, UnauthenticatedError
from glycast.storage.accounts.credentials import CredentialKind

CSRF_HEADER = "X-CSRF-Token"
bearer = HTTPBearer(auto_error=False, description="A device token, from POST /v1/tokens")


def is_secure(request: Request) -> bool:
    public_url = request.app.state.settings.public_url or ""
    return request.url.scheme == "https" or public_url.startswith("https:")


def cookie_name(request: Request) -> str:
    # Browsers let no other host, and no plain-HTTP page, set a cookie with this prefix.
    return "__Host-glycast" if is_secure(request) else "glycast"


async def presented_credential(request: Request) -> tuple[CredentialKind, str]:
    if token := await bearer(request):
        return CredentialKind.DEVICE, token.credentials
    secret = request.cookies.get(cookie_name(request))
    if not secret:
        raise UnauthenticatedError("Send a token as 'Authorization: Bearer TOKEN'.")
    sent, expected = request.headers.get(CSRF_HEADER, ""), csrf_token(secret)
    if request.method != "GET" and not compare_digest(sent.encode(), expected.encode()):
        raise ForbiddenError("This page was opened under another login. Reload it, and try again.")
    return CredentialKind.SESSION, secret
