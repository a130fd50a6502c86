"""Storing, changing and listing what a patient records."""

from benchmarks.speed.filling import PER_DAY, STEP, add_readings, glucose_of, life_of
from benchmarks.speed.nightscout import as_batch
from benchmarks.speed.site import RETENTION_DAYS
from benchmarks.speed.timing import check, until
from glycast.domain.jobs import JobKind
from glycast.domain.time import DAY, HOUR, format_time, now
from glycast.storage.jobs import jobs

# The key of each list, what an item holds beside its time, and a correction.
KINDS = {
    "meals": ("meals", {"carbs_g": 45}, {"carbs_g": 50}),
    "doses": ("doses", {"kind": "bolus", "units": 4}, {"units": 5}),
    "activity": ("epochs", {"seconds": 60, "steps": 80}, {"steps": 90}),
    "sleep": ("periods", {}, {}),
    "events": ("events", {"kind": "note", "text": "A note"}, {"text": "Another"}),
}


def entries(run):
    count, site = run.given("items", 10, 1000, 10_000), run.site
    times = range(now() - DAY - count * STEP, now(), STEP)[:count]
    mg_dl = glucose_of(site.people[0].record, count)
    for _ in run.rounds(repeats=4):
        me, batch = site.add_user(), as_batch(zip(times, mg_dl, strict=True))
        run.call(me, "POST {p}/readings", {"accepted": count}, json=batch)
        run.call(me, "POST {p}/readings, sent again", {"duplicates": count}, json=batch)
        change = {"value": 111, "unit": "mg/dL"}
        run.call(me, "PATCH {p}/readings/{id}", {"value": 111}, id=times[0], json=change)
        run.call(me, "DELETE {p}/readings/{id}", id=times[0])
        for kind, (key, fields, change) in KINDS.items():
            path, items = f"{{p}}/{kind}", [_timed(kind, at) | fields for at in times]
            run.call(me, f"POST {path}", {"accepted": count}, json={key: items})
            first = run.call(me, f"GET {path}", {key: count})[key][0]["id"]
            change = change or {"end": format_time(times[0] + HOUR)}
            run.call(me, f"GET {path}/{{id}}", {"id": first}, id=first)
            run.call(me, f"PATCH {path}/{{id}}", change, id=first, json=change)
            run.call(me, f"DELETE {path}/{{id}}", id=first)
        _link_copies(run, me, times)

    life = life_of(site.people[0].record, run.given("days", 1, 14, 140))
    for _ in range(2):
        me = site.add_user()
        with site.db.write() as connection:
            add_readings(connection, me.user, life.times - (RETENTION_DAYS + 1) * DAY, life.mg_dl)
        with run.working("job expire", "training"):
            run_job(site.db, JobKind.EXPIRE, me.user)
        check(me.ask("GET {p}/readings"), {"readings": 0})


def _link_copies(run, me, times):
    """A pump tells of each dose that the patient has entered, and an app then syncs them all."""
    doses = [_timed("doses", at + 20) | KINDS["doses"][1] | {"device": "Pump"} for at in times[1:]]
    answer = run.call(
        me, "POST {p}/doses, copies", {"duplicates": len(doses)}, json={"doses": doses}
    )
    run.call(me, "GET {p}/links", {"links": {0: {"type": bool}}})
    ids = [answer["links"][-1][name] for name in ("id", "other_id")]
    run.call(me, "POST {p}/links", json={"type": "doses", "ids": ids, "same": False})
    large = _timed("doses", now()) | {"kind": "bolus", "units": 55}
    run.call(me, "POST {p}/entry-checks", {"questions": 1}, json={"dose": large})
    whole = {"limit": len(times)}
    run.call(me, "GET {p}/changes, a full page", {"changes": len(times)}, params=whole)


def _timed(kind, at):
    if kind == "sleep":
        return {"start": format_time(at), "end": format_time(at + 60)}
    return {"time": format_time(at)}


def run_job(db, kind, patient):
    """For the kinds that only the scheduler queues."""
    with db.write() as connection:
        job_id = jobs.enqueue(connection, kind, patient.key)

    def is_over():
        with db.read() as connection:
            found = jobs.find(connection, id=job_id)
        assert not (found and found[0].error), found[0].error
        return not found or found[0].status == "done"

    until(is_over)


def lists(run):
    """A day of each, which must cost the same however long the history is."""
    me = run.site.patient_for(run)
    day = me.life.span(1)
    for route, expected in {
        "GET {p}/readings": {"readings": PER_DAY},
        "GET {p}/doses": {"doses": lambda doses: len(doses) > PER_DAY},
        "GET {p}/activity": {"epochs": 1440},
        "GET {p}/activities": {"activities": 24},
        "GET {p}/forecasts": {"forecasts": 2 * PER_DAY},
        "GET {p}/timeline": {"readings": PER_DAY, "meals": me.life.meals_in(1)},
    }.items():
        run.repeat(me, f"{route}, a day", expected, params=day)
    run.repeat(me, "GET {p}/readings/latest", {"value": bool})
    page = me.ask("GET {p}/changes", params={"limit": 10_000})
    while page["changes"]:
        page = me.ask("GET {p}/changes", params={"limit": 10_000, "cursor": page["next"]})
    run.repeat(me, "GET {p}/changes, nothing new", {"changes": 0}, params={"cursor": page["next"]})
