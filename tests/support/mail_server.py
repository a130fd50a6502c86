"""An SMTP server on loopback."""

import email
import email.policy
from contextlib import contextmanager

from aiosmtpd.controller import Controller

from tests.support.servers import free_port


class _Inbox(list):
    async def handle_DATA(self, _server, _session, envelope):  # noqa: N802
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.append((envelope.rcpt_tos, message.get_body(["plain", "html"]).get_content()))
        return "250 OK"


@contextmanager
def mail_server():
    """A list of (recipients, text), with the `.url` that Apprise sends to."""
    received = _Inbox()
    server = Controller(received, hostname="127.0.0.1", port=free_port())
    received.url = f"mailto://127.0.0.1:{server.port}?from=glycast@example.org"
    server.start()
    try:
        yield received
    finally:
        server.stop()
