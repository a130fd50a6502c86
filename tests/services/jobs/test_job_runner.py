from glycast.domain.jobs import Queue
from glycast.domain.time import now
from glycast.services.jobs import job_runner
from glycast.storage.jobs.jobs import LEASE_SECONDS
from tests.support.in_process import ME


def status(patient, job_id):
    return patient.get(f"/v1/jobs/{job_id}").json()["status"]


def test_a_job_whose_message_is_lost_is_sent_again(glycast, patient, set_clock):
    job_id = patient.post(f"{ME}/trainings").json()["job"]
    assert job_runner.take_due(glycast.db, Queue.TRAINING, 5) == [job_id]
    assert glycast.run_jobs() == []
    set_clock(now() + LEASE_SECONDS)
    glycast.run_jobs()
    assert status(patient, job_id) == "done"


def test_a_message_delivered_twice_runs_once(glycast, patient):
    job_id = patient.post(f"{ME}/trainings").json()["job"]
    assert job_runner.claim(glycast.db, job_id).attempts == 1
    assert job_runner.claim(glycast.db, job_id) is None


def test_a_long_job_is_left_alone_while_its_worker_reports_in(glycast, patient, set_clock):
    job_id = patient.post(f"{ME}/trainings").json()["job"]
    job_runner.claim(glycast.db, job_id)
    for _ in range(3):
        set_clock(now() + LEASE_SECONDS // 2)
        job_runner.renew_leases(glycast.db, [job_id])
        assert glycast.run_jobs() == []


def test_a_worker_that_was_given_up_on_cannot_finish(glycast, patient, set_clock):
    job_id = patient.post(f"{ME}/trainings").json()["job"]
    stalled = job_runner.claim(glycast.db, job_id)
    set_clock(now() + LEASE_SECONDS)
    job_runner.claim(glycast.db, *job_runner.take_due(glycast.db, Queue.TRAINING, 5))
    job_runner.attempt(glycast.db, glycast.settings, stalled)
    assert status(patient, job_id) == "running"


def test_a_job_that_keeps_killing_its_worker_ends_as_failed(glycast, patient, set_clock):
    job_id = patient.post(f"{ME}/trainings").json()["job"]
    for _ in range(5):
        job_runner.claim(glycast.db, *job_runner.take_due(glycast.db, Queue.TRAINING, 5))
        set_clock(now() + LEASE_SECONDS)
    glycast.run_jobs()
    assert status(patient, job_id) == "failed"
