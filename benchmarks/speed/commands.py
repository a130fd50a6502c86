"""Commands that an operator runs, each on a service of its own."""

import re
import time

from benchmarks.speed.timing import Caller, peak_mb, until
from tests.support.servers import is_listening

_SERVERS = {
    "glycast serve, until ready": "GET /readyz",
    "glycast api, until ready": "GET /readyz",
    "glycast demo, until a first forecast": "GET {p}/forecast",
}


def starting(run):
    if not run.is_first_size:
        return
    for _ in range(4):
        run.command("glycast --help", expected=b"Commands:")
    for name, route in _SERVERS.items():
        _start(run, name, route)
    on, cohort = run.site.new_deployment(), run.site.folder / "cohort.csv"
    run.command("glycast migrate", on=on, expected=b"up to date")
    run.command("glycast user add", "a@example.org", "--role=patient", on=on, expected=b"token")
    run.command("glycast user rename", "a@example.org", "b@example.org", on=on)
    run.command("glycast user link", "b@example.org", on=on, expected=b"/password/")
    cohort.write_text("age,bmi,jogging\n" + "".join(f"{20 + n % 60},26,30\n" for n in range(1000)))
    run.command("glycast risk load-cohort", cohort, on=on, expected=b"1,000")


def _start(run, name, route):
    service, started = run.site.new_deployment(), time.perf_counter()
    service.spawn(name.split(",")[0].split()[1], "--port", str(service.port))
    until(lambda: is_listening(service.port))
    caller = Caller(service.url)
    if "{p}" in route:
        token = until(lambda: re.search(r"#login=(\S+)", service.log.read_text()))[1]
        caller.headers["Authorization"] = f"Bearer {token}"
    assert caller.ask(route)
    with service.processes.pop() as process:
        run.record(name, time.perf_counter() - started, peak_mb(process.pid))
        process.terminate()


def archives(run):
    """One patient moves to a new service, which is backed up, restored, and erases them."""
    site = run.site
    me, on = site.patient(run.given("days of history", 1, 3, 30)), site.new_deployment()
    export, backup = (on.log.with_name(name) for name in ("export.zip", "backup"))
    export.write_bytes(run.call(me, "GET {p}/export", b"readings"))
    run.command("glycast user import", export, on=on, expected=b"token")
    run.command("glycast backup", backup, on=on, expected=b"Wrote")
    run.command("glycast restore", backup, "--replace", on=on, expected=b"Restored")
    run.command("glycast user erase", me.user.email, "--yes", on=on, expected=b"Erased")


def evaluate(run):
    if run.meets_peers("usual"):
        me, out = run.site.patient_for(run), run.site.folder / "evaluation"
        run.command(
            "glycast evaluate", "--patient", me.user.email, "--out", out, expected=b"Scored 1"
        )
