"""What an admin is told of the queues and the night's training."""

from playwright.sync_api import expect

from glycast.domain.jobs import JobKind, Queue
from glycast.domain.time import DAY, HOUR, format_time, now, utc_midnight
from glycast.services.jobs import job_runner, schedule
from glycast.storage.jobs import jobs
from tests.support.in_process import ME


def test_last_nights_training_is_counted_by_outcome_and_names_nobody(glycast, set_clock):
    midnight = utc_midnight(now()) + DAY
    reading = {"unit": "mg/dL", "readings": [{"time": "2025-01-01T00:00:00Z", "value": 100}]}
    patients = [glycast.add_user() for _ in range(6)]
    for patient in patients:
        patient.post(f"{ME}/readings", json=reading)
    set_clock(midnight + HOUR)
    schedule.queue_due_work(glycast.db)
    taken = job_runner.take_due(glycast.db, Queue.TRAINING, 5)
    better, kept, newcomer, failed, _running = (job_runner.claim(glycast.db, id_) for id_ in taken)
    with glycast.db.write() as connection:
        for job in (better, kept):
            jobs.complete(connection, job, {"promoted": job is better, "training_days": 9.5})
        jobs.complete(connection, newcomer, {"promoted": False})
        jobs.fail(connection, failed, "A cause that is the patient's own business.")
        # Asked for, so in the queue but no part of the night.
        jobs.enqueue(connection, JobKind.TRAIN, patients[0].user.key)

    answer = glycast.add_user("admin").get("/v1/status")

    status = answer.json()
    assert status["night"] == format_time(midnight)[:10]
    counts = {"waiting": 1, "running": 1, "failed": 1}
    assert status["training"] == {**counts, "finished": 3, "promoted": 1, "too_little_data": 1}
    queues = {queue.pop("queue"): queue for queue in status["queues"]}
    assert queues["training"] == {**counts, "waiting": 2, "waiting_since": format_time(now())}
    assert queues["speech"] == {"waiting": 0, "running": 0, "failed": 0, "waiting_since": None}
    assert "business" not in answer.text
    assert not any(patient.user.id in answer.text for patient in patients)


def test_only_an_admin_sees_the_status(glycast):
    assert glycast.add_user("clinician").get("/v1/status").status_code == 403
    assert glycast.anonymous().get("/v1/status").status_code == 401


def test_the_page_says_when_it_is_not_current_and_recovers_by_itself(visit, add_person):
    page = visit(add_person("admin"), "#/status")
    warning, come_back = page.get_by_text("These figures are not current"), "pageshow"
    page.route("**/v1/status", lambda request: request.abort())
    page.evaluate("name => dispatchEvent(new Event(name))", come_back)
    expect(warning).to_be_visible()
    expect(page.get_by_role("cell", name="Notifications")).to_be_visible()
    page.unroute("**/v1/status")
    page.evaluate("name => dispatchEvent(new Event(name))", come_back)
    expect(warning).to_be_hidden()
