"""Patients uploading live while the nightly training runs.

    python -m benchmarks.scale_live FOLDER_OF_RECORDS [--embedded]

Each sends one reading a minute on a new connection, on time whether or not others have been
answered. One in ten has an urgent low, which goes to a notification service on loopback.
"""

import argparse
import http.client
import json
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import psutil
from sqlalchemy import func, select

from benchmarks.scale_site import filled_site, start, training_reasons, trainings_done, usage
from glycast.domain.time import END_OF_TIME, MINUTE, format_time, now
from glycast.models.forecaster import general_model
from glycast.services import logins
from glycast.storage import model_versions, readings, users
from glycast.storage.forecasts import forecasts
from glycast.storage.jobs import jobs
from tests.deployments import LIGHT_QUEUES
from tests.servers import wait_for


@contextmanager
def listening_for_lows():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if message["title"] == "Urgent low":
                server.heard.setdefault(int(self.path[1:]), time.monotonic())
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.heard = {}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


class Phone:
    def __init__(self, db, port, patient):
        """With a model of its own in service, so that each reading costs two forecasts."""
        self.key, self._port = patient.key, port
        self._token = logins.issue_token(db, patient, "phone")[1]
        with db.write(durable=False) as connection:
            version, sha256 = model_versions.insert(connection, self.key, general_model(), {})
            users.change(connection, self.key, model_version=version, model_sha256=sha256)
            self.usual = max(90, readings.newest(connection, self.key, END_OF_TIME).mg_dl)

    def post(self, path, body):
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=60)
        connection.request("POST", path, json.dumps(body), headers)
        answer = json.load(connection.getresponse())
        connection.close()
        return answer

    def upload(self, mg_dl, due):
        """Seconds from when it was due to when it was acknowledged."""
        batch = {"unit": "mg/dL", "readings": [{"time": format_time(now()), "value": mg_dl}]}
        answer = self.post("/v1/patients/me/readings", batch)
        if answer.get("accepted") != 1:
            raise RuntimeError(f"A reading was not accepted: {answer}")
        return time.monotonic() - due


def upload_live(phones, falling, minutes):
    """Gives the latencies, and when each urgent low was due to be sent."""
    chance, begin = random.Random(1), time.monotonic() + 1
    firsts = {phone: begin + chance.uniform(0, MINUTE) for phone in phones}
    lows = {phone: firsts[phone] + MINUTE * chance.randrange(minutes) for phone in falling}
    plan = [(first + MINUTE * n, phone) for phone, first in firsts.items() for n in range(minutes)]
    with ThreadPoolExecutor(200) as pool:
        uploads = []
        for due, phone in sorted(plan, key=lambda planned: planned[0]):
            time.sleep(max(0, due - time.monotonic()))
            mg_dl = 50 if due >= lows.get(phone, np.inf) else phone.usual
            uploads.append(pool.submit(phone.upload, mg_dl, due))
    return [upload.result() for upload in uploads], {phone.key: due for phone, due in lows.items()}


def with_both_forecasts(db):
    made = select(forecasts.c.based_on).where(forecasts.c.points.is_not(None))
    both = made.group_by(forecasts.c.patient_key, forecasts.c.based_on).having(func.count() == 2)
    with db.read() as connection:
        return len(connection.execute(both).all())


def reasons_for_no_forecast(db):
    with db.read() as connection:
        reasons = select(forecasts.c.reason).where(forecasts.c.points.is_(None))
        return dict(Counter(connection.scalars(reasons)))


def live_jobs_left(db):
    unfinished = select(jobs.c.id).where(jobs.c.queue.in_(LIGHT_QUEUES), jobs.c.due_at.is_not(None))
    with db.read() as connection:
        return connection.scalar(unfinished.limit(1))


def spread(seconds):
    median, p99, most = np.percentile(seconds, [50, 99, 100]) * 1000
    return f"median {median:.0f} ms, 99th percentile {p99:.0f} ms, longest {most:.0f} ms"


def measure(db, phones, channel, minutes):
    falling = phones[::10]
    for phone in falling:
        phone.post("/v1/channels", {"url": f"json://127.0.0.1:{channel.server_port}/{phone.key}"})
    wait_for(lambda: trainings_done(db) >= 5, seconds=600)
    before, trained_before, started = usage(), trainings_done(db), time.monotonic()
    psutil.cpu_percent()
    latencies, lows = upload_live(phones, falling, minutes)
    last_answered = time.monotonic()
    wait_for(lambda: not live_jobs_left(db))
    lag_seconds = time.monotonic() - last_answered
    covered, trained = with_both_forecasts(db), trainings_done(db) - trained_before
    elapsed, delays = time.monotonic() - started, [at - lows[k] for k, at in channel.heard.items()]
    print(f"{len(latencies)} uploads: {spread(latencies)}")
    print(f"{covered} have both forecasts; the queues were empty {lag_seconds:.1f} s later")
    print(f"reasons for none: {reasons_for_no_forecast(db)}")
    print(f"{len(delays)} of {len(lows)} urgent lows delivered: {spread(delays)}")
    print(f"{trained} trainings in {elapsed:.0f} s; {dict(Counter(training_reasons(db)))}")
    print(f"the machine was {psutil.cpu_percent():.0f}% busy")
    for name, (seconds, megabytes) in sorted(usage().items()):
        spent = seconds - before.get(name, (0, 0))[0]
        each = f"{1000 * spent / len(latencies):5.1f} ms a reading"
        print(f"{name:18}{spent:6.1f} CPU s {each} {megabytes:5.0f} MB")


def print_row_sizes(db):
    with db.read() as connection:
        for table in ("readings", "forecasts", "model_versions"):
            size = f"SELECT pg_total_relation_size('{table}') / count(*) FROM {table}"
            print(f"{table}: {connection.exec_driver_sql(size).scalar()} bytes a row, with indexes")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path)
    parser.add_argument("--embedded", action="store_true")
    parser.add_argument("--patients", type=int, default=1000)
    parser.add_argument("--days", type=int, default=14)
    parser.add_argument("--minutes", type=int, default=2)
    asked = parser.parse_args()
    filling = filled_site(asked.records, asked.patients, asked.days, asked.embedded)
    with filling as (site, db, patients), listening_for_lows() as channel:
        phones = [Phone(db, site.port, patient) for patient in patients]
        start(site)
        measure(db, phones, channel, asked.minutes)
        if not asked.embedded:
            print_row_sizes(db)


if __name__ == "__main__":
    main()
