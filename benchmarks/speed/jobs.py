"""What the workers do, each from the request that causes it to its result."""

import csv
import gzip
import time
from contextlib import closing
from itertools import cycle, islice

import numpy as np
import orjson

from benchmarks.speed.filling import STEP
from benchmarks.speed.nightscout import as_batch
from benchmarks.speed.records import run_job
from benchmarks.speed.timing import Caller, check, until
from glycast.domain.jobs import JobKind
from glycast.domain.time import DAY, HOUR, format_time, now
from tests.support.movements import still, wobble
from tests.support.notification_mock import notification_mock

_PHRASES = (
    "two slices of toast with butter and 4 units",
    "a bowl of cornflakes with milk",
    "a chicken sandwich and an apple",
    "half a pepperoni pizza with a green salad",
    "200 grams of rice with lentil curry",
)


def _sentences(count):
    """The first one states a dose."""
    others = (_PHRASES[1 + n % (len(_PHRASES) - 1)] for n in range(count - 1))
    return ". ".join([_PHRASES[0], *others])


def forecasts(run):
    site = run.site
    me, points = site.patient_for(run), {"points": 24}
    for _ in run.rounds(least=2 + run.is_first_size):
        # Each round has the general model to beat, as on a first night.
        me.ask("PUT {p}/model", json={"kind": "general"})
        with run.working("job train", "training", with_cpu=True):
            receipt = run.call(me, "POST {p}/trainings", {"job": bool})
            run.finish(me, receipt, {"candidate": {"quantile_loss": bool}})
    with run.working("job score", "training"):
        run_job(site.db, JobKind.SCORE, me.user)
    run.repeat(me, "GET /v1/jobs/{id}", {"status": "done"}, id=receipt["job"])
    run.repeat(me, "GET {p}/accuracy", {"days": bool})
    run.repeat(me, "GET {p}/trainings", {"trainings": bool})
    run.repeat(me, "GET {p}/models", {"in_service": bool})
    run.repeat(me, "GET {p}/model", {"sha256": bool})
    run.repeat(me, "GET {p}/model.tflite", b"TFL3")
    run.repeat(me, "PUT {p}/insulin-settings", {"in_use": bool}, json={"unit": "mg/dL"})
    run.repeat(me, "GET {p}/insulin-settings", {"in_use": bool})
    live = [
        (at, me.life.mg_dl[-1])
        for at in (*range(me.life.times[-1] + STEP, now() - 30, STEP), now())
    ]
    recorded = {"from": format_time(live[-1][0])}
    with run.working("job forecast, from the upload", "forecasts"):
        run.call(me, "POST {p}/readings, a live one", {"accepted": len(live)}, json=as_batch(live))
        both = until(lambda: me.ask("GET {p}/forecasts", params=recorded)["forecasts"])
    check(both, {0: points})
    run.repeat(me, "GET {p}/forecast", points | {"based_on": recorded["from"]})
    run.repeat(me, "PUT {p}/model", {"kind": "general"}, json={"kind": "general"})
    if run.meets_peers("usual") and (keras := run.options.keras_python):
        longest = max(site.people, key=lambda person: len(person.record.reading_times))
        person = run.options.records / longest.dataset / longest.subject
        options = ("--keras-python", keras, "--rounds", 3)
        run.beside("a night's training, CPU", "Keras", "night_speed", person, *options)


def alerts(run):
    me = run.site.patient_for(run)
    with notification_mock() as phone:
        with run.working("job notify, from the request", "notifications"):
            channel = run.call(me, "POST /v1/channels", {"id": bool}, json={"url": phone.url})
            until(lambda: phone.received)
        run.call(me, "POST {p}/alerts/test", {"kind": "test"}, json={})
        with run.working("job alert, from the upload to its delivery", "alerts"):
            me.ask("POST {p}/readings", json=as_batch([(now() + 120, 45)]))
            until(lambda: any(message["title"] == "Urgent low" for message in phone.received))
        run.repeat(me, "GET /v1/channels", {"channels": 1})
        run.call(me, "DELETE /v1/channels/{id}", id=channel["id"])
    listed = run.call(me, "GET {p}/alerts", {"alerts": bool})["alerts"]
    low = next(alert["id"] for alert in listed if alert["kind"] == "urgent_low")
    run.call(me, "POST {p}/alerts/{id}/acknowledge", {"acknowledged_at": bool}, id=low, json={})
    rules = run.call(me, "GET {p}/alert-rules", {"rules": {"low": bool}})
    run.repeat(me, "PUT {p}/alert-rules", {"rules": rules["rules"]}, json=rules)
    started, stream = Caller(me.url).open(me.encode("GET {p}/stream"))
    with closing(stream):
        assert any(line.startswith(b"event: reading") for line in stream)
        run.record("GET {p}/stream, until the reading", time.perf_counter() - started)


# A number in a real meal's words can make the dose a question, so those logs only count doses.
_FOUR_UNITS = {0: {"units": 4}}


def _drafted(me, receipt, doses=_FOUR_UNITS):
    def if_drafted():
        log = me.ask("GET {p}/logs/{id}", id=receipt["id"])
        return log["status"] != "pending" and log

    check(log := until(if_drafted), {"status": "draft", "doses": doses})
    return {"id": log["id"]}


def _typed_meals(run):
    """As the unseen people wrote them."""
    homes = (run.options.records / one.dataset / one.subject for one in run.site.people)
    texts = (
        gzip.decompress(p.read_bytes()).decode() for h in homes for p in h.glob("meals.csv.gz")
    )
    rows = (row for text in texts for row in csv.DictReader(text.splitlines()))
    typed = [row["description"] for row in rows if row.get("description")]
    for n, text in enumerate(cycle(typed or _PHRASES)):
        yield {"text": f"{text}. Took 4 units.", "time": format_time(now() - 4 * HOUR * n)}


def meals(run):
    me, typed, settled = (
        run.site.add_user(),
        _typed_meals(run),
        {"meal": {"carbs_g": 40}, "doses": []},
    )
    if run.is_first_size:
        with run.working("job draft, a worker's first", "meals"):
            _drafted(me, me.ask("POST {p}/logs", json=next(typed)))
    for _ in range(run.given("confirmed meals", 10, 50, 500) // 10):
        for receipt in [me.ask("POST {p}/logs", json=said) for said in islice(typed, 10)]:
            me.ask("POST {p}/logs/{id}/confirm", json=settled, **_drafted(me, receipt, doses=1))
    for _ in run.rounds(least=3, repeats=10):
        with run.working("job draft", "meals"):
            log = _drafted(me, run.call(me, "POST {p}/logs", {"job": bool}, json=next(typed)), 1)
        run.call(me, "GET {p}/logs/{id}", {"status": "draft"}, **log)
        run.call(me, "POST {p}/logs/{id}/confirm", {"status": "confirmed"}, json=settled, **log)
    run.repeat(me, "GET {p}/logs", {"logs": bool})
    said = {"text": _sentences(run.given("sentences", 1, 5, 50))}
    with run.working("job draft, by length", "meals"):
        log = _drafted(me, me.ask("POST {p}/logs", json=said))
    run.call(me, "DELETE {p}/logs/{id}", **log)
    if run.is_first_size:
        run.given("", None, None, None)
        me.ask("GET /v1/foods", params={"q": "toast"})
        run.repeat(me, "GET /v1/foods", {"foods": bool}, params={"q": "wholemeal bread"})
        for _ in run.rounds():
            food = run.call(me, "POST {p}/foods", {"id": bool}, json={"name": "pie", "carbs_g": 30})
            run.call(me, "GET {p}/foods", {"foods": 1})
            changed = {"name": "pie", "carbs_g": 35}
            run.call(me, "PUT {p}/foods/{id}", {"carbs_g": 35}, json=changed, id=food["id"])
            run.call(me, "DELETE {p}/foods/{id}", id=food["id"])


def speech(run):
    from tests.nlp.speech.voices import speak

    me, count = run.site.add_user(), run.given("sentences", 1, 2, 12)
    clip = {"audio": ("clip.m4a", speak(_sentences(count), "m4a"))}
    for n in run.rounds(least=1 + run.is_first_size):
        with run.working("job transcribe, until its draft", "speech"):
            said = {"files": clip, "data": {"time": format_time(now() - 4 * HOUR * n)}}
            _drafted(me, run.call(me, "POST {p}/logs, spoken", {"job": bool}, **said))
    if run.meets_peers("usual") and run.options.stock_whisper:
        run.beside("a spoken clip, CPU", "stock Whisper", "speech", "--first", 2)


def motion(run):
    me, start = run.site.add_user(), now() - 2 * DAY
    me.headers["Content-Type"] = "application/json"

    def send(samples, at, **label):
        body = {"start": format_time(at), "hz": 20, "samples": np.float64(samples).round(3)}
        content = orjson.dumps(body | label, option=orjson.OPT_SERIALIZE_NUMPY)
        return me.encode("POST {p}/motion", content=content)

    minutes = run.given("minutes at 20 Hz", 10, 144, 1440)
    hours = range(start, start + 60 * minutes, HOUR)
    uploads = [send(still(min(HOUR, hours.stop - at)), at) for at in hours]
    run.finish(me, me.send(send(still(10), start - HOUR))[1])
    with run.working("job recognise", "imports", with_cpu=True):
        sent = [me.send(upload) for upload in uploads]
        results = [run.finish(me, receipt) for _, receipt in sent]
    check(sum(result["seconds"]["standing"] for result in results), 60 * minutes)
    run.record("POST {p}/motion", sum(seconds for seconds, _ in sent))
    day = {"from": format_time(start), "to": format_time(start + DAY)}
    run.call(me, "DELETE {p}/activities", params=day)

    minutes = run.given("labelled minutes", 1, 2, 20)
    run.finish(me, me.send(send(wobble(60 * minutes), start, label="itching"))[1])
    with run.working("job teach", "training"):
        receipt = run.call(me, "POST {p}/motion/trainings", {"job": bool})
        run.finish(me, receipt, {"promoted": True})
    run.repeat(me, "GET {p}/motion/model", {"kind": "personal"})
    run.repeat(me, "GET {p}/motion/model.tflite", b"TFL3")
    run.call(me, "DELETE {p}/motion/model")
    [recording] = run.call(me, "GET {p}/motion/recordings", {"recordings": 1})["recordings"]
    run.call(me, "DELETE {p}/motion/recordings/{id}", id=recording["id"])
