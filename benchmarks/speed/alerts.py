"""An alert's way to a browser, and its acknowledgement from the message."""

import time
from contextlib import closing
from urllib.parse import urlsplit

from benchmarks.speed.nightscout import as_batch
from benchmarks.speed.timing import Caller, check, until
from glycast.domain.time import now
from tests.support.push_service import push_service


def push(run):
    me, stranger = run.site.add_user(), Caller(run.site.service.url)
    run.repeat(stranger, "GET /service-worker.js", b"notificationclick")
    count = run.given("browsers", 1, 3, 10)
    with push_service() as service:
        for _ in range(count):
            key = run.call(me, "POST /v1/channels/web-push/key", {"public_key": bool})
            subscription = service.subscribe(key["public_key"])
            run.call(me, "POST /v1/channels/web-push", {"id": bool}, json=subscription)
        until(lambda: len(service.received) == count)
        with run.working("job alert, from the upload to every browser", "alerts"):
            me.ask("POST {p}/readings", json=as_batch([(now(), 45)]))
            until(lambda: len(service.received) == 2 * count)
    check(low := service.received[-1], {"title": "Urgent low"})
    run.repeat(me, "GET {p}/alerts/{id}/recipients", {"recipients": 1}, id=low["tag"])
    started, stream = Caller(me.url).open(me.encode("GET /v1/stream"))
    with closing(stream):
        assert any(low["tag"].encode() in line for line in stream)
        run.record("GET /v1/stream, until the alert", time.perf_counter() - started)
    secret = urlsplit(low["acknowledge_url"]).path.rpartition("/")[2]
    run.repeat(stranger, "GET /acknowledge/{id}", b"Urgent low", id=secret)
    run.repeat(stranger, "POST /acknowledge/{id}", id=secret)
