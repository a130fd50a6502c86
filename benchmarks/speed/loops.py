"""What a loop uploads after weeks offline, and what watch faces then ask, beside Nightscout."""

import time

from benchmarks.speed.nightscout import SETTLE_SECONDS, as_xdrip_sends
from benchmarks.speed.site import nightscout_caller
from benchmarks.speed.timing import check, peak_mb
from glycast.domain.time import DAY, HOUR, MINUTE, format_time, now
from tests.support.loop_uploads import loop

# As Loop sends them.
_BATCH = 1000


def _treatments(times):
    for n, at in enumerate(times):
        common = {"created_at": format_time(at), "timestamp": format_time(at)}
        common |= {"enteredBy": "loop://iPhone", "syncIdentifier": f"{at:x}"}
        rate = {"temp": "absolute", "duration": 5, "automatic": True}
        if n % 60 == 0:
            yield common | {"eventType": "Carb Correction", "carbs": 20 + n % 41}
        elif n % 6 == 0:
            yield common | {"eventType": "Correction Bolus", "insulin": 0.1 + n % 7 / 10}
        else:
            yield common | rate | {"eventType": "Temp Basal", "absolute": n % 23 / 10}


def _profile(at):
    basal = [{"time": "00:00", "value": 0.7}, {"time": "06:00", "value": 0.9}]
    steady = {name: [{"time": "00:00", "value": 40}] for name in ("sens", "carbratio")}
    store = {"Default": {"basal": basal, "timezone": "UTC", "dia": 6, **steady}}
    started = {"startDate": format_time(at), "enteredBy": "Loop", "units": "mg/dL"}
    return started | {"defaultProfile": "Default", "store": store}


def _workload(run, app, days, is_peer=False):
    times = range(now() - days * DAY, now() + 1, 5 * MINUTE)
    app.ask("POST /api/v1/profile", json=_profile(times[0] - HOUR))
    for collection, documents in (
        ("treatments", list(_treatments(times))),
        ("devicestatus", [loop(at) for at in times]),
    ):
        route, seconds = f"POST /api/v1/{collection}, a loop's backfill", 0
        for start in range(0, len(documents), _BATCH):
            batch = documents[start : start + _BATCH]
            took, stored = app.send(app.encode(route, json=batch))
            check(stored, len(batch))
            seconds += took
        yield route, seconds
    app.ask("POST /api/v1/entries", json=[as_xdrip_sends(times[-1] + 1, 123)])
    time.sleep(SETTLE_SECONDS if is_peer else 0.2)
    for route, expected in {
        "GET /api/v2/properties, of a loop": {"iob": {"iob": 1.25}},
        "GET /api/v2/summary": {"state": {"iob": 1.25}},
        "GET /pebble": {"bgs": {0: {"iob": "1.25"}}},
    }.items():
        for _ in run.rounds(9):
            seconds, answer = app.send(app.encode(route))
            check(answer, expected)
            yield route, seconds


def loops(run):
    site, days = run.site, run.given("days", 1, 2, 20)
    if run.meets_peers("large") and run.options.nightscout:
        peer = nightscout_caller(*run.options.nightscout)
        for name, seconds in _workload(run, peer, days, is_peer=True):
            run.record(name, seconds, peer="Nightscout")
    for name, seconds in _workload(run, site.app_of(patient := site.add_user()), days):
        run.record(name, seconds, peak_mb(site.api_pid))
    run.repeat(patient, "GET {p}/loop", {"loop": {"insulin_units": 1.25}})
