"""`kill -9`, and what is there afterwards."""

import itertools
import threading
from contextlib import suppress

import httpx
import psutil

from glycast.domain.time import DAY, now, parse_time
from tests.support.deployments import finished_job
from tests.support.in_process import ME
from tests.support.servers import wait_for
from tests.support.uploads import simulated_days, upload


def test_no_acknowledged_reading_is_lost_and_a_running_job_finishes(service):
    trained, uploading = service.add_user(), service.add_user("uploading@example.org")
    upload(trained, simulated_days(30, end=now() - DAY))
    acknowledged = []

    def keep_uploading():
        with suppress(httpx.TransportError):
            for start in itertools.count(now() - 3000 * DAY, 20 * 60):
                batch = [(start + 60 * i, 100 + i) for i in range(20)]
                upload(uploading, batch)
                acknowledged.extend(time for time, _ in batch)

    phone = threading.Thread(target=keep_uploading)
    phone.start()
    wait_for(lambda: len(acknowledged) > 200)
    job_id = trained.post(f"{ME}/trainings").json()["job"]
    wait_for(lambda: trained.get(f"/v1/jobs/{job_id}").json()["status"] == "running")
    service.kill()
    phone.join()

    service.start()
    assert trained.get(f"/v1/jobs/{job_id}").json()["status"] != "done"
    assert finished_job(trained, job_id)["result"]["promoted"]
    assert len(trained.get(f"{ME}/models").json()["models"]) == 1
    stored, query = [], {}
    while query.get("cursor", True):
        page = uploading.get(f"{ME}/readings", params=query).json()
        stored += [parse_time(reading["time"]) for reading in page["readings"]]
        query["cursor"] = page["next"]
    assert stored[: len(acknowledged)] == acknowledged
    # The batch that was under way is there whole, or not at all.
    assert len(stored) - len(acknowledged) in (0, 20)


def workers_of(deployment):
    return psutil.Process(deployment.processes[0].pid).children()


def test_a_killed_worker_is_replaced_and_none_outlives_a_killed_server(embedded):
    embedded.start()
    [first] = wait_for(lambda: workers_of(embedded))
    first.kill()
    [second] = wait_for(lambda: [w for w in workers_of(embedded) if w.pid != first.pid])
    embedded.processes[0].kill()
    wait_for(lambda: not second.is_running() or second.status() == psutil.STATUS_ZOMBIE)
