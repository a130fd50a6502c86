"""Background jobs, their schedule, and how they are going."""

from glycast.api.native.jobs import jobs, status

ROUTERS = (jobs.router, status.router)
