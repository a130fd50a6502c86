"""Single faults that last, each with its own promise."""

import pytest
from sqlalchemy import select

from glycast.domain.jobs import JobKind
from glycast.domain.time import DAY, HOUR, format_time, utc_midnight
from glycast.storage.jobs import jobs
from glycast.storage.jobs.nightly_runs import nights
from tests.faults.phones import Phone, wait_until_heard
from tests.support.in_process import ME
from tests.support.notification_mock import notification_mock
from tests.support.servers import wait_for

at_scale_only = pytest.mark.parametrize("site", ["at_scale"], indirect=True)


@at_scale_only
def test_an_alert_is_sent_while_redis_is_down(site):
    site.keep_down("redis")
    phone = Phone(site, "patient")
    with notification_mock() as channel:
        phone.ask("POST", "/v1/channels", json={"url": channel.url})
        phone.send_low()
        wait_until_heard(channel, "Urgent low")


@pytest.mark.parametrize("site", ["embedded"], indirect=True)
def test_a_clock_that_is_set_back_holds_no_job_up(site):
    """Only a tick can bring the job forward, so this needs the scheduler to go on too."""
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
