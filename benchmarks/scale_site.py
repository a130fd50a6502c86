"""A service on this machine, full of patients whose night's training is due."""

import os
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
from sqlalchemy import func, select, update

from benchmarks import clinic_fill
from glycast.domain.jobs import JobKind, JobStatus
from glycast.domain.time import DAY, MINUTE, now
from glycast.migrations.upgrade import upgrade
from glycast.storage.jobs import jobs
from glycast.storage.users import users
from tests.deployments import LIGHT_QUEUES, Deployment
from tests.servers import is_listening, postgres_server, redis_server, wait_for

_trained = (jobs.c.kind == JobKind.TRAIN) & (jobs.c.status == JobStatus.DONE)


@contextmanager
def filled_site(records, patient_count, days, embedded):
    """Not yet started. It is on the disk that holds TMPDIR, and waits for that disk."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        settings = {"food_table": "pyfooda", "notify_networks": "127.0.0.1/32"}
        if not embedded:
            postgres = stack.enter_context(postgres_server(settings=["shared_buffers=512MB"]))
            settings["database_url"] = postgres.new_database()
            settings["redis_url"] = stack.enter_context(redis_server())
        site = Deployment(folder, **settings)
        stack.callback(site.kill)
        db, end = stack.enter_context(site.database()), now() - MINUTE
        upgrade(db.engine)
        patients = clinic_fill.add_people(db, patient_count)
        clinic_fill.add_readings(db, records, end - days * DAY, end)
        clinic_fill.add_meals_for_everyone(db, patients[0], end - days * DAY, end)
        with db.write() as connection:
            is_patient = users.c.role == patients[0].role
            connection.execute(update(users).where(is_patient).values(new_data_since=end - DAY))
        if not embedded:
            with db.read() as connection:
                connection.exec_driver_sql("VACUUM ANALYZE")
                connection.exec_driver_sql("CHECKPOINT")
        yield site, db, patients


def start(site):
    """At scale, the processes of the compose file that this load reaches."""
    if "redis_url" not in site.settings:
        return site.start()
    site.spawn("api", "--port", str(site.port))
    for part in (["beat"], ["worker", *LIGHT_QUEUES], ["worker", "training"]):
        site.spawn(*part)
    wait_for(lambda: is_listening(site.port))


def trainings_done(db):
    with db.read() as connection:
        return connection.scalar(select(func.count()).where(_trained))


def training_reasons(db):
    with db.read() as connection:
        return [r["reason"] for r in connection.scalars(select(jobs.c.result).where(_trained))]


def usage():
    """CPU seconds so far and megabytes held, for each kind of process that was started here."""
    totals = {}
    for process in psutil.Process(os.getpid()).children(recursive=True):
        with suppress(psutil.Error):
            words = process.cmdline()
            name = " ".join(words[4:6]) if words[3:4] == ["glycast"] else process.name()
            name = name.removesuffix(" --port")
            seconds, megabytes = totals.get(name, (0, 0))
            held = process.memory_full_info().pss / 2**20
            totals[name] = seconds + sum(process.cpu_times()[:2]), megabytes + held
    return totals
