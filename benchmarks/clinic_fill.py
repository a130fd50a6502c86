"""Fill an empty database with a clinic: one clinician, and patients who all share with them.

    python -m benchmarks.clinic_fill DATABASE_URL FOLDER_OF_RECORDS

Readings are real five-minute traces, repeated to length, and written in SQL. PostgreSQL gets them
in order of time, as live uploads would leave them, and needs a superuser to skip its key checks.
"""

import argparse
from itertools import islice
from pathlib import Path

import numpy as np
from sqlalchemy import literal, select, true

from glycast.domain.entries import ActivityEpoch, Dose, DoseKind, Meal, Sleep
from glycast.domain.forecast import Forecast, ModelKind
from glycast.domain.ids import new_id
from glycast.domain.ingest import Sent, Source
from glycast.domain.sharing import Scope
from glycast.domain.time import DAY, HOUR, MINUTE, now
from glycast.domain.users import Role
from glycast.formats.record_folder import read_people
from glycast.migrations.upgrade import upgrade
from glycast.services import users
from glycast.services.ingest.entries import add_entries
from glycast.storage import entries, forecasts, shares
from glycast.storage import users as stored_users
from glycast.storage.database import Database

CLINICIAN = "clinician@example.org"
# These two have a fortnight of everything else that a timeline shows.
ON_PENS, ON_A_LOOP = "pens@example.org", "loop@example.org"
STEP = 5 * MINUTE
# A power of two.
TRACES = 16


def add_people(db, count):
    clinician, _ = users.add(db, CLINICIAN, Role.CLINICIAN, "UTC")
    emails = [ON_PENS, ON_A_LOOP, *(f"patient{n}@example.org" for n in range(2, count))]
    same = {"role": Role.PATIENT, "timezone": "Europe/London", "unit": clinician.unit}
    terms = shares.Terms(Scope.ALL, None, False)
    with db.write() as connection:
        patients = [
            stored_users.insert(connection, id=new_id(), email=email, created_at=now(), **same)
            for email in emails
        ]
        for patient in patients:
            shares.put(connection, patient.key, terms, reader_key=clinician.key)
    return patients


def add_readings(db, folder, start, end):
    people = (p for p in read_people(folder) if p.cadence_minutes == 5 and p.diabetes_type == "T1D")
    times = range(start, end, STEP)
    traces = [np.resize(p.record.reading_mg_dl, len(times)) for p in islice(people, TRACES)]
    with db.write() as connection:
        run = connection.exec_driver_sql
        columns = "trace int, time bigint, mg_dl float, PRIMARY KEY (trace, time)"
        run(f"CREATE TEMPORARY TABLE traces ({columns})")
        for number, trace in enumerate(traces):
            rows = ",".join(f"({number},{t},{v})" for t, v in zip(times, trace, strict=True))
            run(f"INSERT INTO traces VALUES {rows}")
        if not db.is_sqlite:
            run("SET LOCAL session_replication_role = replica; SET LOCAL work_mem = '256MB'")
        order = "ORDER BY users.key, time" if db.is_sqlite else "ORDER BY time"
        run(
            "INSERT INTO readings (patient_key, time, mg_dl, source) "
            "SELECT users.key, time, mg_dl, 'api' FROM users CROSS JOIN traces "
            f"WHERE role = 'patient' AND trace = users.key & {TRACES - 1} {order}"
        )


def add(db, patient, items):
    for first in range(0, len(items), 10_000):
        sent = [Sent(item) for item in items[first : first + 10_000]]
        assert not add_entries(db, patient, type(items[0]), sent, Source.API).rejected


def add_meals_for_everyone(db, first, start, end):
    times = range(start, end, 8 * HOUR)
    add(db, first, [Meal(time, 45, 20, 15, "Rice and beans") for time in times])
    add(db, first, [Dose(time, DoseKind.BOLUS, 4) for time in times])
    everyone = stored_users.users
    is_other = (everyone.c.role == Role.PATIENT) & (everyone.c.key != literal(first.key))
    with db.write() as connection:
        for table in (entries.meals.table, entries.doses.table):
            columns = [everyone.c.key if c.name == "patient_key" else c for c in table.c]
            copies = select(*columns).join_from(everyone, table, true())
            copies = copies.where(is_other, table.c.patient_key == first.key)
            connection.execute(table.insert().from_select(table.c.keys(), copies))


def add_fortnight(db, patient, end, epoch_seconds):
    start = end - 14 * DAY
    epochs = range(start, end, epoch_seconds)
    add(db, patient, [ActivityEpoch(time, epoch_seconds, 40, heart_rate=70) for time in epochs])
    add(db, patient, [Sleep(time, time + 7 * HOUR) for time in range(start, end, DAY)])
    made = [
        forecasts.RecordedForecast(time, kind, 1, Forecast(time, *[[123.4] * 24] * 3, 0.01, False))
        for time in range(start, end, STEP)
        for kind in ModelKind
    ]
    with db.write() as connection:
        forecasts.insert(connection, patient.key, made)


def add_loop(db, patient, end):
    times = range(end - 14 * DAY + 90, end, STEP)
    add(db, patient, [Dose(t, DoseKind.BASAL_RATE, None, t % 7 / 4, 30) for t in times])
    add(db, patient, [Dose(time + 90, DoseKind.BOLUS, 0.3) for time in times[::6]])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database_url")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--patients", type=int, default=1000)
    parser.add_argument("--days", type=int, default=90)
    arguments = parser.parse_args()
    db, end = Database(arguments.database_url), now()
    start = end - arguments.days * DAY
    upgrade(db.engine)
    on_pens, on_a_loop, *_ = add_people(db, arguments.patients)
    add_meals_for_everyone(db, on_pens, start, end)
    add_fortnight(db, on_pens, end, epoch_seconds=STEP)
    add_fortnight(db, on_a_loop, end, epoch_seconds=MINUTE)
    add_loop(db, on_a_loop, end)
    add_readings(db, arguments.folder, start, end)
    if not db.is_sqlite:
        with db.read() as connection:
            # Autovacuum would do this in its own time.
            connection.exec_driver_sql("VACUUM ANALYZE")
    db.close()


if __name__ == "__main__":
    main()
