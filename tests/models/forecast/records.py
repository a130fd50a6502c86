"""Made-up records for the forecaster's tests."""

from zoneinfo import ZoneInfo

import numpy as np

from glycast.domain.entries import Dose, DoseKind, Meal
from glycast.domain.record import Record
from glycast.domain.time import DAY, HOUR, MINUTE, format_time, parse_time

START = parse_time("2026-03-20T00:00:00Z")


def record_of(mg_dl, minutes=None, doses=(), meals=(), zone="UTC"):
    """Readings at so many minutes after START, five apart unless given."""
    minutes = np.arange(len(mg_dl)) * 5 if minutes is None else np.array(minutes)
    times = START + np.rint(minutes * MINUTE).astype(np.int64)
    return Record(ZoneInfo(zone), times, np.array(mg_dl, dtype=float), doses, meals)


def creature_of_habit(days, cadence_minutes=5, seed=0):
    """The same waves every day, dipping under 70: easy to learn, and like nobody real."""
    minutes = np.arange(0, days * DAY // MINUTE, cadence_minutes)
    waves = 135 + 55 * np.sin(minutes * 2 * np.pi / 360) + 25 * np.sin(minutes * 2 * np.pi / 1440)
    noise = np.random.default_rng(seed).normal(0, 2, len(minutes))
    return record_of(np.rint(waves + noise), minutes)


def untidy(seed, zone="Europe/London"):
    """Two days of uneven readings with gaps, and treatments of every kind on and off the grid."""
    random = np.random.default_rng(seed)
    intervals = random.choice([1, 2.5, 5, 15, 50, 400], 330, p=[0.1, 0.05, 0.7, 0.13, 0.015, 0.005])
    mg_dl = np.clip(150 + np.cumsum(random.normal(0, 7, len(intervals))), 40, 400).round(1)

    def times(count):
        return np.sort(START + random.choice(2 * DAY // 150, count, replace=False) * 150).tolist()

    doses = []
    for time in times(60):
        kind = list(DoseKind)[random.integers(len(DoseKind))]
        amount = round(random.uniform(0, 3), 2)
        if kind is DoseKind.BASAL_RATE:
            duration = [None, 0, 30, 48 * HOUR / MINUTE][random.integers(4)]
            doses.append(Dose(time, kind, units_per_hour=amount, duration_minutes=duration))
        else:
            doses.append(Dose(time, kind, units=amount * 3))
    meals = [Meal(time, float(random.integers(0, 120))) for time in times(15)]
    return record_of(mg_dl, np.cumsum(intervals), doses, meals, zone)


def write_record(folder, record):
    folder.mkdir(parents=True)
    readings = zip(record.reading_times.tolist(), record.reading_mg_dl, strict=True)
    rows = "".join(f"{format_time(time)[:-1]},{mg_dl}\n" for time, mg_dl in readings)
    (folder / "glucose.csv").write_text("time,mg_dl\n" + rows)


def on_pens(days):
    """Three meals a day with a unit for each 10 g, a rise after each, and 20 U at 22:00."""
    minutes, doses, meals = np.arange(0, days * 1440, 5), [], []
    mg_dl = np.full(len(minutes), 120.0)
    for midnight in range(0, days * 1440, 1440):
        for hour, grams in ((7, 50), (12, 60), (18, 70)):
            meals.append(Meal(START + (midnight + hour * 60) * MINUTE, grams))
            doses.append(Dose(meals[-1].time, DoseKind.BOLUS, grams / 10))
            hours_since = np.maximum(minutes - midnight - hour * 60, 0) / 60
            mg_dl += 2 * grams * hours_since**2 * np.exp(-2 * hours_since) * 3
        doses.append(Dose(START + (midnight + 22 * 60) * MINUTE, DoseKind.LONG_ACTING, 20))
    return record_of(mg_dl.round(), minutes, doses, meals)
