"""Keeps notifications off the server's own network, and lets their connections be cut.

The check is made on each socket as it connects, so it also holds after a redirect, and for a name
that resolves one way when checked and another when used.
"""

import socket
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from typing import Any, TypeAlias

import requests

Networks: TypeAlias = Sequence[IPv4Network | IPv6Network]

REFUSAL = "points into the server's own network, which its operator has not allowed"
ANYWHERE: Networks = (IPv4Network("0.0.0.0/0"), IPv6Network("::/0"))
_NAT64 = IPv6Network("64:ff9b::/96")
# Services answer with a few hundred bytes. Apprise would hold an endless answer in memory.
_MOST_ANSWER_BYTES = 4 * 1024 * 1024


class Guard:
    """Watches the connections of one exchange."""

    def __init__(self, allowed: Networks) -> None:
        self.has_refused = False
        self._allowed, self._bytes_read = allowed, 0
        self._turn = threading.Lock()
        # None once they have been cut.
        self._connections: list[socket.socket] | None = []

    def admit(self, connecting: socket.socket, address: Any) -> None:
        try:
            is_admitted = is_allowed(address[0], self._allowed)
        except ValueError:
            is_admitted = False  # A Unix socket, or a name that would be resolved after this check.
        if not is_admitted:
            self.has_refused = True
            raise PermissionError(REFUSAL)
        with self._turn:
            if self._connections is None:
                raise TimeoutError
            # A copy, because TLS takes the original's descriptor away from it.
            copy = socket.fromfd(connecting.fileno(), connecting.family, connecting.type)
            self._connections.append(copy)

    def count_read(self, size: int) -> None:
        self._bytes_read += size
        if self._bytes_read > _MOST_ANSWER_BYTES:
            raise ConnectionAbortedError("The answer is too long.")

    def cut_connections(self) -> None:
        """Wakes whatever waits on them, and allows no more."""
        with self._turn:
            connections, self._connections = self._connections or [], None
        for connection in connections:
            with connection, suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


_guard: ContextVar[Guard | None] = ContextVar("guard", default=None)


def is_allowed(address_text: str, allowed: Networks) -> bool:
    address = _unwrapped(ip_address(address_text))
    if any(address in network for network in allowed):
        return True
    outside = address.is_global and not (address.is_multicast or address.is_reserved)
    return outside and not _is_this_machine(address)


def is_plainly_refused(host: str, allowed: Networks) -> bool:
    """Names are not looked up here: some are really tokens, and each connection is checked."""
    host = "127.0.0.1" if host.lower().rstrip(".").split(".")[-1] == "localhost" else host
    try:
        found = socket.getaddrinfo(host.strip("[]"), None, flags=socket.AI_NUMERICHOST)
    except (socket.gaierror, UnicodeError):
        return False
    return not is_allowed(str(found[0][4][0]), allowed)


@contextmanager
def guarded(guard: Guard) -> Iterator[None]:
    """Within it, this thread connects only to the internet and the allowed networks."""
    _install_hooks()
    token = _guard.set(guard)
    try:
        yield
    finally:
        _guard.reset(token)


@cache
def _install_hooks() -> None:
    """Apprise's services make their own requests, so there is no client to hand these limits to."""
    sys.addaudithook(_check_connection)
    socket.SocketIO.readinto = _counting_reads(socket.SocketIO.readinto)  # type: ignore[method-assign]
    # An answer that is small on the wire can be vast once it is decompressed.
    requests.Response.iter_content = _counting_chunks(requests.Response.iter_content)  # type: ignore[method-assign]


def _counting_reads(read: Callable[..., int | None]) -> Any:
    def counted(*arguments: Any) -> int | None:
        size = read(*arguments)
        if guard := _guard.get():
            guard.count_read(size or 0)
        return size

    return counted


def _counting_chunks(chunks: Callable[..., Iterator[Any]]) -> Any:
    def counted(*arguments: Any, **options: Any) -> Iterator[Any]:
        for chunk in chunks(*arguments, **options):
            if guard := _guard.get():
                guard.count_read(len(chunk))
            yield chunk

    return counted


def _check_connection(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "socket.connect" and (guard := _guard.get()):
        guard.admit(*arguments)


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _is_this_machine(address: IPv4Address | IPv6Address) -> bool:
    """A server's public address also reaches services that its firewall hides from outside."""
    try:
        with socket.socket(socket.AF_INET if address.version == 4 else socket.AF_INET6) as probe:
            probe.bind((str(address), 0))
    except OSError:
        return False
    return True
