"""A patient's record: readings, meals, doses, activity, sleep and events."""

from glycast.api.native.timeline import changes, coverage, entries, links, overview, readings

ROUTERS = (
    readings.router,
    entries.router,
    links.router,
    changes.router,
    overview.router,
    coverage.router,
)
