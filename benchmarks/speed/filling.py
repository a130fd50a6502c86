"""Real records, repeated to length and written straight into the tables."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from sqlalchemy import select, true

from glycast.domain.forecast import Forecast, ModelKind
from glycast.domain.ids import new_id
from glycast.domain.motion import Activity
from glycast.domain.time import DAY, HOUR, MINUTE, format_time, now
from glycast.domain.users import Role
from glycast.formats.record_folder import read_people
from glycast.storage.accounts import users
from glycast.storage.activity.activities import activities
from glycast.storage.clinic import triage_cache
from glycast.storage.engine.bulk import insert_columns
from glycast.storage.forecasts import forecasts
from glycast.storage.timeline import entries, readings
from glycast.storage.timeline.change_sequence import next_stamps

STEP = 5 * MINUTE
PER_DAY = DAY // STEP
# A power of two.
_TRACES = 4


class Life(NamedTuple):
    times: np.ndarray
    mg_dl: np.ndarray
    meal_times: np.ndarray

    def span(self, days):
        end = int(self.times[-1]) + 1
        return {"from": format_time(end - days * DAY), "to": format_time(end)}

    def meals_in(self, days):
        return int((self.meal_times > self.times[-1] - days * DAY).sum())


@cache
def unseen_people(folder):
    """With type 1, a five-minute sensor, meals and doses, and not in the general model."""
    trained_on = (
        (files("glycast.models.forecast") / "general_model/trained-on.txt").read_text().split()
    )
    homes = sorted({path.parent for path in folder.rglob("meals.csv*")})
    unseen = (home for home in homes if f"{home.parent.name}/{home.name}" not in trained_on)
    people = (person for home in unseen for person in read_people(home))
    fitting = (p for p in people if (p.diabetes_type, p.cadence_minutes) == ("T1D", 5))
    found = [person for person in fitting if person.record.meals and person.record.doses]
    assert found, f"{folder} has nobody who fits"
    return found


def glucose_of(record, count):
    """The newest are the same whatever the count. Gaps are closed."""
    return np.resize(record.reading_mg_dl[::-1], count)[::-1].round()


def life_of(record, days):
    times = now() - MINUTE - STEP * np.arange(days * PER_DAY)[::-1]
    meal_times, _ = _repeated(record, record.meals, times)
    return Life(times, glucose_of(record, len(times)), meal_times)


def _repeated(record, items, times):
    """Each at the times of the reading that it came with."""
    slots = np.searchsorted(record.reading_times, [item.time for item in items])
    at_slot, length = dict(zip(slots.tolist(), items, strict=True)), len(record.reading_times)
    source = ((np.arange(len(times)) - len(times)) % length).tolist()
    where = [n for n, slot in enumerate(source) if slot in at_slot]
    return times[where], [at_slot[source[n]] for n in where]


def _stamps(connection, patient, rows):
    return list(next_stamps(connection, patient.key, len(rows)))


def add_entries(connection, kind, patient, times, same, **columns):
    shared = {"patient_key": patient.key, "source": "api", "fingerprint": "", "sender": ""}
    tag, times = new_id()[:14], np.asarray(times).tolist()
    columns = {name: np.asarray(values).tolist() for name, values in columns.items()}
    columns |= {
        "time": times,
        "id": [f"{tag}{time}" for time in times],
        "changed_ms": _stamps(connection, patient, times),
    }
    insert_columns(connection, kind.table, shared | {"deleted": False} | same, columns)


def _add_treatments(connection, patient, record, times):
    at, meals = _repeated(record, record.meals, times)
    add_entries(connection, entries.meals, patient, at, {}, carbs_g=[m.carbs_g for m in meals])
    at, doses = _repeated(record, [dose for dose in record.doses if dose.kind == "bolus"], times)
    units = [dose.units for dose in doses]
    add_entries(connection, entries.doses, patient, at, {"kind": "bolus"}, units=units)


def add_readings(connection, patient, times, mg_dl):
    columns = {
        "time": times.tolist(),
        "mg_dl": mg_dl.tolist(),
        "changed_ms": _stamps(connection, patient, times),
    }
    insert_columns(
        connection, readings.readings, {"patient_key": patient.key, "source": "api"}, columns
    )
    triage_cache.forget(connection, patient.key)


def add_life(db, patient, record, days):
    """Beside the record: a loop's rate with every reading and a bolus with every sixth, sleep,
    events, 30 days of forecasts, and 140 of recognised activities and steps by the minute."""
    life = life_of(record, days)
    times, end = life.times, int(life.times[-1])
    minutes, nights = np.arange(end, end - min(days, 140) * DAY, -MINUTE)[::-1], times[::PER_DAY]
    rate, hours = {"kind": "basal_rate", "duration_minutes": 30}, minutes[::60].tolist()
    made = [
        forecasts.RecordedForecast(time, kind, 1, Forecast(time, *[[123.4] * 24] * 3, 0.01, False))
        for time in times[-30 * PER_DAY :].tolist()
        for kind in ModelKind
    ]
    with db.write() as to:
        add_readings(to, patient, times, life.mg_dl)
        _add_treatments(to, patient, record, times)
        add_entries(to, entries.doses, patient, times - 90, rate, units_per_hour=life.mg_dl / 200)
        add_entries(to, entries.doses, patient, times[::6] - 60, {"kind": "bolus", "units": 0.3})
        epoch = {"seconds": MINUTE, "heart_rate": 70}
        add_entries(to, entries.activity, patient, minutes, epoch, steps=minutes % 97)
        add_entries(to, entries.sleep, patient, nights, {}, end=nights + 7 * HOUR)
        add_entries(to, entries.events, patient, nights, {"kind": "note", "text": "A note"})
        walks = {"patient_key": patient.key, "label": Activity.WALKING.value}
        insert_columns(to, activities, walks, {"start": hours, "end": [t + 600 for t in hours]})
        forecasts.insert(to, patient.key, made)
    settle(db)
    return life


def add_patients(db, people, emails, days):
    """With meals and boluses for the last 15 days, of which a timeline shows 14."""
    same = {"role": Role.PATIENT, "timezone": "Europe/London", "unit": "mg/dL", "created_at": now()}
    lives = [life_of(people[n % len(people)].record, days) for n in range(_TRACES)]
    with db.write() as connection:
        patients = [users.insert(connection, id=new_id(), email=one, **same) for one in emails]
        first, run, everyone = patients[0], connection.exec_driver_sql, users.users
        _add_treatments(connection, first, people[0].record, lives[0].times[-15 * PER_DAY :])
        for table in (entries.meals.table, entries.doses.table):
            columns = [everyone.c.key if c.name == "patient_key" else c for c in table.c]
            copies = select(*columns).join_from(everyone, table, true())
            copies = copies.where(everyone.c.key > first.key, table.c.patient_key == first.key)
            connection.execute(table.insert().from_select(table.c.keys(), copies))
        run("CREATE TEMP TABLE traces (n int, time bigint, mg_dl float, PRIMARY KEY (n, time))")
        pairs = (zip(lives[0].times, life.mg_dl, strict=True) for life in lives)
        rows = (f"({n},{time},{mg_dl})" for n, trace in enumerate(pairs) for time, mg_dl in trace)
        run(f"INSERT INTO traces VALUES {','.join(rows)}")
        for statement in _with_keys_rebuilt(
            connection,
            "INSERT INTO readings (patient_key, time, mg_dl, source) "
            "SELECT key, time, mg_dl, 'api' FROM users CROSS JOIN traces "
            f"WHERE key >= {first.key} AND n = key & {_TRACES - 1}",
        ):
            run(statement)
        run("DROP TABLE traces")
    settle(db)
    return patients


def _with_keys_rebuilt(connection, insert):
    """PostgreSQL builds an index several times as fast as it adds to one, given rows in order."""
    if connection.dialect.name == "sqlite":
        return [insert]
    name = "ix_readings_patient_key_is_history_changed_ms"
    index, key = connection.exec_driver_sql(
        f"SELECT pg_get_indexdef('{name}'::regclass), pg_get_constraintdef(oid) "
        "FROM pg_constraint WHERE conname = 'pk_readings'"
    ).one()
    return [
        "SET LOCAL session_replication_role = replica; SET LOCAL maintenance_work_mem = '2GB'",
        "ANALYZE users, traces; SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off",
        f"DROP INDEX {name}; ALTER TABLE readings DROP CONSTRAINT pk_readings",
        insert,
        f"{index}; ALTER TABLE readings ADD CONSTRAINT pk_readings {key}",
    ]


def settle(db):
    """What the databases would do in their own time, and so perhaps during a measurement."""
    with db.read() as connection:
        upkeep = ["PRAGMA wal_checkpoint"] if db.is_sqlite else ["VACUUM ANALYZE", "CHECKPOINT"]
        for statement in upkeep:
            connection.exec_driver_sql(statement)
