"""The order and the share in which messages go out."""

import pytest

from glycast.domain.jobs import QUEUES, Queue
from glycast.domain.time import MINUTE, now
from glycast.services.jobs import job_runner
from tests.services.alerts.steps import alerts
from tests.support.in_process import ME
from tests.support.notification_mock import notification_mock
from tests.support.uploads import upload


def with_channels(glycast, mock, count=1):
    patient = glycast.add_user()
    for number in range(count):
        patient.post("/v1/channels", json={"url": f"{mock.url}/{number}"})
    glycast.run_jobs()
    return patient


def claim(glycast, limit):
    return job_runner.claim_due(glycast.db, Queue.NOTIFICATIONS, limit)


def test_urgent_lows_go_before_other_alerts_and_those_before_tests(glycast, phone, set_clock):
    testing, low, urgent = (with_channels(glycast, phone) for _ in range(3))
    testing.post(f"{ME}/alerts/test")
    for patient, value in ((low, 65), (urgent, 45)):
        set_clock(now() + 1)
        upload(patient, [(now(), value)])
        glycast.run_jobs([Queue.ALERTS])
    order = [claim(glycast, 1)[0].patient_key for _ in range(3)]
    assert order == [urgent.user.key, low.user.key, testing.user.key]


@pytest.mark.slow
def test_ten_slow_channels_and_twenty_tests_hold_few_senders_and_no_low(glycast, patient, phone):
    policy = QUEUES[Queue.NOTIFICATIONS]
    with notification_mock() as slow:
        noisy = with_channels(glycast, slow, 10)
        for _ in range(20):
            assert noisy.post(f"{ME}/alerts/test").status_code == 201
        assert noisy.post(f"{ME}/alerts/test").status_code == 429
        # These are never finished, as if their service answered a byte at a time.
        assert len(claim(glycast, policy.threads)) == 10 < policy.threads / 10
    for one in (patient, noisy):
        upload(one, [(now(), 45)])
    glycast.run_jobs([Queue.ALERTS])
    raised = [*alerts(patient), *alerts(noisy)]
    lows = {alert["id"] for alert in raised if alert["kind"] == "urgent_low"}
    assert {job.payload["alert"] for job in claim(glycast, policy.threads)} == lows


def test_a_repeat_keeps_the_place_of_the_message_that_still_waits(glycast, phone, set_clock):
    first, second = (with_channels(glycast, phone) for _ in range(2))
    for patient in (first, second):
        upload(patient, [(now(), 45)])
        glycast.run_jobs([Queue.ALERTS])
        set_clock(now() + 3 * MINUTE)
    glycast.tick()
    assert alerts(first)[0]["times_sent"] == 2
    assert [job.patient_key for job in claim(glycast, 1)] == [first.user.key]
    assert [job.patient_key for job in claim(glycast, 10)] == [second.user.key]
