"""A clinic whose patients each have 90 days: a clinician's requests, then everyone uploading."""

import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from unittest.mock import patch

from sqlalchemy import delete, func, select

from benchmarks.speed import filling
from benchmarks.speed.nightscout import as_batch
from benchmarks.speed.timing import check, cpu_seconds, until
from glycast.analysis.periods import period_of
from glycast.domain.entries import Reading
from glycast.domain.ingest import Source
from glycast.domain.jobs import JobKind, JobStatus, Priority
from glycast.domain.time import DAY, MINUTE, format_time, now
from glycast.domain.users import Role
from glycast.models.forecast.forecaster import general_model
from glycast.services.clinic import triage_cache
from glycast.services.timeline.ingest.readings import add_readings
from glycast.settings import Settings
from glycast.storage.accounts import shares, users
from glycast.storage.clinic import triage_cache as stored_weeks
from glycast.storage.forecasts import model_versions
from glycast.storage.forecasts.forecasts import forecasts
from glycast.storage.jobs import jobs
from glycast.storage.timeline import traces
from tests.support.in_process import Glycast
from tests.support.notification_mock import notification_mock

_DAYS = 90
_PATIENTS = {"small": 10, "usual": 100, "large": 1000}


def _clinic(run):
    """The patients and their clinician, once the scheduler has stored their figures."""
    site, count = run.site, run.given("patients", *_PATIENTS.values())
    if not site.clinic:
        emails = [site.new_email() for _ in range(max(map(_PATIENTS.get, run.options.sizes)))]
        site.clinic = filling.add_patients(site.db, site.people, emails, _DAYS)
    patients, clinician = site.clinic[:count], site.add_user(Role.CLINICIAN)
    with site.db.write() as connection:
        for patient in patients:
            shares.put(connection, patient.key, shares.Terms(), reader_key=clinician.user.key)

    def all_stored():
        with site.db.read() as connection:
            return not stored_weeks.patients_without(connection, now(), now(), 1)

    until(all_stored)
    return patients, clinician


def clinic(run):
    site, loop = run.site, run.site.patient(_DAYS)
    patients, clinician = _clinic(run)
    everyone = {
        "patients": lambda rows: sum(bool(r["week"]["mean"]) for r in rows) == len(patients)
    }
    run.repeat(clinician, "GET /v1/patients", everyone)
    run.repeat(clinician, "GET /v1/patients.csv", lambda text: text.count(b"\n") > len(patients))
    if run.size == max(run.options.sizes, key=_PATIENTS.get):
        _after_midnight(run, clinician, patients[0].zone, everyone)
    admin = site.add_user(Role.ADMIN)
    run.repeat(admin, "GET /v1/status", {"queues": bool})
    run.repeat(admin, "GET /metrics", b"glycast_last_hour")
    # Another patient each time, so that few requests find their rows in the database's cache.
    others = {"among": [patient.id for patient in patients[::7]]}
    fortnight = {"params": {"from": format_time(now() - 14 * DAY)}}
    whole, quarter = {"readings": lambda found: len(found) > 4000, "meals": bool}, {"days": _DAYS}
    run.repeat(clinician, "GET {p}/timeline, 14 days, by a clinician", whole, **fortnight, **others)
    report, figures = "GET {p}/report, 90 days, by a clinician", {"sufficient": True}
    run.repeat(clinician, report, figures, params=quarter, **others)
    run.repeat(clinician, report.replace(",", ".pdf,", 1), b"%PDF", params=quarter, **others)
    if run.size == "large":
        _while_uploading(run, patients, clinician, everyone)
    loop.ask("POST {p}/shares", json={"email": clinician.user.email})
    timeline, thinned = "GET {p}/timeline, 14 days of a loop, by a clinician", ["doses", "activity"]
    run.repeat(clinician, timeline, whole | {"thinned": thinned}, [loop.user.id], **fortnight)
    for _ in run.rounds(4, 8):
        asked = {"patient": loop.user.id, "params": quarter}
        requests = (
            clinician.encode(f"GET {{p}}/report{part}", **asked) for part in ("", "/patterns")
        )
        (first, made), (second, found) = map(clinician.send, requests)
        check(made | found, figures | {"patterns": lambda listed: isinstance(listed, list)})
        run.record("a report and its patterns, 90 days of a loop, by a clinician", first + second)
    if run.options.iglu and run.size == "large":
        from benchmarks.iglu_agreement import frame_of, iglu_figures

        with site.db.read() as connection:
            frame = frame_of(*traces.between(connection, patients[0].key, 0, now()))
        for _ in range(2):
            started = time.perf_counter()
            check(iglu_figures(frame), {"mean": bool})
            run.record(report, time.perf_counter() - started, peer="iglu-python")


def _while_uploading(run, patients, clinician, expected):
    """At everyone's usual rate, for more than two of the scheduler's refreshes."""
    start = time.monotonic()
    for turn, patient in enumerate(patients[-36:]):
        time.sleep(max(start + turn * filling.STEP / len(patients) - time.monotonic(), 0))
        check(add_readings(run.site.db, patient, [Reading(now(), 120)], Source.API).accepted, 1)
        if turn % 3 == 2:
            run.call(clinician, "GET /v1/patients, while all upload", expected)


def _after_midnight(run, clinician, zone, expected):
    """In this process, whose clock can be set: a day's last refresh, and the next's first look."""
    midnight, db = period_of(zone, now()).end, run.site.db
    with closing(Glycast(Settings(), db).anonymous()) as client:
        client.headers.update(clinician.headers)
        with patch("time.time", return_value=midnight - 10):
            for _ in range(2):
                triage_cache.refresh(db)
        with patch("time.time", return_value=midnight):
            for _ in range(4):
                answer = client.get("/v1/patients")
                check(answer.json(), expected)
                run.record("GET /v1/patients, just after midnight", answer.elapsed.total_seconds())


def load(run):
    """Each uploads once a minute, on time whether or not others have been answered.

    One in ten has an urgent low, and everyone's training is due.
    """
    if run.size == "small":
        return
    site, (patients, _) = run.site, _clinic(run)
    # The first tenth have had their turn at the size before.
    senders = [site.caller_for(patient) for patient in patients[len(patients) // 10 :]]
    senders = senders[: 10 if run.size == "usual" else 400]
    with site.db.write() as connection:
        for patient in patients:
            version, sha256 = model_versions.insert(connection, patient.key, general_model(), {})
            users.change(connection, patient.key, model_version=version, model_sha256=sha256)
            jobs.enqueue(connection, JobKind.TRAIN, patient.key, priority=Priority.NIGHTLY)
    try:
        _seconds_a_training(site.db, 0)
        with notification_mock() as phone:
            before = _cpu_by_part(site)
            _upload(run, senders, MINUTE / len(patients), phone)
            for part, seconds in _cpu_by_part(site).items() if run.size == "large" else ():
                run.record(
                    f"a live reading, CPU in {part}", (seconds - before[part]) / len(senders)
                )
        if run.size == "usual" and not site.db.is_sqlite:
            _two_workers(run)
    finally:
        with site.db.write() as connection:
            connection.execute(delete(jobs.jobs).filter_by(kind=JobKind.TRAIN))


def _cpu_by_part(site):
    parts = {"the API": [site.api_pid], "its worker": site.workers("alerts")}
    parts["PostgreSQL"] = site.database_pids()
    return {part: cpu_seconds(pids) for part, pids in parts.items() if pids}


def _upload(run, senders, seconds_apart, phone):
    def upload(n):
        time.sleep(max(0, (due := start + n * seconds_apart) - time.monotonic()))
        batch = as_batch([(now(), 120 if n % 10 else 50)])
        check(senders[n].ask("POST {p}/readings", json=batch), {"accepted": 1})
        return due, time.monotonic() - due

    class Stamping(phone.RequestHandlerClass):
        def do_POST(self):  # noqa: N802
            arrivals[int(self.path.split("/")[-1])].append(time.monotonic())
            super().do_POST()

    def lows_heard():
        return sum(one["title"] == "Urgent low" for one in phone.received) == len(senders[::10])

    def both_forecasts():
        made = select(func.count(forecasts.c.points)).where(forecasts.c.patient_key.in_(keys))
        with run.site.db.read() as connection:
            return connection.scalar(made) == 2 * len(senders)

    arrivals, phone.RequestHandlerClass = defaultdict(list), Stamping
    for n in range(0, len(senders), 10):
        senders[n].ask("POST /v1/channels", json={"url": f"{phone.url}/{n}"})
    until(lambda: len(phone.received) == len(senders[::10]))
    start, keys = time.monotonic(), [sender.user.key for sender in senders]
    with ThreadPoolExecutor(50) as pool:
        due, answered = zip(*pool.map(upload, range(len(senders))), strict=True)
    for seconds in answered:
        run.record("POST {p}/readings, under load", seconds)
    run.record("POST {p}/readings, slowest under load", max(answered))
    until(lows_heard)
    # A channel's first message is its greeting.
    delays = [times[1] - due[n] for n, times in arrivals.items()]
    run.record("job alert, slowest under load", max(delays))
    until(both_forecasts)


def _seconds_a_training(db, count):
    """From one training's end to another's."""

    def done():
        trained = select(func.count()).select_from(jobs.jobs).filter_by(kind=JobKind.TRAIN)
        with db.read() as connection:
            return connection.scalar(trained.filter_by(status=JobStatus.DONE))

    first = done() + 1
    until(lambda: done() >= first)
    started, first = time.monotonic(), done()
    while done() < first + count:
        time.sleep(0.05)
    return (time.monotonic() - started) / max(count, 1)


def _two_workers(run):
    site, name = run.site, "job train, with two workers"
    run.record(name, _seconds_a_training(site.db, 6), peer="one worker")
    site.service.spawn("worker", "training")
    _seconds_a_training(site.db, 5)
    run.record(name, _seconds_a_training(site.db, 12))
    with site.service.processes.pop() as second:
        second.terminate()
