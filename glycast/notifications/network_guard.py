"""Keeps notifications off the server's own network.

The check is made on each socket as it connects, so it also holds after a redirect, and for a name
that resolves one way when checked and another when used.
"""

import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from typing import Any, TypeAlias

Networks: TypeAlias = Sequence[IPv4Network | IPv6Network]

REFUSAL = "points into the server's own network, which its operator has not allowed"
_NAT64 = IPv6Network("64:ff9b::/96")


@dataclass
class Guard:
    allowed: Networks
    has_refused: bool = False


_guard: ContextVar[Guard | None] = ContextVar("guard", default=None)


def is_allowed(address_text: str, allowed: Networks) -> bool:
    address = _unwrapped(ip_address(address_text))
    if any(address in network for network in allowed):
        return True
    outside = address.is_global and not (address.is_multicast or address.is_reserved)
    return outside and not _is_this_machine(address)


@contextmanager
def guarded(allowed: Networks) -> Iterator[Guard]:
    """Within it, this thread connects only to the internet and the allowed networks."""
    _install_hook()
    guard = Guard(allowed)
    token = _guard.set(guard)
    try:
        yield guard
    finally:
        _guard.reset(token)


@cache
def _install_hook() -> None:
    sys.addaudithook(_check_connection)


def _check_connection(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "socket.connect" or (guard := _guard.get()) is None:
        return
    try:
        if is_allowed(arguments[1][0], guard.allowed):
            return
    except ValueError:
        pass  # A Unix socket, or a name that would be resolved after this check.
    guard.has_refused = True
    raise PermissionError(REFUSAL)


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
