"""A patient's record: readings, meals, doses, activity, sleep and events."""

from glycast.api.native.timeline import coverage, entries, overview, readings

ROUTERS = (readings.router, entries.router, overview.router, coverage.router)
