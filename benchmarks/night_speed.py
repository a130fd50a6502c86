"""CPU time of one patient's night, beside fitting and converting the same network with Keras.

    python benchmarks/night_speed.py PERSON_FOLDER [--keras-python PATH] [--rounds N]

Ours is the whole job on a scratch SQLite database: load, train, export, verify, gate and store.
Keras is handed the finished examples, and only fits and converts. Imports count for neither.
PATH is the Python of an environment with `tensorflow-cpu`.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch

from glycast.domain.entries import Dose, Meal, Reading
from glycast.domain.ingest import Sent, Source
from glycast.domain.time import DAY
from glycast.domain.users import Role
from glycast.formats.record_folder import read_record
from glycast.models.forecast import fine_tuning
from glycast.models.forecast.examples import to_examples
from glycast.models.forecast.export import from_tflite
from glycast.models.forecast.fitting import SQUARED_ERROR_LIMIT
from glycast.models.forecast.forecaster import general_model
from glycast.models.forecast.gate import Trial, held_out_start
from glycast.models.forecast.personal import TRAINING_DAYS
from glycast.models.forecast.windows import between
from glycast.models.training import rise_and_fall
from glycast.services.accounts import users
from glycast.services.forecasts import training
from glycast.services.jobs import job_runner
from glycast.services.startup import open_database
from glycast.services.timeline.ingest.entries import add_entries
from glycast.services.timeline.ingest.readings import add_readings
from glycast.settings import Settings


def our_night(db, settings, record, number):
    patient = users.add(db, f"patient{number}@example.org", Role.PATIENT).user
    readings = list(map(Reading, record.reading_times.tolist(), record.reading_mg_dl.tolist()))
    add_readings(db, patient, readings, Source.API)
    for kind, entries in ((Meal, record.meals), (Dose, record.doses)):
        add_entries(db, patient, kind, [Sent(entry) for entry in entries], Source.API)
    job = job_runner.claim(db, training.request(db, patient, None))
    started = time.process_time()
    training.train(db, settings, job)
    seconds = time.process_time() - started
    [done] = training.history(db, patient, limit=1)
    return seconds, done.result["candidate"]["quantile_loss"]


def save_task(record, path):
    """The general weights and their bounds, the examples and the recipe: all that Keras needs."""
    start = held_out_start(record, None)
    past = between(record, 0, start)
    examples, times, usual_days = fine_tuning.personal_examples(past)
    held_out = Trial(record, start).windows
    network, schedule = from_tflite(general_model().tflite), fine_tuning.schedule_for(len(times))
    columns = examples._asdict()
    np.savez(
        path,
        **network.state_dict(),
        **{f"bounds.{name}": torch.stack(bounds) for name, bounds in network.bounds.items()},
        **{f"train.{name}": x for name, x in (columns.pop("features")._asdict() | columns).items()},
        **{
            f"test.{name}": x
            for name, x in to_examples(held_out, usual_days).features._asdict().items()
        },
        **asdict(schedule),
        future=held_out.future,
        chances=fine_tuning.recency(times),
        rates=[rise_and_fall(step / schedule.steps) for step in range(schedule.steps)],
        quantiles=fine_tuning.TRAINED_QUANTILES,
        kept_share=fine_tuning.kept_share(past),
        squared_error_limit=SQUARED_ERROR_LIMIT,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("person", type=Path)
    parser.add_argument("--keras-python")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    record = read_record(arguments.person)
    newest = int(record.reading_times[-1])
    record = between(record, newest - TRAINING_DAYS * DAY, newest + 1)
    print(f"{len(record.reading_times)} readings, {len(record.doses)} doses")
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(data_dir=Path(folder), database_url=None)
        db = open_database(settings)
        contenders = {"Glycast": lambda number: our_night(db, settings, record, number)}
        if arguments.keras_python:
            save_task(record, task := Path(folder) / "task.npz")
            command = [arguments.keras_python, Path(__file__).with_name("night_keras.py"), task]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 1}
            keras = subprocess.Popen(command, **pipes, stderr=subprocess.DEVNULL, text=True)

            def ask(how):
                keras.stdin.write(how + "\n")
                return json.loads(next(line for line in keras.stdout if line.startswith("[")))

            contenders["Keras, a new model for each patient"] = lambda _: ask("new")
            contenders["Keras, one compiled model reused"] = lambda _: ask("reused")
        # Taking turns spreads the machine's other load evenly. The first round only warms up.
        rounds = [[run(n) for run in contenders.values()] for n in range(arguments.rounds + 1)][1:]
        if arguments.keras_python:
            keras.communicate()
        db.close()
    ours = statistics.median(results[0][0] for results in rounds)
    print("| | CPU-seconds | times ours | held-out quantile loss |")
    for name, results in zip(contenders, zip(*rounds, strict=True), strict=True):
        seconds, loss = map(statistics.median, zip(*results, strict=True))
        print(f"| {name} | {seconds:.2f} | {seconds / ours:.1f} | {loss:.3f} |")
    if arguments.keras_python:
        print(json.dumps({"ours": ours, "peer": statistics.median(r[1][0] for r in rounds)}))


if __name__ == "__main__":
    main()
