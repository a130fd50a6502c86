"""Throw-away PostgreSQL and Redis servers on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.requirements import require_program


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, seconds=120):
    """The condition's first true value. The limit is for a hang, not a measure of speed."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Postgres:
    def __init__(self, port):
        self.port = port

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        server = f"postgresql://postgres@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"


@contextmanager
def postgres_server():
    # Debian keeps the server's programs off the PATH.
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    programs = debian[-1] if debian else Path(require_program("initdb")).parent
    # PostgreSQL refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--no-sync")
        # fsync guards against a power cut, which no test here makes.
        options = f"-p {port} -k {folder} -c listen_addresses=127.0.0.1 -c fsync=off"
        run("pg_ctl", "start", "-l", f"{folder}/log", "-o", options)
        try:
            yield Postgres(port)
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@contextmanager
def redis_server():
    port = free_port()
    options = ["--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    command = [require_program("redis-server"), *options]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            wait_for(lambda: is_listening(port))
            yield f"redis://127.0.0.1:{port}/0"
        finally:
            server.kill()
