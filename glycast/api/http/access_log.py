"""One line a request, with the route's pattern: a real path or query can hold a secret."""

import logging
import time
from collections import Counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from glycast.domain.ids import new_id
from glycast.log_format import current_id

log = logging.getLogger(__name__)

# This process's requests and their seconds, by method, route and status.
requests: Counter[tuple[str, str, int]] = Counter()
seconds: dict[tuple[str, str, int], float] = {}


class AccessLog:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, request_id, status = time.perf_counter(), new_id(), None
        current_id.set(request_id)

        async def send_and_log(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], (b"x-request-id", request_id.encode())]
                _record(scope, status := message["status"], started)
            await send(message)

        try:
            await self._app(scope, receive, send_and_log)
        except Exception:
            if status is None and scope["type"] == "http":
                _record(scope, 500, started)
            raise


def _record(scope: Scope, status: int, started: float) -> None:
    elapsed = time.perf_counter() - started
    method, route = scope["method"], getattr(scope.get("route"), "path", "(none)")
    key = (method, route, status)
    requests[key] += 1
    seconds[key] = seconds.get(key, 0) + elapsed
    fields = {"method": method, "route": route, "status": status, "ms": round(elapsed * 1000, 1)}
    log.info("request", extra={"fields": fields})
