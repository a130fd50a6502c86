"""What a live reading costs, and how many live patients one machine holds. See docs/sizing.md."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import median
from threading import local

import click
import numpy as np
import psutil
from sqlalchemy import func, select

from benchmarks.speed import filling
from benchmarks.speed.figures import DATABASES
from benchmarks.speed.nightscout import as_batch
from benchmarks.speed.timing import Caller, check, cpu_seconds, until
from glycast.access import tokens
from glycast.domain.ids import new_id
from glycast.domain.jobs import LIVE_QUEUES
from glycast.domain.time import DAY, HOUR, now
from glycast.domain.users import Role
from glycast.migrations.upgrade import upgrade
from glycast.models.forecast.forecaster import general_model
from glycast.storage.accounts import users
from glycast.storage.accounts.credentials import CredentialKind
from glycast.storage.forecasts import model_versions
from glycast.storage.forecasts.forecasts import forecasts
from glycast.storage.jobs.jobs import jobs
from glycast.storage.timeline import entries
from tests.support.deployments import Deployment
from tests.support.notification_mock import notification_mock
from tests.support.servers import postgres_server, redis_server

_HISTORY_SECONDS = 8 * HOUR
_ONE_LOW_IN = 100


class LiveSite:
    """The API and the worker for alerts, with patients who wear a sensor and log insulin."""

    def __init__(self, stack, database):
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        settings, self._postgres = {"notify_networks": "127.0.0.1/32"}, None
        if database == "PostgreSQL":
            tuned = ("shared_buffers=512MB", "max_wal_size=16GB")
            self._postgres = stack.enter_context(postgres_server(settings=tuned))
            settings["database_url"] = self._postgres.new_database()
            settings["redis_url"] = stack.enter_context(redis_server())
        self.service = Deployment(folder, **settings)
        stack.callback(self.service.kill)
        self.db = stack.enter_context(self.service.database())
        upgrade(self.db.engine)
        self._thread = local()

    def start(self):
        filling.settle(self.db)
        self.service.start_api().spawn("worker", *LIVE_QUEUES)
        if self._postgres:
            self.service.spawn("beat")

    def add_patients(self, count, with_model):
        """Gives each one's headers."""
        same = {"role": Role.PATIENT, "timezone": "UTC", "unit": "mg/dL", "created_at": now()}
        added, model = [], general_model()
        for _ in range(count):
            with self.db.write(durable=False) as connection:
                name = new_id()
                patient = users.insert(connection, id=name, email=f"{name}@example.org", **same)
                token = tokens.issue(connection, patient, CredentialKind.DEVICE, "phone")[1]
                if with_model:
                    # Bytes after its end make each file one of its own, to every cache.
                    own = replace(model, tflite=model.tflite + name.encode())
                    version, sha256 = model_versions.insert(connection, patient.key, own, {})
                    users.change(
                        connection, patient.key, model_version=version, model_sha256=sha256
                    )
            added.append((patient, {"Authorization": f"Bearer {token}"}))
        return added

    def add_history(self, patients, end):
        times = np.arange(end - _HISTORY_SECONDS, end + 1, filling.STEP)
        mg_dl, eaten = (130 + 20 * np.sin(np.arange(len(times)) / 9)).round(), times[[10, -25]]
        with self.db.write(durable=False) as to:
            for patient, _ in patients:
                filling.add_readings(to, patient, times, mg_dl)
                filling.add_entries(to, entries.meals, patient, eaten, {"carbs_g": 50})
                bolus = {"kind": "bolus", "units": 5}
                filling.add_entries(to, entries.doses, patient, eaten, bolus)

    def ask(self, headers, route, body):
        """Over a connection that stays open, as a proxy's does."""
        caller = self._thread.caller = getattr(self._thread, "caller", Caller(self.service.url))
        caller.headers = headers
        return caller.ask(route, json=body)

    def upload(self, headers, at, mg_dl):
        check(self.ask(headers, "POST {p}/readings", as_batch([(at, mg_dl)])), {"accepted": 1})

    def count(self, table, *conditions):
        with self.db.read() as connection:
            return connection.scalar(select(func.count()).select_from(table).where(*conditions))

    def wait_until_idle(self):
        until(lambda: time.sleep(0.05) or not self.count(jobs, jobs.c.queue.in_(LIVE_QUEUES)))

    @contextmanager
    def metering(self):
        """Gives a dict that is then filled with each part's CPU seconds."""

        def spent():
            api, worker = (process.pid for process in self.service.processes[:2])
            parts = {"API": cpu_seconds([api]), "worker": cpu_seconds([worker])}
            if self._postgres:
                server = psutil.Process(self._postgres.process.pid)
                ended = sum(server.cpu_times()[2:4])
                parts["PostgreSQL"] = ended + cpu_seconds(p.pid for p in self._postgres.family())
            return parts

        before, used = spent(), {}
        yield used
        used |= {part: seconds - before[part] for part, seconds in spent().items()}


def _per_reading(used, count):
    parts = ", ".join(f"{part} {1000 * seconds / count:.2f}" for part, seconds in used.items())
    return f"{1000 * sum(used.values()) / count:.2f} ms of CPU a reading ({parts})"


@click.group(help=__doc__)
def main():
    pass


_database = click.option(
    "--database", type=click.Choice(DATABASES, case_sensitive=False), default="PostgreSQL"
)


@main.command()
@_database
@click.option("--patients", "count", default=200, show_default=True)
def burst(database, count):
    """Each patient posts one reading, all at once: old readings and live ones in turn."""
    with ExitStack() as stack, ThreadPoolExecutor(8) as pool:
        site = LiveSite(stack, database)
        patients, rounds = site.add_patients(count, with_model=True), 3
        started = now()
        site.add_history(patients, started - rounds * filling.STEP)
        site.start()
        totals = {"old": {}, "live": {}}
        for turn in range(rounds):
            live_at = started - (rounds - 1 - turn) * filling.STEP
            for kind, at in (("old", live_at - 3 * DAY), ("live", live_at)):
                with site.metering() as used:
                    list(pool.map(lambda one, at=at: site.upload(one[1], at, 120), patients))
                    site.wait_until_idle()
                # The first round loads the models.
                for part, seconds in used.items() if turn else ():
                    totals[kind][part] = totals[kind].get(part, 0) + seconds
        _check_forecasts(site, count * rounds)
    for kind, used in totals.items():
        click.echo(f"{kind}: {_per_reading(used, count * (rounds - 1))}")
    click.echo(f"live over old: {sum(totals['live'].values()) / sum(totals['old'].values()):.1f}x")


@main.command()
@_database
@click.option("--patients", "count", default=20_000, show_default=True)
@click.option("--seconds", default=60, type=click.IntRange(5, 300), show_default=True)
def steady(database, count, seconds):
    """Each patient posts every five minutes, on time whether or not others have been answered.

    One in a hundred is an urgent low. Nobody posts twice, so no model is in memory yet.
    """
    apart, senders = filling.STEP / count, count * seconds // filling.STEP
    with ExitStack() as stack, notification_mock() as phone:
        site = LiveSite(stack, database)
        # Those whose turn does not come within the run need no model.
        patients = site.add_patients(senders, with_model=True)
        others = site.add_patients(count - senders, with_model=False)
        site.add_history(others, now() - filling.STEP)
        measured_at = now()
        site.add_history(patients, measured_at - filling.STEP)
        site.start()
        lows = range(0, senders, _ONE_LOW_IN)
        for n in lows:
            site.ask(patients[n][1], "POST /v1/channels", {"url": f"{phone.url}/{n}"})
        site.wait_until_idle()

        def upload(n):
            time.sleep(max(0, (due := start + n * apart) - time.monotonic()))
            site.upload(patients[n][1], measured_at, 50 if n in lows else 120)
            return time.monotonic() - due

        with site.metering() as used, ThreadPoolExecutor(32) as pool:
            start = time.monotonic()
            answered = list(pool.map(upload, range(senders)))
            site.wait_until_idle()
            took = time.monotonic() - start
        heard = {}
        for at, path, message in phone.arrivals:
            if "urgent low" in message["title"].lower():
                heard.setdefault(int(path.rpartition("/")[2]), at)
        delays = [heard[n] - start - n * apart for n in lows]
        _check_forecasts(site, senders)
    click.echo(f"{senders:,} readings in {took:.1f} s: {_per_reading(used, senders)}")
    for what, times in (("uploads", answered), (f"{len(lows)} urgent lows", delays)):
        click.echo(f"{what}: median {1000 * median(times):.0f}, slowest {1000 * max(times):.0f} ms")


def _check_forecasts(site, readings):
    made = site.count(forecasts, forecasts.c.points.is_not(None))
    assert made == 2 * readings, f"{made} forecasts for {readings} readings"


if __name__ == "__main__":
    main()
