"""Reports on a period of a patient's record."""

from glycast.api.native.reports import (
    meal_responses,
    patterns,
    report_charts,
    report_files,
    reports,
    targets,
    totals,
)

ROUTERS = (
    reports.router,
    report_charts.router,
    report_files.router,
    report_files.list_router,
    meal_responses.router,
    patterns.router,
    targets.router,
    totals.router,
)
