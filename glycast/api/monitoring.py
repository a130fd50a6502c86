"""Liveness, readiness and Prometheus metrics. None of them names a patient."""

from collections.abc import Iterator
from dataclasses import asdict

from fastapi import APIRouter, HTTPException, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric, SummaryMetricFamily
from prometheus_client.registry import Collector

from glycast.api.http import access_log
from glycast.api.http.dependencies import Admin, Db, authenticated_router
from glycast.domain.time import now
from glycast.services.jobs import monitoring, status
from glycast.storage.engine.database import Database

open_router = APIRouter(tags=["service"])
router = authenticated_router("", "service")


@open_router.get("/healthz")
async def health() -> dict[str, str]:
    """The process can take requests."""
    return {"status": "ok"}


@open_router.get("/readyz")
def readiness(db: Db) -> dict[str, str]:
    """503 while uploads cannot be stored: the database is away, full or read-only."""
    if not monitoring.can_store(db):
        raise HTTPException(503, "Storage is unavailable.", {"Retry-After": "5"})
    return {"status": "ok"}


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(_: Admin, db: Db) -> Response:
    return Response(generate_latest(_Figures(db)), media_type=CONTENT_TYPE_LATEST)


class _Figures(Collector):
    """Requests are this process's own; the rest is the whole service's, from the database."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def collect(self) -> Iterator[Metric]:
        labels = ["method", "route", "status"]
        answered = SummaryMetricFamily("glycast_request_seconds", "Time to answer", labels=labels)
        for key, count in list(access_log.requests.items()):
            answered.add_metric(list(map(str, key)), count, access_log.seconds.get(key, 0))
        yield answered

        work, uploads = status.current(self._db), monitoring.uploads_of_last_hour(self._db)
        for state in ("waiting", "running", "failed"):
            by_queue = {str(queue.queue): getattr(queue, state) for queue in work.queues}
            yield _gauge(f"jobs_{state}", f"Jobs {state}; failures are a day's", "queue", by_queue)
        ages = {str(one.queue): now() - (one.waiting_since or now()) for one in work.queues}
        yield _gauge("queue_age_seconds", "Of the longest-waiting job", "queue", ages)
        yield _gauge("nightly_trainings", "Since 00:00 UTC", "state", asdict(work.training))
        yield _gauge(
            "last_hour",
            "Readings timed in it, their patients and forecasts",
            "of",
            uploads._asdict(),
        )


def _gauge(name: str, meaning: str, label: str, values: dict[str, int]) -> Metric:
    gauge = GaugeMetricFamily(f"glycast_{name}", meaning, labels=[label])
    for labelled, value in values.items():
        gauge.add_metric([labelled], value)
    return gauge
