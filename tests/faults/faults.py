"""What can go wrong. No fault waits for the service to get over it."""

import random
import signal
import time
from contextlib import suppress

import psutil
import redis
from sqlalchemy import select, update

from glycast.domain.jobs import JobStatus, Queue
from glycast.domain.time import DAY, MINUTE, utc_midnight
from glycast.models.forecast.forecaster import general_model
from glycast.storage.accounts import users
from glycast.storage.forecasts import model_versions
from glycast.storage.jobs.jobs import LEASE_SECONDS, jobs
from tests.faults.phones import Phone
from tests.faults.surroundings import filled
from tests.support.in_process import ME
from tests.support.servers import wait_for


class Faults:
    def __init__(self, site, seed):
        self.site, self.random = site, random.Random(seed)
        self.prober, self.damaged, self.deadly = (
            Phone(site, name) for name in ("prober", "damaged", "deadly")
        )

    def kill_api(self):
        """Embedded, its workers and scheduler go with it."""
        self.site.kill(self.random.choice(self.site.apis))

    def stop_api(self):
        process = self.site.programs[self.random.choice(self.site.apis)].process
        process.terminate()
        wait_for(lambda: process.poll() is not None)

    def kill_worker(self):
        """Embedded, this one is the scheduler too."""
        self._signal_worker(signal.SIGKILL)

    def stop_worker(self):
        self._signal_worker(signal.SIGTERM)

    def freeze_worker_past_its_leases(self):
        worker = self._signal_worker(signal.SIGSTOP)
        self.site.clock.set(self.site.clock.now() + 2 * LEASE_SECONDS)
        time.sleep(0.5)
        with suppress(psutil.NoSuchProcess):
            worker.resume()

    def kill_import(self):
        self._kill_during(self.prober.start_import(5000), Queue.IMPORTS)

    def kill_draft(self):
        job_id = self.prober.start_job("logs", json={"text": "two slices of toast"})
        self._kill_during(job_id, Queue.MEALS)

    def kill_training(self):
        self._kill_during(self.prober.start_job("trainings"), Queue.TRAINING)

    def feed_deadly_job(self):
        (self.site.deadly_patients / str(self.deadly.user.key)).touch()
        self.deadly.send_live()

    def kill_beat(self):
        self.site.kill("beat")

    def kill_redis(self):
        revive = self.site.keep_down("redis")
        time.sleep(self.random.uniform(0, 1))
        revive()

    def empty_redis(self):
        def empty():
            with suppress(redis.ConnectionError), redis.from_url(server.url) as client:
                return client.flushall()

        server = self.site.programs["redis"]
        wait_for(empty)

    def kill_postgres(self):
        self._wait_for_an_api()
        revive = self.site.keep_down("postgres")
        wait_for(lambda: self.prober.try_history(1) == 503)
        revive()

    def cut_connections(self):
        def cut(db):
            others = "datname = current_database() AND pid <> pg_backend_pid()"
            with db.read() as connection:
                connection.exec_driver_sql(
                    f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {others}"
                )

        self.site.with_database(cut)

    def fill_disk(self):
        self._wait_for_an_api()
        with filled(self.site.volume) as top_up:
            wait_for(lambda: top_up() or self.prober.try_history(2000) == 503)
            time.sleep(self.random.uniform(0, 1))

    def corrupt_model(self):
        """A version that no process has cached, whose bytes changed after they were verified."""
        intact, key = general_model().tflite, self.damaged.user.key
        at = self.random.randrange(len(intact))
        flipped = intact[:at] + bytes([intact[at] ^ 0x40]) + intact[at + 1 :]
        give_model(self.site, key, self.random.choice([flipped, intact[:at], bytes(len(intact))]))
        self.damaged.send_live()
        assert self.damaged.ask("GET", f"{ME}/model.tflite").content == intact

    def jump_over_midnight(self):
        clock = self.site.clock
        clock.set(
            max(utc_midnight(clock.now()) + DAY + self.random.randrange(60), clock.furthest())
        )

    def jump_back_over_midnight(self):
        clock = self.site.clock
        clock.set(utc_midnight(clock.now()) - self.random.randrange(20, 600) * MINUTE)

    def _wait_for_an_api(self):
        """None can start without storage, and one is needed to answer 503."""
        self.prober.ask("GET", "/readyz")

    def _signal_worker(self, number):
        def send():
            with suppress(psutil.NoSuchProcess, IndexError):
                workers = self.site.workers(Queue.ALERTS)
                worker = workers[int(which * len(workers))]
                worker.send_signal(number)
                return worker

        which = self.random.random()
        return wait_for(send)

    def _kill_during(self, job_id, queue):
        begun = select(jobs.c.id).where(jobs.c.id == job_id, jobs.c.status != JobStatus.QUEUED)
        wait_for(lambda: self.site.rows(begun))
        for worker in self.site.workers(queue):
            with suppress(psutil.NoSuchProcess):
                worker.kill()


def give_model(site, patient_key, stored_bytes):
    """The general model, put in service as if it were the patient's own."""

    def store(db):
        table = model_versions.model_versions
        with db.write() as connection:
            users.lock(connection, patient_key)
            version, sha256 = model_versions.insert(connection, patient_key, general_model(), {})
            ours = update(table).filter_by(patient_key=patient_key, version=version)
            connection.execute(ours.values(tflite=stored_bytes))
            users.change(connection, patient_key, model_version=version, model_sha256=sha256)

    site.with_database(store)
