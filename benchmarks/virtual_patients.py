"""Days and insulin accidents of the UVA/Padova virtual patients, from simglucose.

Each patient eats three meals and some snacks, miscounts their carbs, boluses by their own ratio and
treats lows. An accident branches off an ordinary day, so it never enters another's history.
"""

import importlib.util
import pickle
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType, SimpleNamespace
from zoneinfo import ZoneInfo

import numpy as np
import pandas

from glycast.domain.entries import Dose, DoseKind, Meal
from glycast.domain.record import Record
from glycast.domain.time import DAY, HOUR, MINUTE, parse_time

# Numbers 8 to 10 of each age group are left for independent checks.
TUNING = [f"{age}#00{n}" for age in ("adolescent", "adult", "child") for n in (1, 2, 3, 4)]
TESTING = [f"{age}#00{n}" for age in ("adolescent", "adult", "child") for n in (5, 6, 7)]
KINDS = ("skipped meal", "repeated bolus", "wrong pen")
START = parse_time("2026-03-02T00:00:00Z")
FOLLOWED_MINUTES = 360
# Hour, grams for an adult of 70 kg, and the chance that it is eaten.
_MEALS = ((7.5, 50, 1), (12.75, 65, 1), (16, 18, 0.5), (19, 75, 1))
_BEDTIME_MINUTE = 22 * 60
_RESCUE_G = 15


@dataclass(frozen=True)
class Accident:
    kind: str
    time: int
    # All the days before it, and the hours after, in which nothing more is eaten or injected.
    record: Record


@dataclass(frozen=True)
class Life:
    name: str
    record: Record
    accidents: list[Accident]


def _simglucose():
    """Its package imports gym and pkg_resources, which no longer load; its model needs neither."""
    folder = Path(importlib.util.find_spec("simglucose").submodule_search_locations[0])
    if "simglucose" not in sys.modules:
        package = sys.modules["simglucose"] = ModuleType("simglucose")
        package.__path__, package.__spec__ = (
            [str(folder)],
            importlib.util.spec_from_file_location("simglucose", folder / "__init__.py"),
        )
    stand_in = SimpleNamespace(resource_filename=lambda _, name: str(folder / name))
    sys.modules.setdefault("pkg_resources", stand_in)
    from simglucose.patient import t1dpatient
    from simglucose.sensor.noise_gen import CGMNoise

    if sys.modules["pkg_resources"] is stand_in:
        del sys.modules["pkg_resources"]
    return folder / "params", t1dpatient, CGMNoise


class _Body:
    def __init__(self, name, seed):
        tables, self._model, noise = _simglucose()

        def row(file, key):
            return pandas.read_csv(tables / file).set_index("Name", drop=False).loc[key]

        parameters, self.settings = row("vpatient_params.csv", name), row("Quest.csv", name)
        # Plain attributes, as the model reads thirty of them at each step.
        self.parameters = SimpleNamespace(**parameters.to_dict())
        self._patient = self._at_state(parameters.iloc[2:15].to_numpy(float))
        self._noise = noise(row("sensor_params.csv", "GuardianRT"), seed=seed)
        self.basal_units_per_minute = self.parameters.u2ss * self.parameters.BW / 6000
        self.minute, self.readings, self.doses, self.meals = 0, [], [], []
        self._carbs_g = self._units = 0.0

    def _at_state(self, state):
        return self._model.T1DPatient(self.parameters, init_state=state.copy())

    def branch(self):
        other = object.__new__(_Body)
        vars(other).update(vars(self), _patient=self._at_state(self._patient.state))
        for name in ("_last_Qsto", "_last_foodtaken", "_last_action", "is_eating", "planned_meal"):
            setattr(other._patient, name, getattr(self._patient, name))
        other.readings, other.doses, other.meals = [*self.readings], [*self.doses], [*self.meals]
        other._noise = iter([next(self._noise) for _ in range(FOLLOWED_MINUTES // 5 + 24)])
        return other

    @property
    def time(self):
        return START + self.minute * MINUTE

    def eat(self, grams, logged_g):
        self._carbs_g += grams
        if logged_g:
            self.meals.append(Meal(self.time, float(round(logged_g))))

    def inject(self, units):
        self._units += units
        self.doses.append(Dose(self.time, DoseKind.BOLUS, units))

    def live(self, minutes):
        for _ in range(minutes):
            if self.minute % 5 == 0:
                sensed = self._patient.observation.Gsub + next(self._noise)
                self.readings.append((self.time, float(np.clip(round(sensed), 40, 400))))
            insulin = self.basal_units_per_minute + self._units
            self._patient.step(self._model.Action(self._carbs_g, insulin))
            self.minute, self._carbs_g, self._units = self.minute + 1, 0.0, 0.0

    def record(self):
        times, mg_dl = np.array(self.readings).T
        return Record(ZoneInfo("UTC"), times.astype(np.int64), mg_dl, [*self.doses], [*self.meals])


def simulate(name, days=16, accident_days=(4, 7, 10, 13, 15), seed=0):
    """Odd-numbered patients use pens, and the others a pump with a flat rate."""
    random = np.random.default_rng([seed, *name.encode()])
    body, accidents = _Body(name, int(random.integers(2**31))), []
    daily_basal, uses_pens = body.basal_units_per_minute * 1440, int(name[-1]) % 2
    appetite, rescued_at = min((body.parameters.BW / 70) ** 0.75, 1.15), -HOUR

    def branch_off(kind, units, after_minutes=0):
        other = body.branch()
        other.live(after_minutes)
        time = other.time
        other.inject(units)
        other.live(FOLLOWED_MINUTES)
        accidents.append(Accident(kind, time, other.record()))

    for day in range(days):
        plan = {
            round(hour * 60 + random.normal(0, 25)): grams * appetite * random.uniform(0.65, 1.35)
            for hour, grams, chance in _MEALS
            if random.random() < chance
        }
        main_meals = sorted(plan, key=plan.get)[-3:]
        skipped, repeated = random.choice(main_meals, 2) if day in accident_days else (-1, -1)
        if not uses_pens:
            body.doses.append(Dose(body.time, DoseKind.BASAL_RATE, None, daily_basal / 24))
        for minute in range(1440):
            if grams := plan.get(minute):
                counted = grams * random.lognormal(0, 0.2)
                above = body.readings[-1][1] - 140
                units = counted / body.settings.CR + (above > 10) * above / body.settings.CF / 2
                units = max(round(units * 2) / 2, 0.5)
                if minute == skipped:
                    branch_off("skipped meal", units)
                body.eat(grams, counted)
                body.inject(units)
                if minute == repeated:
                    branch_off("repeated bolus", units, int(random.integers(10, 60)))
            if minute == _BEDTIME_MINUTE and day in accident_days:
                branch_off("wrong pen", float(round(0.6 * daily_basal)))
            if minute == _BEDTIME_MINUTE and uses_pens:
                body.doses.append(Dose(body.time, DoseKind.LONG_ACTING, float(round(daily_basal))))
            if minute and body.readings[-1][1] < 70 and body.minute - rescued_at >= 30:
                rescued_at = body.minute
                body.eat(_RESCUE_G, _RESCUE_G * (random.random() < 0.5))
            body.live(1)
    return Life(name, body.record(), accidents)


def cached(name, folder):
    """A patient takes several seconds to simulate."""
    seed = int(name in TESTING)
    path = folder / f"{name}-{seed}.pickle"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(simulate(name, seed=seed)))
    return pickle.loads(path.read_bytes())


def with_history_of(accident, days):
    """As if the patient had joined so many days before the accident's day."""
    record, start = accident.record, (accident.time // DAY - days) * DAY
    kept = record.reading_times > start
    doses, meals = ([x for x in own if x.time >= start] for own in (record.doses, record.meals))
    record = Record(
        record.zone, record.reading_times[kept], record.reading_mg_dl[kept], doses, meals
    )
    return replace(accident, record=record)


def carelessly_logged(accident, seed):
    """One meal in seven is missing from the days before, as in real records."""
    random, record = np.random.default_rng(seed), accident.record
    today = accident.time // DAY * DAY
    meals = [meal for meal in record.meals if meal.time >= today or random.random() > 1 / 7]
    return replace(accident, record=replace(record, meals=meals))
