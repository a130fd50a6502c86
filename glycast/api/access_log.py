"""One line a request, with the route's pattern: a real path or query can hold a secret."""

import logging
import time

from starlette.types import ASGIApp, Message, Receive, Scope, Send

log = logging.getLogger(__name__)


class AccessLog:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def send_and_log(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("route"), "path", "(no route)")
                elapsed_ms = (time.perf_counter() - started) * 1000
                log.info("%s %s %d %.1f ms", scope["method"], route, message["status"], elapsed_ms)
            await send(message)

        await self._app(scope, receive, send_and_log)
