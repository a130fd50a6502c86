"""The FastAPI application."""

from importlib.metadata import version

from fastapi import APIRouter, FastAPI
from fastapi.responses import RedirectResponse

from glycast.api import problems
from glycast.api.access_log import AccessLog
from glycast.api.changes import Changes
from glycast.api.native import (
    accuracy,
    alert_rules,
    alerts,
    channels,
    entries,
    forecasts,
    jobs,
    logs,
    models,
    patients,
    readings,
    session,
    shares,
    stream,
    teams,
    tokens,
    users,
)
from glycast.api.private_headers import PrivateHeaders
from glycast.api.request_limits import RequestLimits
from glycast.api.web import password_link
from glycast.settings import Settings
from glycast.storage.database import Database

_DESCRIPTION = (
    "Readings and meal logs in; forecasts and a personal TFLite model out. "
    "Glycast informs. It is not a medical device and never recommends a dose."
)

_service = APIRouter(tags=["service"])


@_service.get("/healthz")
async def health() -> dict[str, str]:
    return {"status": "ok"}


@_service.get("/", include_in_schema=False)
async def front_page() -> RedirectResponse:
    return RedirectResponse("/docs")


ROUTERS = (
    readings.router,
    forecasts.router,
    entries.router,
    accuracy.router,
    models.router,
    logs.router,
    jobs.router,
    patients.router,
    alerts.router,
    alert_rules.router,
    stream.router,
    channels.router,
    shares.router,
    shares.guardian_router,
    teams.router,
    session.open_router,
    session.router,
    tokens.open_router,
    tokens.router,
    users.router,
    password_link.router,
    _service,
)


def create_app(settings: Settings, db: Database) -> FastAPI:
    app = FastAPI(
        title="Glycast",
        description=_DESCRIPTION,
        version=version("glycast"),
        redoc_url=None,
        responses=problems.DOCUMENTED,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.settings, app.state.db = settings, db
    app.state.changes = Changes(db)
    problems.install(app)
    for middleware in (RequestLimits, PrivateHeaders, AccessLog):
        app.add_middleware(middleware)
    for router in ROUTERS:
        app.include_router(router)
    return app
