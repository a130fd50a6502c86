"""How long other patients' urgent lows take while one patient is as heavy as the limits allow."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import click

from benchmarks.speed.figures import DATABASES, markdown, number
from benchmarks.speed.timing import until
from tests.faults.loads import LOADS, Neighbourhood
from tests.faults.surroundings import forget_peak, peak_mb
from tests.support.deployments import Deployment
from tests.support.notification_mock import notification_mock
from tests.support.servers import postgres_server, redis_server
from tests.support.uploads import ending_now, upload

_SECONDS_BETWEEN_LOWS = 0.3
_MOST_LOWS = 50


def _beside(place, load):
    """The load's seconds, the slowest low's, and the megabytes that the API grew by."""
    work, api = load(place), place.deployment.processes[0].pid
    with notification_mock() as phone, ThreadPoolExecutor(1 + _MOST_LOWS) as pool:
        others = [place.new_patient() for _ in range(_MOST_LOWS)]
        for n, other in enumerate(others):
            other.post("/v1/channels", json={"url": f"{phone.url}/{n}"})
        until(lambda: len(phone.arrivals) == len(others))
        phone.arrivals.clear()
        forget_peak(api)
        before, started, sent = peak_mb(api), time.monotonic(), []
        working = pool.submit(lambda: (work(), time.monotonic() - started)[1])
        while not working.done() and len(sent) < len(others):
            pool.submit(upload, others[len(sent)], ending_now([45]))
            sent.append(time.monotonic())
            time.sleep(_SECONDS_BETWEEN_LOWS)
        seconds = working.result()
        until(lambda: len({path for _, path, _ in phone.arrivals}) == len(sent))
        heard = {int(path.rpartition("/")[2]): at for at, path, _ in reversed(phone.arrivals)}
    return seconds, max(heard[n] - at for n, at in enumerate(sent)), peak_mb(api) - before


@click.command(help=__doc__)
@click.option("--database", type=click.Choice(DATABASES, case_sensitive=False), default="SQLite")
@click.option("--load", "names", multiple=True, help="Repeatable; all, if unset.")
@click.option("--food-table", required=True, help="As GLYCAST_FOOD_TABLE.")
def main(database, names, food_table):
    rows, settings = [], {"food_table": food_table, "notify_networks": "127.0.0.1/32"}
    with ExitStack() as stack:
        if database == "PostgreSQL":
            postgres = stack.enter_context(postgres_server(settings=("max_wal_size=16GB",)))
            settings["database_url"] = postgres.new_database()
            settings["redis_url"] = stack.enter_context(redis_server())
        service = Deployment(Path(stack.enter_context(tempfile.TemporaryDirectory())), **settings)
        stack.callback(service.kill)
        place = stack.enter_context(Neighbourhood(service.start()))
        for load in (load for load in LOADS if not names or load.__name__ in names):
            seconds, slowest, megabytes = _beside(place, load)
            rows.append([load.__name__, *map(number, (seconds, 1000 * slowest, megabytes))])
            click.echo(rows[-1], err=True)
    click.echo(markdown(["load", "its seconds", "slowest low, ms", "the API grew, MB"], rows))


if __name__ == "__main__":
    main()
