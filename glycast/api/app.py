"""The FastAPI application."""

from importlib.metadata import version

from fastapi import FastAPI

from glycast.api import monitoring
from glycast.api.changes import Changes
from glycast.api.fhir import routes as fhir
from glycast.api.http import problems, rate_limits
from glycast.api.http.access_log import AccessLog
from glycast.api.http.cross_origin import CrossOriginForTokens
from glycast.api.http.group_commit import GroupCommit
from glycast.api.http.private_headers import PrivateHeaders
from glycast.api.http.request_limits import RequestLimits
from glycast.api.native import (
    accounts,
    activity,
    alerts,
    clinic,
    forecasts,
    imports,
    jobs,
    loop,
    meal_logs,
    privacy,
    reports,
    risk,
    timeline,
    uploaders,
    vendor_links,
)
from glycast.api.nightscout import app as nightscout
from glycast.api.web import pages
from glycast.settings import Settings
from glycast.storage.engine.database import Database

_DESCRIPTION = (
    "Readings and meal logs in; forecasts and a personal TFLite model out. "
    "Glycast informs. It is not a medical device and never recommends a dose."
)

# Routes are tried in order, so the busiest features come first.
ROUTERS = (
    *timeline.ROUTERS,
    *forecasts.ROUTERS,
    *meal_logs.ROUTERS,
    *jobs.ROUTERS,
    *clinic.ROUTERS,
    *reports.ROUTERS,
    *activity.ROUTERS,
    *alerts.ROUTERS,
    *accounts.ROUTERS,
    imports.router,
    loop.router,
    privacy.router,
    risk.router,
    uploaders.router,
    vendor_links.router,
    *fhir.ROUTERS,
    monitoring.open_router,
    monitoring.router,
)


def create_app(settings: Settings, db: Database) -> FastAPI:
    app = FastAPI(
        title="Glycast",
        description=_DESCRIPTION,
        version=version("glycast"),
        # Where a host sets up OpenTelemetry, FastAPI would send it queries and errors' messages.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        docs_url=None,
        redoc_url=None,
        responses=problems.DOCUMENTED,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.settings, app.state.db = settings, db
    app.state.changes, app.state.group_commit = Changes(db), GroupCommit(db)
    app.state.account_rate = rate_limits.RateLimit(rate_limits.REQUESTS_PER_ACCOUNT_MINUTE)
    app.state.login_rate = rate_limits.RateLimit(rate_limits.LOGINS_PER_ADDRESS_MINUTE)
    problems.install(app)
    # The last is the first to see a request.
    app.add_middleware(nightscout.NightscoutRoutes)
    app.add_middleware(RequestLimits)
    app.add_middleware(CrossOriginForTokens, nightscout.PATHS)
    app.add_middleware(PrivateHeaders)
    app.add_middleware(AccessLog)
    for router in ROUTERS:
        app.include_router(router)
    pages.install(app)
    return app
