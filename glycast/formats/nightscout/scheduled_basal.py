"""The rates that a pump delivered between its temporary ones, which no app uploads."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any, Generic, NamedTuple, TypeVar

from glycast.domain.entries import Dose, DoseKind
from glycast.domain.time import END_OF_TIME, HOUR, MINUTE, Instant
from glycast.formats.nightscout.pumps import PumpReport, PumpState, Schedule

# As long as a loop's own temporary basal holds.
REPORT_HOLDS_SECONDS = 30 * MINUTE
# AAPS names its pump in every twelfth status.
SIMULATION_HOLDS_SECONDS = 90 * MINUTE
# Someone who injects slow insulin each day, early or late, is on pens.
INJECTION_HOLDS_SECONDS = 30 * HOUR
SLOW_KINDS = (DoseKind.LONG_ACTING, DoseKind.INTERMEDIATE, DoseKind.PREMIXED)
# Schedules change on the half hour, and zones differ by quarters.
_STEP_SECONDS = 15 * MINUTE

T = TypeVar("T")


class _Span(NamedTuple, Generic[T]):
    """It holds until its end, or until the next of its series begins."""

    start: Instant
    end: Instant
    value: T


def scheduled_rates(
    start: Instant,
    end: Instant,
    reports: Sequence[PumpReport],
    schedules: Sequence[tuple[Instant, Schedule | None]],
    doses: Sequence[Dose],
) -> Iterator[Dose]:
    """Each series is oldest first. No rate runs past a whole hour, so any hour can be redone."""
    heard = list(_heard(reports))
    planned = [_Span(time, END_OF_TIME, schedule) for time, schedule in schedules]
    told = [_Span(d.time, d.holds_until, True) for d in doses if d.kind is DoseKind.BASAL_RATE]
    simulated = [
        _Span(report.time, report.time + SIMULATION_HOLDS_SECONDS, True)
        for report in reports
        if report.state is PumpState.SIMULATED
    ]
    injected = [
        _Span(d.time, d.time + INJECTION_HOLDS_SECONDS, True) for d in doses if d.kind in SLOW_KINDS
    ]

    def rate_at(time: Instant) -> float | None:
        report = _at(heard, time)
        if not report or report.state is PumpState.SUSPENDED:
            return None
        if _at(told, time) or _at(simulated, time) or _at(injected, time):
            return None
        if report.units_per_hour is not None:
            return report.units_per_hour
        return schedule.rate_at(time) if (schedule := _at(planned, time)) else None

    def run_of(step: tuple[Instant, Instant]) -> tuple[float | None, int, int]:
        # Even a cancellation, which lasts no time, ends the rate before it.
        return rate_at(step[0]), step[0] // HOUR, _begun(told, step[0])

    spans: list[_Span[Any]] = [*heard, *planned, *told, *simulated, *injected]
    edges = {edge for span in spans for edge in (span.start, span.end) if start < edge < end}
    steps = pairwise(sorted(edges.union(range(start, end + 1, _STEP_SECONDS))))
    for (rate, *_), run in groupby(steps, run_of):
        if rate is not None:
            alike = list(run)
            first, last = alike[0][0], alike[-1][1]
            yield Dose(first, DoseKind.BASAL_RATE, None, rate, (last - first) / MINUTE)


def _heard(reports: Sequence[PumpReport]) -> Iterator[_Span[PumpReport]]:
    suspended_until = -END_OF_TIME
    for report in reports:
        end = report.time + REPORT_HOLDS_SECONDS
        if report.state:
            suspended_until = end if report.state is PumpState.SUSPENDED else -END_OF_TIME
        # Loop tells of the suspension itself in a treatment.
        if report.state or report.time >= suspended_until:
            yield _Span(report.time, end, report)


def _begun(series: Sequence[_Span[T]], time: Instant) -> int:
    return bisect_right(series, time, key=itemgetter(0))


def _at(series: Sequence[_Span[T]], time: Instant) -> T | None:
    after = _begun(series, time)
    return series[after - 1].value if after and time < series[after - 1].end else None
