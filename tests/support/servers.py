"""Throw-away PostgreSQL and Redis servers, on loopback unless a test host is named."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import psycopg

from tests.support.requirements import require_program

LOOPBACK = "127.0.0.1"
# PostgreSQL refuses to run as root.
POSTGRES_USER = "postgres" if os.geteuid() == 0 else None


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


def is_listening(port, host=LOOPBACK):
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


class Program:
    """A command that can be killed and started again. The options are Popen's."""

    def __init__(self, command, log=Path(os.devnull), **options):
        self.command, self.log, self.options = list(map(str, command)), log, options

    def start(self):
        with self.log.open("a") as log:
            output = {"stdout": log, "stderr": log, "process_group": 0}
            self.process = subprocess.Popen(self.command, **output, **self.options)
        return self

    def is_running(self):
        return self.process.poll() is None

    def family(self):
        with suppress(psutil.NoSuchProcess):
            if self.is_running():
                parent = psutil.Process(self.process.pid)
                return [parent, *parent.children(recursive=True)]
        return []

    def kill(self):
        """`kill -9`, children included."""
        process = self.process
        for member in self.family():
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()


def postgres_programs():
    # Debian keeps the server's programs off the PATH.
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    return debian[-1] if debian else Path(require_program("initdb")).parent


@contextmanager
def postgres_folder(parent=None):
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        if POSTGRES_USER:
            shutil.chown(folder, POSTGRES_USER)
        yield Path(folder)


def initdb(folder, *options):
    command = [postgres_programs() / "initdb", "--encoding=UTF8", "--no-sync", *options, "data"]
    subprocess.run(command, user=POSTGRES_USER, cwd=folder, check=True, stdout=subprocess.DEVNULL)


class Postgres(Program):
    def __init__(self, folder, settings, log, host=LOOPBACK):
        self.port = free_port()
        self._server = f"postgresql://postgres@{host}:{self.port}"
        command = [postgres_programs() / "postgres", "-D", folder / "data", "-p", self.port]
        command += ["-h", host, "-k", "", *(f"--{setting}" for setting in settings)]
        super().__init__(command, log, user=POSTGRES_USER, cwd=folder)

    def connect(self):
        return psycopg.connect(f"{self._server}/postgres", autocommit=True)

    def answers(self):
        with suppress(psycopg.OperationalError), self.connect():
            return True

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with self.connect() as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self._server}/{name}"

    def drop_database(self, url):
        with self.connect() as connection:
            connection.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def copy_database(self, from_url, to_url):
        template, name = (url.rpartition("/")[2] for url in (from_url, to_url))
        self.drop_database(to_url)
        with self.connect() as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY FILE_COPY")


@contextmanager
def postgres_server(parent=None, settings=("fsync=off",), log=Path(os.devnull), host=LOOPBACK):
    """fsync guards against a power cut, which no test here makes."""
    with postgres_folder(parent) as folder:
        initdb(folder, "--auth=trust", "--username=postgres")
        (folder / "data/pg_hba.conf").write_text("host all all samenet trust\n")
        server = Postgres(folder, settings, log, host).start()
        try:
            wait_for(server.answers)
            yield server
        finally:
            # Unlike a kill, this frees its shared memory.
            server.process.send_signal(signal.SIGQUIT)
            server.process.wait()


class Redis(Program):
    def __init__(self, host=LOOPBACK):
        self.port = free_port()
        self.url = f"redis://{host}:{self.port}/0"
        options = ["--bind", host, "--port", self.port, "--save", "", "--protected-mode", "no"]
        super().__init__([require_program("redis-server"), *options])


@contextmanager
def redis_server(host=LOOPBACK):
    server = Redis(host).start()
    try:
        wait_for(lambda: is_listening(server.port, host))
        yield server.url
    finally:
        server.kill()
