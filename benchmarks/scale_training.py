"""The night's training rate with one worker, and then with two, on PostgreSQL and Redis.

python -m benchmarks.scale_training FOLDER_OF_RECORDS
"""

import argparse
import time
from collections import Counter
from pathlib import Path

from benchmarks.scale_site import filled_site, training_reasons, trainings_done, usage
from glycast.domain.forecast import Forecast, ModelKind
from glycast.domain.jobs import JobKind
from glycast.domain.time import MINUTE, now
from glycast.services import schedule
from glycast.services.accuracy import FORECASTS_KEPT_SECONDS, score_and_expire
from glycast.settings import Settings
from glycast.storage import forecasts, jobs
from glycast.storage.forecasts import RecordedForecast
from tests.servers import wait_for

# Enough for a new worker to have imported torch.
WARMING_TRAININGS = 8


def seconds_each(db, count):
    """From one training's end to another's."""
    first = trainings_done(db) + WARMING_TRAININGS
    wait_for(lambda: trainings_done(db) >= first, seconds=600)
    started = time.monotonic()
    wait_for(lambda: trainings_done(db) >= first + count, seconds=3600)
    return (time.monotonic() - started) / count


def seconds_to_score(db, settings, patient):
    """The night's other job for each patient: all the forecasts that are kept, against readings."""
    made = [
        RecordedForecast(at, kind, 1, Forecast(at, *[[123.4] * 24] * 3, 0.01, False))
        for at in range(now() - FORECASTS_KEPT_SECONDS, now(), 5 * MINUTE)
        for kind in ModelKind
    ]
    with db.write() as connection:
        forecasts.insert(connection, patient.key, made)
        job = jobs.claim(connection, jobs.enqueue(connection, JobKind.SCORE, patient.key))
    started = time.monotonic()
    score_and_expire(db, settings, job)
    return time.monotonic() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path)
    parser.add_argument("--days", type=int, default=90)
    parser.add_argument("--trainings", type=int, default=16, help="to time, for each worker")
    asked = parser.parse_args()
    patient_count = 3 * (asked.trainings + WARMING_TRAININGS)
    filling = filled_site(asked.records, patient_count, asked.days, embedded=False)
    with filling as (site, db, patients):
        schedule.queue_due_work(db)
        print(f"scoring: {seconds_to_score(db, Settings(**site.settings), patients[0]):.2f} s")
        each = []
        for workers in (1, 2):
            site.spawn("worker", "training")
            each.append(seconds_each(db, workers * asked.trainings))
            print(f"{workers} working: {each[-1]:.2f} s a patient, {3600 / each[-1]:.0f} an hour")
        print(f"two are {each[0] / each[1]:.2f} times as fast")
        print(f"{usage()['worker training'][1] / 2:.0f} MB each")
        print(dict(Counter(training_reasons(db))))


if __name__ == "__main__":
    main()
