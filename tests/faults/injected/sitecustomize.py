"""Python runs this at the start of each process of a site under test."""

import os
import signal
import sys
import threading
import time
from pathlib import Path


def sleep(seconds):
    threading.Event().wait(seconds)


# libfaketime 0.9.10 fails the call behind time.sleep when it leaves the monotonic clock alone.
time.sleep = sleep

if "worker" in sys.orig_argv:
    from glycast.domain.jobs import JobKind
    from glycast.services.jobs.job_runner import HANDLERS

    forecast = HANDLERS[JobKind.FORECAST]

    def forecast_or_die(db, settings, batch):
        """As a crash in native code would, on one patient's data."""
        for job in batch:
            if (deaths := Path(os.environ["DEADLY_PATIENTS"], str(job.patient_key))).exists():
                with deaths.open("a") as tally:
                    tally.write("x")
                os.kill(os.getpid(), signal.SIGKILL)
        forecast.run(db, settings, batch)

    HANDLERS[JobKind.FORECAST] = forecast._replace(run=forecast_or_die)
