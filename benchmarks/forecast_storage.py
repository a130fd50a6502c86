"""The disk that recorded forecasts take, with their indexes, just before a night packs them.

    python -m benchmarks.forecast_storage RECORD [--patients N]

RECORD is one person's folder with a month of readings. Each patient gets both models' forecasts of
that month, and every day but the last is packed as its night would.
"""

import argparse
import tempfile
from pathlib import Path

from sqlalchemy import text

from glycast.domain.forecast import ModelKind, RecordedForecast
from glycast.domain.time import DAY, utc_midnight
from glycast.domain.users import Role
from glycast.formats.record_folder import read_record
from glycast.models.forecast.forecaster import Forecaster, general_model, question_at
from glycast.models.forecast.personal import personalise
from glycast.models.forecast.physiology.therapy import estimate_therapy
from glycast.models.forecast.windows import between, forecast_origins
from glycast.services.accounts import users
from glycast.services.startup import open_database
from glycast.settings import Settings
from glycast.storage.forecasts import forecasts
from tests.support.servers import postgres_server

DAYS = 30
SIZE = {
    "sqlite": "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
    "postgresql": "SELECT pg_total_relation_size('forecasts')"
    " + pg_total_relation_size('forecast_days')",
}


def month_of_forecasts(record):
    """By day."""
    end = utc_midnight(int(record.reading_times[-1]))
    therapy = estimate_therapy(record, end)
    personal = personalise(record, general_model(), therapy).model
    models = dict(zip(ModelKind, map(Forecaster, (general_model(), personal)), strict=True))
    for day in range(end - DAYS * DAY, end, DAY):
        near = between(record, day - DAY, day + DAY)
        times = near.reading_times[forecast_origins(near, day)].tolist()
        questions = [question_at(near, time, therapy) for time in times]
        yield [
            RecordedForecast(question.based_on, kind, 1, model.answer(question))
            for question in questions
            for kind, model in models.items()
        ]


def size_of(db):
    with db.read() as connection:
        return connection.scalar(text(SIZE[connection.dialect.name]))


def bytes_a_reading(settings, days, count):
    db = open_database(settings)
    keys = [users.add(db, f"{n}@example.org", Role.PATIENT, "UTC")[0].key for n in range(count)]
    before = size_of(db)
    for day in days:
        with db.write(durable=False) as connection:
            for key in keys:
                forecasts.pack_oldest_day(connection, key, day[0].based_on)
        if not db.is_sqlite:
            with db.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
                # Autovacuum would have run within the day.
                connection.execute(text("VACUUM forecasts"))
        with db.write(durable=False) as connection:
            forecasts.insert_all(connection, dict.fromkeys(keys, day))
    size = size_of(db) - before
    db.close()
    return size / (count * sum(map(len, days)) / len(ModelKind))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("record", type=Path)
    parser.add_argument("--patients", type=int, default=10)
    arguments = parser.parse_args()
    days = list(filter(None, month_of_forecasts(read_record(arguments.record))))
    with tempfile.TemporaryDirectory() as folder, postgres_server() as postgres:
        for name, url in (("SQLite", None), ("PostgreSQL", postgres.new_database())):
            settings = Settings(data_dir=Path(folder), database_url=url)
            size = bytes_a_reading(settings, days, arguments.patients)
            in_all = size * 288 * DAYS * 10_000 / 1e9
            print(f"{name}: {size:.0f} bytes a reading, {in_all:.1f} GB for 10,000 patients")


if __name__ == "__main__":
    main()
