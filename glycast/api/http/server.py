"""Running the application under uvicorn."""

import signal
import socket

import uvicorn
from fastapi import FastAPI

from glycast import collector
from glycast.api.http.tls import Certificate, RenewalWatch
from glycast.domain.errors import ConflictError

_TICKS_PER_SECOND = 10
_GRACE_SECONDS = 3


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise ConflictError(f"Cannot listen on {host} port {port}: {error.strerror}") from None


class _Server(uvicorn.Server):
    renewals: RenewalWatch | None = None

    async def on_tick(self, counter: int) -> bool:
        if self.renewals and counter % _TICKS_PER_SECOND == 0:
            self.renewals.load_if_renewed()
        return await super().on_tick(counter)


def run(app: FastAPI, listener: socket.socket, certificate: Certificate | None) -> None:
    """Returns after SIGINT or SIGTERM, once the requests under way are answered."""
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
        ssl_certfile=certificate.chain if certificate else None,
        ssl_keyfile=certificate.key if certificate else None,
    )
    config.load()
    server = _Server(config)
    if certificate and config.ssl:
        server.renewals = RenewalWatch(certificate, config.ssl)
    # uvicorn raises the signal again when it is done, which would skip our own clean-up.
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, server.handle_exit)
    collector.spare_what_is_loaded()
    server.run([listener])
