"""Test hosts: network namespaces that reach one another and nothing else."""

import ctypes
import os
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.support.requirements import require_program, unavailable

HUB_ADDRESS = "192.168.77.1"


def ip(*arguments):
    subprocess.run([require_program("ip"), *arguments], check=True)


@contextmanager
def _namespace(role):
    name = f"glycast-{os.getpid()}-{role}"
    if subprocess.run([require_program("ip"), "netns", "add", name]).returncode:
        unavailable("the right to make network namespaces")
    try:
        ip("-n", name, "link", "set", "lo", "up")
        yield name
    finally:
        ip("netns", "delete", name)


@contextmanager
def inside(name):
    """This thread's new sockets and child processes belong to that host."""
    set_namespace = ctypes.CDLL(None).setns
    with Path("/proc/thread-self/ns/net").open() as home, Path("/run/netns", name).open() as away:
        assert set_namespace(away.fileno(), 0) == 0
        try:
            yield
        finally:
            assert set_namespace(home.fileno(), 0) == 0


@contextmanager
def hub_with_hosts(count):
    """Enters a hub, and gives the names of hosts whose `eth0` reaches it at `HUB_ADDRESS`."""
    with ExitStack() as stack:
        hub = stack.enter_context(_namespace("hub"))
        ip("-n", hub, "link", "add", "bridge0", "up", "type", "bridge")
        ip("-n", hub, "address", "add", f"{HUB_ADDRESS}/24", "dev", "bridge0")
        hosts = [stack.enter_context(_namespace(number)) for number in range(count)]
        for number, host in enumerate(hosts, 2):
            port = f"port{number}"
            ip("-n", hub, "link", "add", port, "type", "veth", "peer", "eth0", "netns", host)
            ip("-n", hub, "link", "set", port, "master", "bridge0", "up")
            ip("-n", host, "address", "add", f"192.168.77.{number}/24", "dev", "eth0")
            ip("-n", host, "link", "set", "eth0", "up")
        stack.enter_context(inside(hub))
        yield hosts
