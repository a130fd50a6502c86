import pytest

from glycast.domain.jobs import Queue
from glycast.domain.time import MINUTE, now
from tests.services.alerts.steps import NOON, add_channel
from tests.support.notification_mock import notification_mock
from tests.support.uploads import upload


@pytest.fixture
def phone(glycast, patient, set_clock):
    set_clock(NOON)
    with notification_mock() as mock:
        add_channel(glycast, patient, mock)
        yield mock


@pytest.fixture
def live(glycast, patient, set_clock):
    """Lets five minutes pass for each value, and uploads it unless it is None."""

    def run(*values):
        for value in values:
            set_clock(now() + 5 * MINUTE)
            if value is not None:
                upload(patient, [(now(), value)])
            glycast.run_jobs([Queue.ALERTS, Queue.NOTIFICATIONS])
            glycast.tick()
            glycast.run_jobs([Queue.NOTIFICATIONS])

    return run
