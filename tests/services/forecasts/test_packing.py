from dataclasses import replace

import numpy as np
import pytest

from glycast.domain.forecast import Forecast, ModelKind, RecordedForecast
from glycast.domain.time import DAY, format_time
from glycast.models.forecast.forecaster import Forecaster, general_model
from glycast.services.jobs import schedule
from glycast.storage.forecasts import forecasts
from glycast.storage.forecasts.packing import PackedDay, pack
from tests.models.forecast.records import START, creature_of_habit
from tests.support.in_process import ME


def assert_alike(unpacked, original):
    for new, old in zip(unpacked, original, strict=True):
        assert replace(new, forecast=None) == replace(old, forecast=None)
        assert (new.forecast is None) == (old.forecast is None)
        for name in ("value", "lower", "upper", "low_probability", "low_warning") * bool(
            old.forecast
        ):
            tolerance = 0.11 if isinstance(getattr(old.forecast, name), list) else 1e-9
            assert getattr(new.forecast, name) == pytest.approx(
                getattr(old.forecast, name), abs=tolerance
            )


def wild_forecasts(seed, count, start=START):
    random = np.random.default_rng(seed)
    for time in np.sort(start + random.choice(DAY, count, replace=False)).tolist():
        for kind in ModelKind:
            paths = random.choice([20, 600, *random.uniform(20, 600, 4).round(2)], (3, 24)).tolist()
            made = Forecast(time, *paths, round(random.random(), 5), bool(random.integers(2)))
            if random.random() < 0.3:
                yield RecordedForecast(time, kind, reason=f"Reason {random.integers(3)}.\n")
            else:
                yield RecordedForecast(time, kind, int(random.integers(1, 9999)), made)


@pytest.mark.parametrize(("seed", "count"), [(0, 1), (1, 1), (2, 2), (3, 40)])
def test_any_day_comes_back_to_a_tenth_of_a_mg_dl(seed, count):
    day = list(wild_forecasts(seed, count))
    assert_alike(PackedDay(pack(day)), day)


def test_a_day_with_no_forecast_in_it_comes_back():
    day = [RecordedForecast(START, kind, reason="None.") for kind in ModelKind]
    assert list(PackedDay(pack(day))) == day


def test_a_real_models_day_takes_under_30_bytes_a_forecast():
    record, model = creature_of_habit(1), Forecaster(general_model())
    day = [
        RecordedForecast(time, ModelKind.GENERAL, 2, model.forecast(record, time))
        for time in record.reading_times[6:].tolist()
    ]
    assert len(pack(day)) < 30 * len(day)


@pytest.mark.slow
def test_packed_days_are_listed_and_drawn_as_their_rows_were(glycast, patient, set_clock):
    set_clock(START + 2 * DAY + 1)
    made = [one for day in range(3) for one in wild_forecasts(day, 5, START + day * DAY)]
    span = {"from": format_time(START), "to": format_time(START + 3 * DAY)}

    def listed():
        found, query = [], {"limit": 7}
        while True:
            page = patient.get(f"{ME}/forecasts", params=query).json()
            found += [(one["based_on"], one["model"]) for one in page["forecasts"]]
            if not page["next"]:
                drawn = patient.get(f"{ME}/timeline", params=span).json()["forecasts"]
                return found, [(one["based_on"], one["model"]) for one in drawn]
            query["cursor"] = page["next"]

    # The first comes late, when its day has been packed.
    for some in (made[1:], made[:1]):
        with glycast.db.write() as connection:
            forecasts.insert(connection, patient.user.key, some)
        before = listed()
        set_clock(START + (5 - min(len(some), 3)) * DAY + 1)
        schedule.queue_due_work(glycast.db)
        glycast.run_jobs()
        assert listed() == before
    with glycast.db.read() as connection:
        assert connection.execute(forecasts.forecasts.select()).all() == []
        assert_alike(forecasts.page(connection, patient.user.key, (0, ""), START + 3 * DAY), made)
