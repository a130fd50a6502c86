"""Single faults that last, each with its own promise."""

import pytest
from sqlalchemy import select

from glycast.domain.jobs import JobKind
from glycast.domain.time import DAY, HOUR, MINUTE, format_time, utc_midnight
from glycast.storage.jobs import jobs
from glycast.storage.jobs.nightly_runs import nights
from tests.faults.phones import Phone
from tests.support.in_process import ME
from tests.support.notification_mock import notification_mock
from tests.support.servers import wait_for

at_scale_only = pytest.mark.parametrize("site", ["at_scale"], indirect=True)


@at_scale_only
def test_alerts_their_clock_and_drafts_go_on_while_redis_and_beat_are_down(site):
    site.keep_down("redis"), site.keep_down("beat")
    phone = Phone(site, "patient")

    def heard(words):
        return sum(words in message["title"].lower() for message in channel.received)

    with notification_mock() as channel:
        phone.ask("POST", "/v1/channels", json={"url": channel.url})
        phone.send_low()
        wait_for(lambda: heard("urgent low") == 1)
        site.clock.set(site.clock.now() + 6 * MINUTE)
        wait_for(lambda: heard("urgent low") >= 2)
    job_id = phone.start_job("logs", json={"text": "an apple"})
    wait_for(lambda: phone.ask("GET", f"/v1/jobs/{job_id}").json()["status"] == "done")


@pytest.mark.parametrize("site", ["embedded"], indirect=True)
def test_a_clock_that_is_set_back_holds_no_job_up(site):
    """Only a timer can bring the job forward, so this needs the timers to go on too."""
    phone = Phone(site, "patient")
    with notification_mock() as channel:
        added = phone.ask("POST", "/v1/channels", json={"url": channel.url}).json()
        wait_for(lambda: site.rows(select(nights)) and channel.received)
        site.clock.set(site.clock.now() - HOUR)

        def queue_by_the_old_clock(db):
            with db.write() as connection:
                jobs.enqueue(connection, JobKind.NOTIFY, phone.user.key, {"channel": added["id"]})

        site.with_database(queue_by_the_old_clock)
        wait_for(lambda: len(channel.received) == 2)


@at_scale_only
def test_nights_that_the_scheduler_missed_are_caught_up_once(site):
    revive, phone = site.keep_down("beat"), Phone(site, "patient")
    phone.send_live()
    midnight = utc_midnight(site.clock.now()) + 3 * DAY
    site.clock.set(midnight + HOUR)
    revive()
    wait_for(lambda: phone.ask("GET", f"{ME}/trainings").json()["trainings"])
    queued = site.rows(select(jobs.jobs.c.payload).filter_by(kind=JobKind.TRAIN))
    assert queued == [({"night": format_time(midnight)[:10]},)]
