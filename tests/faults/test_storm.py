"""Fault upon fault under load, and then what was promised."""

import os
import time
from collections import Counter

from sqlalchemy import func, select

from glycast.domain.jobs import JobKind, JobStatus
from glycast.domain.time import DAY, parse_time, utc_midnight
from glycast.models.forecast.forecaster import general_model
from glycast.storage.accounts.users import users
from glycast.storage.forecasts.forecasts import forecasts
from glycast.storage.jobs.jobs import jobs
from tests.faults.faults import Faults, give_model
from tests.faults.phones import Phone, glucose_at, uploading, wait_until_heard
from tests.support.in_process import ME
from tests.support.notification_mock import notification_mock
from tests.support.servers import wait_for

SEED = int(os.environ.get("GLYCAST_TEST_SEED", 1))
EMBEDDED = Counter(
    {
        Faults.kill_api: 7,
        Faults.stop_api: 1,
        Faults.kill_worker: 7,
        Faults.stop_worker: 2,
        Faults.freeze_worker_past_its_leases: 4,
        Faults.kill_import: 2,
        Faults.kill_draft: 1,
        Faults.kill_training: 1,
        Faults.fill_disk: 5,
        Faults.corrupt_model: 5,
        Faults.jump_over_midnight: 4,
        Faults.jump_back_over_midnight: 2,
    }
)
AT_SCALE = EMBEDDED + Counter(
    {
        Faults.kill_beat: 4,
        Faults.kill_redis: 5,
        Faults.empty_redis: 6,
        Faults.kill_postgres: 6,
        Faults.cut_connections: 3,
    }
)


def test_nothing_that_was_promised_is_lost_or_doubled(site):
    faults, phones = Faults(site, SEED), [Phone(site, f"patient{n}") for n in range(6)]
    give_model(site, phones[0].user.key, general_model().tflite)
    plan = list((EMBEDDED if site.is_embedded else AT_SCALE).elements())
    faults.random.shuffle(plan)
    site.clock.set(utc_midnight(site.clock.now()) + DAY + DAY // 2)

    with notification_mock() as channel:
        watched = Phone(site, "watched")
        watched.ask("POST", "/v1/channels", json={"url": channel.url})
        with uploading(phones):
            for fault in [Faults.feed_deadly_job, *plan]:
                wait_until_at_work(site, faults.deadly)
                time.sleep(faults.random.uniform(0, 0.3))
                print(f"{time.strftime('%X')} {fault.__name__}")
                fault(faults)
        site.clock.set(site.clock.furthest() + DAY)
        wait_until_all_is_done(site)
        watched.send_low()
        wait_until_heard(channel, "Urgent low")

    for phone in [*phones, faults.prober, faults.damaged, faults.deadly]:
        check_records(phone)
        check_jobs(phone)
    for phone in phones:
        check_nights(site, phone)
        assert all(general["points"] for general, _ in live_forecasts(phone))
    assert all(personal["points"] for _, personal in live_forecasts(phones[0]))
    for general, personal in live_forecasts(faults.damaged):
        assert general["points"] and not personal["points"], general
    check_only_the_deadly_job_failed(site, faults.deadly)


def wait_until_at_work(site, deadly):
    """Some reading has gone the whole way since the last fault, with nobody's help.

    A job that is killed five times counts as deadly, so one on its third try is left to finish.
    """
    count = select(func.count()).select_from(forecasts)
    unlucky = select(jobs.c.id).where(
        jobs.c.status == JobStatus.RUNNING,
        jobs.c.attempts >= 3,
        jobs.c.patient_key != deadly.user.key,
    )
    counts = []

    def has_grown():
        # The count also falls, when a night packs the days that are over.
        counts.append(site.rows(count))
        return counts[-1] > min(counts)

    wait_for(lambda: has_grown() and not site.rows(unlucky))


def wait_until_all_is_done(site):
    untrained = select(users.c.key).where(users.c.new_data_since.is_not(None))
    unfinished = select(jobs.c.id).where(jobs.c.finished_at.is_(None))
    wait_for(lambda: not site.rows(untrained) and not site.rows(unfinished), seconds=300)


def check_records(phone):
    readings = [(parse_time(one["time"]), one["value"]) for one in phone.listed("readings")]
    times = {time for time, _ in readings}
    assert phone.acknowledged - times == set() == times - phone.sent
    assert readings == [(time, glucose_at(time)) for time in sorted(times)]
    for kind, sent in phone.entry_times.items():
        assert [entry["time"] for entry in phone.listed(kind)] == sorted(sent)


def check_jobs(phone):
    for job_id in (job_id for ids in phone.jobs.values() for job_id in ids):
        assert phone.ask("GET", f"/v1/jobs/{job_id}").json()["status"] == "done"
    for kind in ("imports", "logs"):
        assert len(phone.ask("GET", f"{ME}/{kind}").json()[kind]) == len(phone.jobs[kind])


def check_nights(site, phone):
    trainings = select(jobs.c.payload).filter_by(patient_key=phone.user.key, kind=JobKind.TRAIN)
    nights = Counter(row.payload["night"] for row in site.rows(trainings))
    assert set(nights.values()) == {1}


def live_forecasts(phone):
    made = {(parse_time(f["based_on"]), f["model"]["kind"]): f for f in phone.listed("forecasts")}
    assert phone.live
    return [(made[at, "general"], made[at, "personal"]) for at in phone.live]


def check_only_the_deadly_job_failed(site, deadly):
    failed = select(jobs.c.patient_key, jobs.c.kind).filter_by(status=JobStatus.FAILED)
    assert site.rows(failed) == [(deadly.user.key, JobKind.FORECAST)]
    assert 1 <= len((site.deadly_patients / str(deadly.user.key)).read_text()) <= 5
    assert {made["reason"] for made in deadly.listed("forecasts")} == {"The forecaster failed."}
