"""The order in which jobs start, and the batches that they run in."""

import pytest

from glycast.domain.jobs import QUEUES, JobKind, Priority, Queue
from glycast.domain.time import now
from glycast.services.jobs import job_runner
from glycast.storage.jobs import jobs

SENDERS = QUEUES[Queue.NOTIFICATIONS]


@pytest.fixture
def keys(glycast):
    return [glycast.add_user().user.key for _ in range(5)]


def queue(db, kind, patient_key, count=1, **options):
    with db.write() as connection:
        return [jobs.enqueue(connection, kind, patient_key, **options) for _ in range(count)]


def run_one_at_a_time(db, name):
    while claimed := job_runner.claim_due(db, name, 1):
        with db.write() as connection:
            jobs.complete(connection, claimed[0])
        yield claimed[0].id


def test_a_backlog_holds_another_patient_up_by_one_job(db, keys, set_clock):
    backlog = queue(db, JobKind.DRAFT, keys[0], 20)
    set_clock(now() + 1)
    others = queue(db, JobKind.DRAFT, keys[1], 2)
    order = list(run_one_at_a_time(db, Queue.MEALS))
    assert order == [backlog[0], others[0], backlog[1], others[1], *backlog[2:]]


def test_the_most_urgent_goes_first(db, keys):
    ids = {p: queue(db, JobKind.NOTIFY, keys[0], priority=p)[0] for p in reversed(Priority)}
    assert list(run_one_at_a_time(db, Queue.NOTIFICATIONS)) == [ids[p] for p in Priority]


def test_a_retry_keeps_its_place(db, keys, set_clock):
    set_clock(now())
    [early] = queue(db, JobKind.NOTIFY, keys[0])
    [tried] = job_runner.claim_due(db, Queue.NOTIFICATIONS, 1)
    with db.write() as connection:
        jobs.retry_at(connection, tried, now() + 4)
    set_clock(now() + 2)
    [late] = queue(db, JobKind.NOTIFY, keys[1])
    set_clock(now() + 2)
    assert list(run_one_at_a_time(db, Queue.NOTIFICATIONS)) == [early, late]


def test_one_patient_holds_only_their_share_and_tests_never_hold_their_alert(db, keys):
    queue(db, JobKind.NOTIFY, keys[0], 200)
    held = job_runner.claim_due(db, Queue.NOTIFICATIONS, SENDERS.threads)
    assert len(held) == SENDERS.patient_share
    expected = queue(db, JobKind.NOTIFY, keys[0], priority=Priority.CRITICAL)
    expected += queue(db, JobKind.NOTIFY, keys[1])
    started = job_runner.claim_due(db, Queue.NOTIFICATIONS, SENDERS.threads)
    assert sorted(job.id for job in started) == sorted(expected)


def test_one_host_holds_only_its_share(db, keys):
    for key in keys[:-1]:
        queue(db, JobKind.NOTIFY, key, 10, destination="slow.example:443")
    held = job_runner.claim_due(db, Queue.NOTIFICATIONS, SENDERS.threads)
    assert len(held) == SENDERS.destination_share
    expected = queue(db, JobKind.NOTIFY, keys[-1], destination="quick.example:443")
    assert [job.id for job in job_runner.claim_due(db, Queue.NOTIFICATIONS, 1)] == expected


def test_a_job_is_announced_only_once_it_is_committed(db, keys):
    heard = []
    db.listeners.append(heard.append)
    with pytest.raises(ZeroDivisionError), db.write() as connection:
        jobs.enqueue(connection, JobKind.DRAFT, keys[0])
        raise ZeroDivisionError
    with db.write() as connection:
        jobs.enqueue(connection, JobKind.TRAIN, keys[0])
        assert heard == []
    assert heard == [{Queue.TRAINING}]


def test_one_patients_trouble_in_a_batch_fails_no_other(glycast, db, keys, monkeypatch):
    done = []

    def run(db, _settings, batch):
        assert keys[2] not in [job.patient_key for job in batch]
        with db.write() as connection:
            jobs.complete_all(connection, batch)
        done.append([job.patient_key for job in batch])

    monkeypatch.setitem(job_runner.HANDLERS, JobKind.FORECAST, job_runner.BatchHandler(run))
    for some in (keys[:2], keys[2:]):
        with db.write() as connection:
            jobs.enqueue_all(connection, JobKind.FORECAST, [(key, {}) for key in reversed(some)])
        glycast.run_jobs()
    assert done == [keys[:2], [keys[3]], [keys[4]]]
