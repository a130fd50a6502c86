"""Sending readings as a phone would."""

from glycast.analysis.simulation import Habit, simulate
from glycast.domain.time import DAY, format_time, now
from tests.support.in_process import ME


def upload(client, readings):
    """`readings` are (time, mg/dL) pairs."""
    for start in range(0, len(readings), 10_000):
        items = [{"time": format_time(t), "value": v} for t, v in readings[start : start + 10_000]]
        answer = client.post(f"{ME}/readings", json={"unit": "mg/dL", "readings": items})
        assert answer.json()["rejected"] == []


def ending_now(values, minutes_apart=5):
    end = now()
    return [(end - 60 * minutes_apart * (len(values) - 1 - i), v) for i, v in enumerate(values)]


def simulated_days(days, end):
    """Regular enough for a personal model to beat the general one."""
    return simulate(Habit(110, 0.05, seed=1), end - days * DAY, end).readings
