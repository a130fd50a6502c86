"""The service with nobody to look after it but a restart policy, like Docker's or systemd's."""

import os
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from glycast.domain.jobs import BROKERED_QUEUES, LIVE_QUEUES
from glycast.domain.users import Role
from glycast.migrations.upgrade import upgrade
from glycast.services.accounts import logins, users
from glycast.storage.engine.database import UNAVAILABLE
from tests.faults.surroundings import Clock, scratch_volume
from tests.support.deployments import GLYCAST, Deployment
from tests.support.servers import Program, Redis, free_port, postgres_server, wait_for


class Site(ExitStack):
    """At scale it has two APIs and two workers for alerts, so that faults can overlap."""

    def __init__(self, folder, is_embedded):
        super().__init__()
        self.folder, self.is_embedded, self.clock = folder, is_embedded, Clock(folder)
        self.programs, self._kept_down, self._turn = {}, set(), threading.Lock()
        self.deadly_patients = folder / "deadly"

    def start(self, food_table):
        self.volume = self.enter_context(scratch_volume(64 if self.is_embedded else 192))
        settings = {"food_table": food_table, "notify_networks": "127.0.0.1/32"}
        self._deployment = Deployment(self.folder, **settings, **self._start_storage())
        with self._deployment.database() as db:
            upgrade(db.engine)
        self.deadly_patients.mkdir()
        paths = [str(Path(__file__).with_name("injected")), os.environ.get("PYTHONPATH")]
        env = self._deployment.env | self.clock.env
        env |= {"PYTHONPATH": os.pathsep.join(filter(None, paths))}
        env |= {"DEADLY_PATIENTS": str(self.deadly_patients)}
        for name, arguments in self._parts().items():
            self._run(name, Program([*GLYCAST, *arguments], self.folder / f"{name}.log", env=env))
        self._keep_restarting()
        return self

    def add_account(self, name, role=Role.PATIENT):
        """The account and its token."""

        def add(db):
            user = users.add(db, f"{name}@example.org", role).user
            return user, logins.issue_token(db, user, "phone")[1]

        return self.with_database(add)

    def with_database(self, work):
        """Once it is up. Briefly, since an open connection would spare SQLite its recovery."""

        def attempt():
            with suppress(*UNAVAILABLE), self._deployment.database() as db:
                return [work(db)]

        return wait_for(attempt)[0]

    def rows(self, query):
        def read(db):
            with db.read() as connection:
                return connection.execute(query).all()

        return self.with_database(read)

    def kill(self, name):
        with self._turn:
            self.programs[name].kill()

    def keep_down(self, name):
        """Kills it, and gives the function that lets it start again."""
        self._kept_down.add(name)
        self.kill(name)
        return lambda: self._kept_down.remove(name)

    def workers(self, queue):
        """The processes that serve the queue just now."""
        family = (p for program in self.programs.values() for p in program.family())
        return [process for process in family if {"worker", queue} <= _arguments(process)]

    def _start_storage(self):
        if self.is_embedded:
            return {"data_dir": self.volume / "data"}
        settings = ("fsync=off", "min_wal_size=32MB", "max_wal_size=32MB")
        server = postgres_server(self.volume, settings, self.folder / "postgres.log")
        self.programs["postgres"] = postgres = self.enter_context(server)
        redis = self._run("redis", Redis())
        return {"database_url": postgres.new_database(), "redis_url": redis.url}

    def _parts(self):
        self.apis = ["api"] if self.is_embedded else ["api", "second api"]
        ports = {name: free_port() for name in self.apis}
        self.urls = [f"http://127.0.0.1:{port}" for port in ports.values()]
        if self.is_embedded:
            return {"api": ["serve", "--port", ports["api"]]}
        return {name: ["api", "--port", port] for name, port in ports.items()} | {
            "alerts": ["worker", *LIVE_QUEUES],
            "second alerts": ["worker", *LIVE_QUEUES],
            "others": ["worker", *BROKERED_QUEUES],
            "beat": ["beat"],
        }

    def _run(self, name, program):
        self.programs[name] = program.start()
        self.callback(lambda: self.clock.tidy_after(program.process.pid))
        self.callback(program.kill)
        return program

    def _keep_restarting(self):
        ending = threading.Event()

        def keep():
            while not ending.wait(0.2):
                for name, program in self.programs.items():
                    with self._turn:
                        if name not in self._kept_down and not program.is_running():
                            self.clock.tidy_after(program.process.pid)
                            program.start()

        keeper = threading.Thread(target=keep)
        keeper.start()
        self.callback(keeper.join)
        self.callback(ending.set)


def _arguments(process):
    with suppress(psutil.Error):
        return set(process.cmdline())
    return set()
