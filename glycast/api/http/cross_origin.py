"""Lets pages on other sites call with a token. They can never use a browser's session."""

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from glycast.domain.time import HOUR


class CrossOriginForTokens:
    def __init__(self, app: ASGIApp, paths_without_cookies: tuple[str, ...]) -> None:
        self._app, self._paths_without_cookies = app, paths_without_cookies
        # Credentials are not allowed, so a browser hides any answer that a cookie earned.
        self._shared = CORSMiddleware(
            app,
            allow_origins=["*"],
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["*"],
            max_age=2 * HOUR,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_shared = scope["type"] == "http" and self._is_for_a_token(scope)
        await (self._shared if is_shared else self._app)(scope, receive, send)

    def _is_for_a_token(self, scope: Scope) -> bool:
        if "origin" not in (headers := Headers(scope=scope)):
            return False
        # A preflight names the headers that its request is going to have.
        names = headers.get("access-control-request-headers", "").lower().replace(",", " ").split()
        has_token = "authorization" in headers or "authorization" in names
        return has_token or scope["path"].startswith(self._paths_without_cookies)
