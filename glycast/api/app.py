"""The FastAPI application."""

from importlib.metadata import version

from fastapi import FastAPI

from glycast.api import monitoring
from glycast.api.changes import Changes
from glycast.api.fhir import routes as fhir
from glycast.api.http import problems, rate_limits
from glycast.api.http.access_log import AccessLog
from glycast.api.http.group_commit import GroupCommit
from glycast.api.http.private_headers import PrivateHeaders
from glycast.api.http.request_limits import RequestLimits
from glycast.api.native import imports, privacy, risk, uploaders
from glycast.api.native.accounts import patients, security, session, shares, teams, tokens, users
from glycast.api.native.activity import activities, activity_effect, motion
from glycast.api.native.alerts import alert_rules, alerts, channels, stream
from glycast.api.native.clinic import notes, triage
from glycast.api.native.forecasts import accuracy, forecasts, models
from glycast.api.native.jobs import jobs, status
from glycast.api.native.meal_logs import foods, logs
from glycast.api.native.reports import meal_responses, report_charts, report_files, reports
from glycast.api.native.timeline import coverage, entries, overview, readings
from glycast.api.nightscout.app import NightscoutRoutes
from glycast.api.web import pages
from glycast.settings import Settings
from glycast.storage.engine.database import Database

_DESCRIPTION = (
    "Readings and meal logs in; forecasts and a personal TFLite model out. "
    "Glycast informs. It is not a medical device and never recommends a dose."
)

ROUTERS = (
    readings.router,
    forecasts.router,
    entries.router,
    accuracy.router,
    models.router,
    logs.router,
    jobs.router,
    foods.router,
    foods.table_router,
    triage.router,
    overview.router,
    reports.router,
    report_charts.router,
    report_files.router,
    report_files.list_router,
    meal_responses.router,
    notes.router,
    activity_effect.router,
    activities.router,
    motion.router,
    risk.router,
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
    status.router,
    uploaders.router,
    coverage.router,
    *fhir.ROUTERS,
    imports.router,
    privacy.router,
    security.open_router,
    security.router,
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
    for middleware in (NightscoutRoutes, RequestLimits, PrivateHeaders, AccessLog):
        app.add_middleware(middleware)
    for router in ROUTERS:
        app.include_router(router)
    pages.install(app)
    return app
