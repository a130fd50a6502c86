"""The service under test: embedded on SQLite, and as separate processes on PostgreSQL and Redis."""

import hashlib
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

import psutil

from benchmarks.speed import filling
from benchmarks.speed.timing import Caller
from glycast.domain.users import Role
from glycast.services.accounts import logins, users
from tests.support.deployments import Deployment
from tests.support.servers import postgres_server, redis_server

RETENTION_DAYS = 3650
# With fsync on. The settings of the log only speed the filling.
_POSTGRESQL_SETTINGS = (
    "shared_buffers=512MB",
    "max_wal_size=16GB",
    "wal_level=minimal",
    "max_wal_senders=0",
)


@contextmanager
def running_site(database, options):
    """It is on the disk that holds TMPDIR, and waits for that disk."""
    with ExitStack() as stack:
        yield Site(stack, database, options)


class Site:
    def __init__(self, stack, database, options):
        self.database, self.stack, self._numbers = database, stack, count()
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.people = filling.unseen_people(options.records)
        self._settings = {"food_table": options.food_table, "notify_networks": "127.0.0.1/32"}
        self._settings["speech_model"] = options.speech_model or ""
        self._postgres, self._patients, more = None, {}, {"retention_days": RETENTION_DAYS}
        if database == "PostgreSQL":
            self._postgres = stack.enter_context(postgres_server(settings=_POSTGRESQL_SETTINGS))
            more["redis_url"] = stack.enter_context(redis_server())
        self.service = self.new_deployment(**more).start()
        self.api_pid, self.url = self.service.processes[0].pid, self.service.url
        self.db = stack.enter_context(self.service.database())
        self.clinic = []

    def new_deployment(self, **settings):
        """Empty, on this kind of database, and not yet started."""
        if self._postgres:
            settings["database_url"] = self._postgres.new_database()
        service = Deployment(Path(tempfile.mkdtemp(dir=self.folder)), **self._settings, **settings)
        self.stack.callback(service.kill)
        return service

    def processes(self):
        started = [psutil.Process(process.pid) for process in self.service.processes]
        return [one for parent in started for one in (parent, *parent.children())]

    def workers(self, queue):
        pids = []
        for process in self.processes():
            with suppress(psutil.Error):
                pids += [process.pid] * (queue in process.cmdline())
        return pids

    def database_pids(self):
        return [one.pid for one in self._postgres.family()] if self._postgres else []

    def new_email(self):
        return f"user{next(self._numbers)}@example.org"

    def add_user(self, role=Role.PATIENT):
        return self.caller_for(users.add(self.db, self.new_email(), role).user)

    def caller_for(self, user):
        token = logins.issue_token(self.db, user, "benchmark")[1]
        return Caller(self.url, {"Authorization": f"Bearer {token}"}, user)

    def app_of(self, patient):
        """A caller of the Nightscout routes, with its `secret`."""
        secret = patient.ask("POST {p}/uploaders", json={"name": "app"})["secret"]
        return nightscout_caller(self.url, secret)

    def patient(self, days):
        """The heaviest kind of user, with their `life`: see `filling.add_life`."""
        if days not in self._patients:
            patient = self.add_user()
            patient.life = filling.add_life(self.db, patient.user, self.people[0].record, days)
            self._patients[days] = patient
        return self._patients[days]

    def patient_for(self, run):
        return self.patient(run.given("days of history", 9, 90, 1826))


def nightscout_caller(url, secret):
    digest = hashlib.sha1(secret.encode()).hexdigest()
    caller = Caller(url, {"api-secret": digest, "Accept": "application/json"})
    caller.secret = secret
    return caller
