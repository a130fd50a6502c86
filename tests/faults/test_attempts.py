"""Which troubles use up a job's attempts."""

import pytest
from sqlalchemy.exc import OperationalError

from glycast.domain.jobs import JobKind, Queue
from glycast.domain.time import HOUR, MINUTE, now
from glycast.services.jobs import job_runner
from glycast.storage.jobs.jobs import LEASE_SECONDS, enqueue_all
from tests.support.in_process import ME


@pytest.mark.parametrize(("step_seconds", "status"), [(MINUTE, "done"), (6 * HOUR, "failed")])
def test_a_full_disk_fails_a_job_only_after_a_day(
    glycast, patient, set_clock, monkeypatch, step_seconds, status
):
    def find_the_disk_full(*_):
        raise OperationalError("", None, OSError("database or disk is full"))

    job_id = patient.post(f"{ME}/trainings").json()["job"]
    with monkeypatch.context() as outage:
        outage.setitem(job_runner.HANDLERS, JobKind.TRAIN, job_runner.Handler(find_the_disk_full))
        for _ in range(12):
            glycast.run_jobs()
            set_clock(now() + step_seconds)
    glycast.run_jobs()
    assert patient.get(f"/v1/jobs/{job_id}").json()["status"] == status


def test_jobs_that_died_together_do_not_all_return_together(glycast, set_clock):
    set_clock(now())
    for patient in [glycast.add_user() for _ in range(30)]:
        job_runner.claim(glycast.db, patient.post(f"{ME}/trainings").json()["job"])
    set_clock(now() + LEASE_SECONDS - 2)
    assert 0 < len(job_runner.take_due(glycast.db, Queue.TRAINING, 30)) < 30


def test_jobs_that_died_twice_in_one_batch_are_then_claimed_one_by_one(glycast, set_clock):
    set_clock(now())
    keys = [glycast.add_user().user.key for _ in range(3)]
    with glycast.db.write() as connection:
        enqueue_all(connection, JobKind.FORECAST, [(key, {"times": []}) for key in keys])
    sizes = []
    for _ in range(3):
        sizes.append(len(job_runner.claim_due(glycast.db, Queue.FORECASTS, 100)))
        set_clock(now() + LEASE_SECONDS)
    assert sizes == [3, 3, 1]
    assert len(glycast.run_jobs([Queue.FORECASTS])) == 3
