"""Glucose with a known shape, for the tests of reports."""

from zoneinfo import ZoneInfo

import numpy as np

from glycast.analysis.trace import weighted
from glycast.domain.time import DAY, format_time, parse_time
from tests.support.in_process import ME

UTC = ZoneInfo("UTC")
MARCH = parse_time("2026-03-01T00:00:00Z")


def spaced(values, start=MARCH, minutes=5):
    """(time, value) pairs; None leaves a reading out."""
    return [(start + i * minutes * 60, v) for i, v in enumerate(values) if v is not None]


def trace_of(readings):
    times = np.array([time for time, _ in readings], np.int64)
    return weighted(times, np.array([value for _, value in readings], np.float64))


def day_with(usual=120, **hours_at):
    """96 quarter-hours. `at_50=1` begins the day with an hour at 50 mg/dL."""
    unusual = [int(name[3:]) for name, hours in hours_at.items() for _ in range(round(hours * 4))]
    return unusual + [usual] * (96 - len(unusual))


def span(days, start=MARCH):
    return {"from": format_time(start), "to": format_time(start + days * DAY)}


def share(patient, reader, **terms):
    answer = patient.post(f"{ME}/shares", json={"email": reader.user.email, **terms})
    assert answer.status_code == 201
    return f"/v1/patients/{patient.user.id}"
