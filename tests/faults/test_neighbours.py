"""One patient's heaviest requests stay within their memory, and another's low gets through.

How long that low takes is measured by `benchmarks.neighbours`.
"""

from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from glycast.domain.time import MINUTE, format_time, now
from tests.faults.loads import LOADS, Neighbourhood
from tests.faults.phones import wait_until_heard
from tests.faults.surroundings import forget_peak, peak_mb, scratch_volume
from tests.support.deployments import Deployment, finished_job
from tests.support.in_process import ME
from tests.support.notification_mock import notification_mock
from tests.support.servers import wait_for
from tests.support.uploads import ending_now, upload

pytestmark = pytest.mark.process


def test_no_load_takes_much_memory_or_keeps_anothers_low_from_being_told(tmp_path, food_table):
    service = Deployment(tmp_path, food_table=food_table, notify_networks="127.0.0.1/32")
    with Neighbourhood(service.start()) as place, ThreadPoolExecutor(1) as pool:
        place.callback(service.kill)
        api, grown_mb = psutil.Process(service.processes[0].pid), {}
        for load in LOADS:
            work, other = load(place), place.new_patient()
            with notification_mock() as channel:
                other.post("/v1/channels", json={"url": channel.url})
                forget_peak(api.pid)
                before, working = peak_mb(api.pid), pool.submit(work)
                upload(other, ending_now([45]))
                wait_until_heard(channel, "Urgent low")
                working.result()
            grown_mb[load.__name__] = peak_mb(api.pid) - before
            # Under compose each process has a container, and a cap, of its own.
            assert max(peak_mb(one.pid) for one in (api, *api.children())) < 1024, load.__name__
    assert {name: megabytes for name, megabytes in grown_mb.items() if megabytes > 200} == {}


def test_an_import_that_does_not_fit_gives_its_space_back(tmp_path, food_table):
    times = range(now() - 1_200_000 * MINUTE, now() - MINUTE, MINUTE)
    table = "time,glucose (mg/dL)\n" + "".join(f"{format_time(t)},{90 + t % 97}\n" for t in times)
    with scratch_volume(24) as volume:
        service = Deployment(tmp_path, food_table=food_table, data_dir=volume / "data").start()
        with Neighbourhood(service) as place:
            place.callback(service.kill)
            importer, other = place.new_patient(), place.new_patient()
            answer = importer.post(f"{ME}/imports", files={"file": ("years.csv", table)})
            if answer.is_success:
                assert finished_job(importer, answer.json()["job"])["status"] == "failed"
            wait_for(lambda: other.get("/readyz").status_code == 200)
            upload(other, ending_now([120] * 2000))
