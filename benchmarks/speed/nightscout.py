"""What the apps send and read, through Nightscout's routes, the native ones, and Nightscout."""

import time
from concurrent.futures import ThreadPoolExecutor

import psutil

from benchmarks.speed.filling import PER_DAY, life_of
from benchmarks.speed.site import nightscout_caller
from benchmarks.speed.timing import Caller, check, peak_mb
from glycast.domain.time import DAY, format_time, now, parse_time

_CONNECTIONS = 8
_MOST_SINGLES = 2112
# Nightscout goes on working for some seconds after a write.
SETTLE_SECONDS = 6


def as_xdrip_sends(at, mg_dl):
    return (
        {"device": "benchmark", "type": "sgv", "date": at * 1000, "sgv": mg_dl}
        | dict.fromkeys(("dateString", "sysTime"), format_time(at)[:-1] + ".000+0000")
        | dict.fromkeys(("filtered", "unfiltered"), mg_dl * 1000)
        | {"delta": 0.0, "direction": "Flat", "rssi": 100, "noise": 1}
    )


def as_batch(pairs):
    listed = [{"time": format_time(int(at)), "value": float(mg_dl)} for at, mg_dl in pairs]
    return {"unit": "mg/dL", "readings": listed}


class _Entries:
    path = "/api/v1/entries"

    def body(self, pairs):
        return [as_xdrip_sends(*pair) for pair in pairs]

    def read(self, caller, wanted):
        since = {"find[date][$gte]": wanted[0][0] * 1000, "count": 2 * len(wanted)}
        query = {"count": 1} if len(wanted) == 1 else since
        seconds, found = caller.send(caller.encode(f"GET {self.path}.json", params=query))
        return seconds, [(one["date"] // 1000, one["sgv"]) for one in reversed(found)]


class _Native:
    path, body = "{p}/readings", staticmethod(as_batch)

    def read(self, caller, wanted):
        total, found, query = 0, [], {"from": format_time(wanted[0][0])}
        while query:
            seconds, page = caller.send(caller.encode(f"GET {self.path}", params=query))
            total, query = total + seconds, page["next"] and {"cursor": page["next"]}
            found += [(parse_time(one["time"]), one["value"]) for one in page["readings"]]
        return total, found


def readings(run):
    site, options = run.site, run.options
    life = life_of(site.people[0].record, run.given("days stored", 3, 9, 90))
    pairs = list(zip(life.times.tolist(), map(int, life.mg_dl), strict=True))
    if run.meets_peers("large") and options.nightscout:
        for name, seconds in _workload(
            run, nightscout_caller(*options.nightscout), _Entries(), pairs, True
        ):
            for path in (_Entries.path, _Native.path):
                run.record(name.replace(_Entries.path, path), seconds, peer="Nightscout")
        theirs = map(psutil.Process, options.pids)
        if options.pids:
            run.record("the whole service afterwards", None, _resident_mb(theirs), "Nightscout")
    for caller, routes in (site.app_of(site.add_user()), _Entries()), (site.add_user(), _Native()):
        for name, seconds in _workload(run, caller, routes, pairs):
            run.record(name, seconds, peak_mb(site.api_pid))
        if site.db.is_sqlite and isinstance(routes, _Entries):
            run.record("the whole service afterwards", None, _resident_mb(site.processes()))


def _resident_mb(processes):
    return sum(process.memory_info().rss for process in processes) / 2**20


def _workload(run, caller, routes, pairs, is_peer=False):
    """Stores the readings in three ways, then reads them back in three and compares each."""
    singles = min(len(pairs) // 12, _MOST_SINGLES)
    post, middle = f"POST {routes.path}", (len(pairs) - singles) // 2

    def requests(some, size):
        starts = range(0, len(some), size)
        return [caller.encode(post, json=routes.body(some[n : n + size])) for n in starts]

    def send_all(encoded):
        connection = Caller(caller.url)
        return sum(connection.send(request)[0] for request in encoded)

    for size, some in ((PER_DAY, pairs[:middle]), (1000, pairs[middle:-singles])):
        yield f"{post}, {size:,} a batch", send_all(requests(some, size)) * size / len(some)
    one_each, started = requests(pairs[-singles:], 1), time.perf_counter()
    with ThreadPoolExecutor(_CONNECTIONS) as pool:
        list(pool.map(send_all, [one_each[n::_CONNECTIONS] for n in range(_CONNECTIONS)]))
    yield f"{post}, singly on 8 connections", (time.perf_counter() - started) / singles
    time.sleep(SETTLE_SECONDS if is_peer else 0.2)
    spans = {"the latest": pairs[-1:], "the last 24 hours": pairs[-PER_DAY:], "all of them": pairs}
    for name, wanted in spans.items():
        for _ in run.rounds(*(6, 5) if run.size == "large" else ()):
            seconds, found = routes.read(caller, wanted)
            check(found, wanted)
            yield f"GET {routes.path}, {name}", seconds


def treatments(run):
    site = run.site
    app = site.app_of(patient := site.patient_for(run))
    for route, expected in {
        "GET /api/v1/status": {"status": "ok"},
        "GET /api/v1/verifyauth": {"message": {"canWrite": True}},
        "GET /api/v1/experiments/test": {"status": "ok"},
        "GET /api/v1/entries/current": {0: {"sgv": bool}},
        "GET /api/v2/properties": {"bgnow": bool},
        "GET /api/v2/properties/bgnow": {"bgnow": bool},
        "GET /api/v3/version": {"result": {"version": bool}},
        "GET /api/v3/status": {"result": {"version": bool}},
        "GET /api/v3/lastModified": {"result": {"collections": {"entries": bool}}},
    }.items():
        run.repeat(app, route, expected)
    run.repeat(app, "GET /api/v2/authorization/request/{id}", {"token": bool}, id=app.secret)
    hundred, newest = {"result": 100}, {"limit": 100, "sort$desc": "date"}
    run.repeat(app, "GET /api/v3/entries", hundred, params=newest)
    for n in run.rounds():
        at, done = now() - DAY - 600 * n, {"status": 200}
        meal = {"eventType": "Meal Bolus", "date": at * 1000, "app": "AAPS", "carbs": 17}
        one = {
            "id": run.call(app, "POST /api/v3/treatments", {"status": 201}, json=meal)["identifier"]
        }
        run.call(app, "PATCH /api/v3/treatments/{id}", done, json={"carbs": 18}, **one)
        run.call(app, "PUT /api/v3/treatments/{id}", done, json=meal | {"carbs": 19}, **one)
        run.call(app, "GET /api/v3/treatments/{id}", {"result": {"carbs": 19}}, **one)
        run.call(app, "DELETE /api/v3/treatments/{id}", done, **one)

    days = run.given("days", 1, 2, 20)
    app, times = site.app_of(patient := site.add_user()), range(now() - days * DAY, now(), 300)
    rate = {"eventType": "Temp Basal", "enteredBy": "Loop", "duration": 30, "absolute": 0.8}
    sent = [rate | {"created_at": format_time(at)} for at in times]
    stored = run.call(app, "POST /api/v1/treatments", len(sent), json=sent)
    check(patient.ask("GET {p}/doses"), {"doses": len(sent)})
    span = {"find[created_at][$gte]": format_time(times[0]), "count": len(sent)}
    run.repeat(app, "GET /api/v1/treatments", len(sent), params=span)
    run.repeat(
        app, "GET /api/v3/treatments/history/{id}", hundred, id=10**12, params={"limit": 100}
    )
    app.headers["Last-Modified"] = "Sat, 01 Jan 2000 00:00:00 GMT"
    run.repeat(app, "GET /api/v3/treatments/history", hundred, params={"limit": 100})
    run.repeat(app, "PUT /api/v1/treatments", {"absolute": 1}, json=stored[0] | {"absolute": 1})
    copied, copier = f'"copied": {len(sent)},'.encode(), site.add_user().user.email
    run.command(
        "glycast nightscout migrate",
        copier,
        site.url,
        "--secret",
        app.secret,
        "--json",
        expected=copied,
    )
    run.call(app, "DELETE /api/v1/treatments/{id}", {"n": 1}, id=stored[0]["_id"])
    run.call(app, "DELETE /api/v1/treatments", {"n": len(sent) - 1}, params=span)
