"""With Redis set, jobs travel on named Celery queues that workers on any host share."""

import json
import subprocess
import sys
from contextlib import ExitStack

import pytest

from glycast.domain.time import DAY, format_time, now
from tests.support.deployments import Deployment, finished_job
from tests.support.in_process import ME
from tests.support.servers import postgres_server, redis_server, wait_for
from tests.workers.hosts import HUB_ADDRESS, hub_with_hosts, inside, ip

pytestmark = pytest.mark.process


def inspect(deployment, question):
    """What Celery's own command says, by worker."""
    command = [sys.executable, "-m", "celery", "-A", "glycast.workers", "inspect", question, "-j"]
    answer = subprocess.run(command, env=deployment.env, capture_output=True, text=True)
    return json.loads(answer.stdout) if answer.returncode == 0 else {}


def jobs_taken(deployment, worker):
    [stats] = wait_for(
        lambda: [one for one in inspect(deployment, "stats").values() if one["pid"] == worker.pid]
    )
    return stats["total"].get("glycast.run_job", 0)


def import_a_day(patient, days_ago):
    table = f"time,glucose (mg/dL)\n{format_time(now() - days_ago * DAY)},123\n"
    job_id = patient.post(f"{ME}/imports", files={"file": ("day.csv", table)}).json()["job"]
    return finished_job(patient, job_id)["result"]["accepted"]


def test_a_worker_on_any_host_takes_the_jobs_even_one_sent_to_a_host_that_is_cut_off(tmp_path):
    with ExitStack() as stack:
        hosts = stack.enter_context(hub_with_hosts(2))
        postgres = stack.enter_context(postgres_server(host=HUB_ADDRESS))
        stores = {"database_url": postgres.new_database()}
        stores["redis_url"] = stack.enter_context(redis_server(HUB_ADDRESS))
        hub = Deployment(tmp_path, **stores)
        stack.callback(hub.kill)
        hub.start_api().spawn("beat")
        hub.spawn("worker", "alerts")
        patient = hub.add_user()

        def start_worker(host):
            (tmp_path / host).mkdir()
            elsewhere = Deployment(tmp_path / host, **stores)
            stack.callback(elsewhere.kill)
            with inside(host):
                elsewhere.spawn("worker", "imports")
            assert jobs_taken(hub, elsewhere.processes[0]) == 0
            return elsewhere.processes[0]

        first = start_worker(hosts[0])
        assert import_a_day(patient, 2) == 1
        assert jobs_taken(hub, first) == 1

        second = start_worker(hosts[1])
        queues = wait_for(lambda: len(seen := inspect(hub, "active_queues")) == 3 and seen)
        names = sorted(queue["name"] for of_worker in queues.values() for queue in of_worker)
        assert names == ["imports", "imports", "schedule"]

        # Redis cannot tell that the worker is gone, and may still hand it a message.
        ip("-n", hosts[0], "link", "set", "eth0", "down")
        assert [import_a_day(patient, days_ago) for days_ago in (3, 4)] == [1, 1]
        assert jobs_taken(hub, second) == 2
