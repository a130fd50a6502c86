"""Made-up activity and motion whose right answers are known."""

from zoneinfo import ZoneInfo

import numpy as np

from glycast.analysis.activity.windows import Glucose, cut_windows
from glycast.analysis.periods import Period
from glycast.domain.activity import ActivitySource, Epochs, Spans
from glycast.domain.time import DAY, MINUTE, parse_time

START = parse_time("2025-05-05T00:00:00Z")
UTC = ZoneInfo("UTC")
NO_SLEEP = Spans.of([])


def epochs_of(times, seconds, amounts, source=ActivitySource.COUNTS, discarded=None):
    times = np.asarray(times, np.int64)
    none = np.zeros(len(times), bool)
    spans, amounts = Spans(times, np.full(len(times), seconds)), np.asarray(amounts, float)
    return Epochs(source, spans, amounts, none, none if discarded is None else discarded)


def active_days(days, fall_mg_dl, seed=0, epoch_seconds=60):
    """Bouts fill a quarter of the 20-minute windows. Each lowers glucose over the next one."""
    rng = np.random.default_rng(seed)
    in_bout = rng.random(days * 72) < 0.25
    times = START + np.arange(1, days * DAY // epoch_seconds + 1) * epoch_seconds
    counts = rng.poisson(np.repeat(np.where(in_bout, 300, 10), 20 * MINUTE // epoch_seconds))
    # The effect arrives at once as the next window begins, and wears off over a day.
    pushes = np.zeros(days * 288)
    pushes[4::4] = -fall_mg_dl * (in_bout[:-1] - 0.25)
    mg_dl = np.zeros(len(pushes))
    for n, push in enumerate(pushes + rng.normal(0, 1.5, len(pushes))):
        mg_dl[n] = 0.997 * mg_dl[n - 1] + push
    reading_times = START + np.arange(1, len(mg_dl) + 1) * 5 * MINUTE
    glucose = Glucose(reading_times, np.clip(220 + mg_dl, 40, 400).round(1))
    return epochs_of(times, epoch_seconds, counts), glucose


def windows_of(epochs, glucose, days=1, sleep=NO_SLEEP, zone=UTC):
    return cut_windows(Period(START, START + days * DAY, zone), epochs, glucose, sleep)


def still(seconds, up=(1.5, 9.6, 0.8), sway=0.05, hz=20, seed=0):
    """Someone who stays put, with gravity along `up` in the phone's axes."""
    from scipy.ndimage import gaussian_filter1d

    noise = np.random.default_rng(seed).normal(size=(round(seconds * hz), 6))
    slow = gaussian_filter1d(noise, hz / 5, axis=0)
    return ([*up, 0, 0, 0] + sway * slow / slow.std() + 0.005 * noise).astype(np.float32)


def wobble(seconds, hz=20, seed=0):
    """A quick shiver while standing, like nothing in the public data."""
    phase = 2 * np.pi * 3.5 * np.arange(round(seconds * hz)) / hz
    shiver = np.outer(np.sin(phase), [1.5, 0, 0.5, 0, 1.2, 0])
    return (still(seconds, hz=hz, seed=seed) + shiver).astype(np.float32)


def fall(turns=True, impact_g=3.0):
    """Five seconds upright, half a second of falling, a blow, and five seconds of stillness."""
    blow = np.array([[0, 0, 9.8 * impact_g, 0, 0, 0]], np.float32)
    after = still(5, (0.5, 1.0, 9.7)) if turns else still(5)
    return np.vstack([still(5), still(0.5, (0, 3, 2)), blow, after[:-11]])
