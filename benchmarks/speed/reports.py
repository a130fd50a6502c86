"""Reports, the timeline, FHIR and the analyses of activity."""

import numpy as np

from benchmarks.speed import filling
from benchmarks.speed.filling import PER_DAY, STEP
from glycast.domain.time import DAY, format_time, now
from glycast.domain.users import Role
from glycast.storage.timeline import entries

_EPOCH_SECONDS = 15


def _lines(least):
    return lambda text: text.count(b"\n") > least


def reports(run):
    me = run.site.patient_for(run)
    days, life = run.given("days", 1, 14, 140), me.life
    count, meals = days * PER_DAY, life.meals_in(days)
    for route, expected in {
        "GET {p}/timeline": {"meals": meals, "readings": lambda r: len(r) >= min(count, 4000)},
        "GET {p}/timeline.csv": _lines(7 * count),
        "GET {p}/meal-responses": {"meals": lambda found: meals / 2 <= len(found) <= meals},
        "GET {p}/report/days": {"days": days + 1},
        "GET {p}/report.csv": _lines(days),
        "GET {p}/report/totals": {"days": days + 1, "total": {"basal_units": bool}},
        "GET {p}/activity-profile": {"minutes_a_day": {"walking": bool}},
    }.items():
        run.repeat(me, route, expected, params=life.span(days))
    days = run.given("days", 9, 90, 900)
    count, mean = days * PER_DAY, life.mg_dl[-days * PER_DAY :].mean()
    figures = {"readings": count, "mean": lambda found: abs(found - mean) < 0.1}
    for route, expected in {
        "GET {p}/report": figures,
        "GET {p}/report/comparison": {"current": figures},
        "GET {p}/report/episodes": {"episodes": bool},
        "GET {p}/report/agp": {"points": {0: {"p50": bool}}},
        "GET {p}/report.pdf": b"%PDF",
        "GET {p}/readings.csv": _lines(count),
        "GET {p}/coverage": {"received": count},
    }.items():
        run.repeat(me, route, expected, params=life.span(days))
    days = run.given("days", 9, 90, 365)
    run.repeat(me, "GET {p}/report/patterns", {"unit": "mg/dL"}, params=life.span(days))


def targets(run):
    """What a clinician and a patient each do once in a while."""
    if not run.is_first_size:
        return
    me, clinician = run.site.add_user(), run.site.add_user(Role.CLINICIAN)
    me.ask("POST {p}/shares", json={"email": clinician.user.email})
    older, theirs = {"group": "older"}, {"patient": me.user.id}
    run.repeat(me, "GET {p}/targets", {"group": "standard"})
    run.repeat(me, "PUT {p}/targets", older, json=older)
    for _ in run.rounds():
        for answer, expected in (
            ("POST {p}/target-proposals/{id}/accept", older),
            ("DELETE {p}/target-proposals/{id}", b""),
        ):
            made = run.call(clinician, "POST {p}/target-proposals", older, json=older, **theirs)
            run.call(me, answer, expected, id=made["id"])
        run.call(clinician, "PUT {p}/tags", params={"tag": "new"}, **theirs)
        run.call(clinician, "DELETE {p}/tags", params={"tag": "new"}, **theirs)
    run.repeat(me, "PUT {p}/weekly-summary", {"enabled": True}, json={"enabled": True})
    run.repeat(me, "GET {p}/weekly-summary", {"enabled": True})


def fhir(run):
    me = run.site.patient_for(run)
    run.repeat(me, "GET /fhir/metadata", {"resourceType": "CapabilityStatement"})
    run.repeat(me, "GET /fhir/Patient", {"entry": 1})
    run.repeat(me, "GET /fhir/Patient/{id}", {"id": me.user.id}, id=me.user.id)
    newest = {"code": "99504-3", "_sort": "-date"}
    run.repeat(me, "GET /fhir/Observation, the newest 100", {"entry": 100}, params=newest)
    [first, *_] = me.ask("GET /fhir/Observation", params=newest)["entry"]
    reading = first["resource"]
    run.repeat(me, "GET /fhir/Observation/{id}", reading, id=reading["id"])
    since = {"date": f"ge{me.life.span(run.given('days', 1, 3, 30))['from']}"}
    bundle = {"entry": lambda found: len(found) > PER_DAY}
    asked = {"id": me.user.id, "params": since | {"readings": "99504-3"}}
    run.repeat(me, "GET /fhir/Patient/{id}/$cgm-bundle", bundle, **asked)
    since = {"date": f"ge{me.life.span(run.given('days', 9, 90, 900))['from']}"}
    [first] = run.call(me, "GET /fhir/DiagnosticReport", {"entry": 1}, params=since)["entry"]
    report = first["resource"]["id"]
    run.repeat(me, "GET /fhir/DiagnosticReport/{id}", {"presentedForm": 1}, id=report)

    count = run.given("readings", 10, 1000, 10_000)
    fields = {name: reading[name] for name in ("resourceType", "status", "code", "valueQuantity")}
    fields["subject"], post = {"reference": "Patient/me"}, {"method": "POST", "url": "Observation"}
    times = (format_time(now() - DAY - n * STEP) for n in range(count))
    listed = [{"resource": fields | {"effectiveDateTime": at}, "request": post} for at in times]
    sent = {"resourceType": "Bundle", "type": "transaction", "entry": listed}
    created = {"entry": {count - 1: {"response": {"status": "201 Created"}}}}
    for _ in run.rounds():
        run.call(run.site.add_user(), "POST /fhir/$submit-cgm-bundle", created, json=sent)


def activity(run):
    site, days = run.site, run.given("days of 15-second epochs", 4, 9, 90)
    me, clinician = site.add_user(), site.add_user(Role.CLINICIAN)
    life = filling.life_of(site.people[0].record, days)
    times = np.arange(life.times[0], life.times[-1], _EPOCH_SECONDS)
    counts = np.random.default_rng(0).gamma(0.5, 100, len(times)).round()
    with site.db.write() as to:
        filling.add_readings(to, me.user, life.times, life.mg_dl)
        epoch = {"seconds": _EPOCH_SECONDS}
        filling.add_entries(to, entries.activity, me.user, times, epoch, counts=counts)
    filling.settle(site.db)
    me.ask("POST {p}/shares", json={"email": clinician.user.email})
    found, span = {"source": "counts", "windows": 3}, life.span(days)
    run.repeat(me, "GET {p}/activity-effect", found, params=span)
    run.repeat(clinician, "GET /v1/activity-effect", {"patients": 1}, params=span)
    answers = {"age": 62, "sex": "male", "bmi": 36, "hypertension": True, "family_history": True}
    run.repeat(me, "POST {p}/risk", {"probability": lambda p: 0.1 < p < 0.5}, json=answers)
