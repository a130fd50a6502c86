"""The insulin warning and the path if nothing is eaten: on simulated accidents, and on real people.

    python -m benchmarks.forecast_accidents CACHE [--records RECORDS] [--tuning]

Simulated lives are kept in the folder CACHE. Each day is forecast from the general model's file,
fitted to the therapy that the days before it show, as the server does.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks import virtual_patients
from glycast.domain.entries import DoseKind
from glycast.domain.forecast import HORIZON_MINUTES
from glycast.domain.glucose import LOW_MG_DL
from glycast.domain.time import DAY, HOUR, MINUTE
from glycast.formats.record_folder import read_people
from glycast.models.forecast.evaluation.tables import markdown_table
from glycast.models.forecast.forecaster import fitted_to, general_model, warns_of_insulin
from glycast.models.forecast.general import people_trained_on
from glycast.models.forecast.inputs import build_inputs, watched_seconds
from glycast.models.forecast.lows import low_events
from glycast.models.forecast.physiology.therapy import estimate_therapy, history_end
from glycast.models.forecast.windows import cut_windows, forecast_origins
from glycast.models.tflite.runtime import Runtime

# A low that comes sooner cannot be warned of half an hour ahead by anything.
SOONEST_LOW_SECONDS = 35 * MINUTE
EATS_AFTER_LOW_SECONDS = 15 * MINUTE
SNOOZE_SECONDS = 4 * HOUR
FEWEST_BOLUSES = 20


def history_ends(record, times):
    """A night fixes the therapy, and before a patient's first night it is renewed each hour."""
    midnights = times // DAY * DAY
    return history_end(np.where(midnights > record.reading_times[0], midnights, times))


def served_on(record, end):
    return Runtime(fitted_to(estimate_therapy(record, int(end)), general_model()).tflite)


def moments(record, origins):
    """When the warning is judged: at those readings, and at each dose or meal after one."""
    times = record.reading_times
    logged = [d.time for d in record.doses if d.kind is DoseKind.BOLUS]
    logged = np.array([*logged, *(meal.time for meal in record.meals)], np.int64)
    at = np.union1d(times[origins], logged)
    newest = np.searchsorted(times, at, side="right") - 1
    fresh = np.isin(newest, origins) & (at - times[newest] <= 20 * MINUTE)
    return newest[fresh], at[fresh]


def asked_after(accident):
    """Each moment's reading, its time and the file's outputs; and when the low began."""
    record = accident.record
    runtime = served_on(record, history_ends(record, accident.time))
    origins, at = moments(record, forecast_origins(record, accident.time - 5 * MINUTE))
    origins, at = origins[at >= accident.time], at[at >= accident.time]
    lows = low_events(record)[0]
    low = lows[lows > accident.time].min(initial=2**62)
    return origins, at, runtime.run(build_inputs(record, origins, at)), low


def lead_minutes(accident, asked=None):
    """None if no low came, or if it came too soon for any warning."""
    _, at, outputs, low = asked or asked_after(accident)
    warned = at[warns_of_insulin(outputs) & (at < low)]
    if not SOONEST_LOW_SECONDS <= low - accident.time <= DAY:
        return None
    return (low - warned[0]) / MINUTE if len(warned) else 0


def follow(accident, network_alone):
    """The lead, and the errors over two hours or until they eat."""
    origins, at, outputs, low = asked = asked_after(accident)
    record, lead = accident.record, lead_minutes(accident, asked)
    first_hour = at < accident.time + HOUR
    windows = cut_windows(record, origins[first_hour])
    fasting = windows.times[:, None] + np.array(HORIZON_MINUTES) * MINUTE
    measured = np.where(fasting <= low + EATS_AFTER_LOW_SECONDS, windows.future, np.nan)
    forecasts = [
        network_alone(build_inputs(record, origins[first_hour], at[first_hour])),
        outputs["value"][first_hour],
        outputs["if_nothing_eaten"][first_hour, : len(HORIZON_MINUTES)],
    ]
    return lead, np.array(forecasts) - measured


def without_physiology():
    import torch

    from glycast.models.forecast.export import from_tflite

    network = from_tflite(general_model().tflite).requires_grad_(False)
    return lambda inputs: network.learnt(
        network.features({name: torch.from_numpy(x) for name, x in inputs.items()})
    )["value"].numpy()


def accident_row(name, followed):
    leads = np.array([lead for lead, _ in followed if lead is not None])
    at_once = np.stack([errors[:, 0] for _, errors in followed], axis=1)
    first_hour = np.concatenate([errors for _, errors in followed], axis=1)
    errors = [
        " / ".join(f"{x:.1f}" for x in np.sqrt(np.nanmean(errors**2, axis=(1, 2))))
        for errors in (at_once, first_hour)
    ]
    return [
        name,
        str(len(leads)),
        f"{np.mean(leads >= 30):.0%}",
        f"{np.median(leads):.0f}",
        *errors,
    ]


def warnings_of(record):
    """On days with a bolus logged: the days watched, warnings, and those that a low followed."""
    times, origins = record.reading_times, forecast_origins(record)
    days = np.unique([d.time // DAY for d in record.doses if d.kind is DoseKind.BOLUS])
    origins = origins[np.isin(times[origins] // DAY, days)]
    newest, at = moments(record, origins)
    raised, ends = [], history_ends(record, at)
    for end in np.unique(ends):
        today = ends == end
        outputs = served_on(record, end).run(build_inputs(record, newest[today], at[today]))
        for time in at[today][warns_of_insulin(outputs)]:
            if not raised or time >= raised[-1] + SNOOZE_SECONDS:
                raised.append(time)
    lows = times[record.reading_mg_dl < LOW_MG_DL]
    followed = sum(((lows >= time) & (lows < time + SNOOZE_SECONDS)).any() for time in raised)
    return watched_seconds(times[origins]).sum() / DAY, len(raised), followed


def warnings_row(name, records):
    days, warnings, followed = np.array([x for x in map(warnings_of, records) if x[0]]).T
    rates = (warnings.sum() / days.sum(), np.mean(warnings / days), np.max(warnings / days))
    share = f"{followed.sum() / max(warnings.sum(), 1):.0%}"
    return [name, str(len(days)), f"{days.sum():.0f}", *(f"{x:.2f}" for x in rates), share]


def real_groups(folder, tuning):
    """Settings were chosen on those whom the general model trained on. Hardly any of them logs no
    carbs, so every third person of the Shanghai sets was used as well."""
    groups = {"log carbs": [], "log under one meal a day": []}
    for place, person in enumerate(read_people(folder)):
        record, is_shanghai = person.record, person.dataset.startswith("shanghai")
        is_tuned_on = place % 3 == 0 if is_shanghai else person.name in people_trained_on()
        days = [dose.time // DAY for dose in record.doses if dose.kind is DoseKind.BOLUS]
        if len(days) >= FEWEST_BOLUSES and is_tuned_on == tuning:
            logs_carbs = sum(meal.carbs_g > 0 for meal in record.meals) >= len(set(days))
            groups["log carbs" if logs_carbs else "log under one meal a day"].append(record)
    return {name: records for name, records in groups.items() if records}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--records", type=Path)
    parser.add_argument("--tuning", action="store_true", help="those whom settings were chosen on")
    arguments = parser.parse_args()
    names = virtual_patients.TUNING if arguments.tuning else virtual_patients.TESTING
    lives = [virtual_patients.cached(name, arguments.cache) for name in names]
    accidents, network_alone = [x for life in lives for x in life.accidents], without_physiology()
    followed = [follow(accident, network_alone) for accident in accidents]
    errors = "RMSE of network alone / expected / if nothing eaten"
    rows = [["", "lows", "warned 30 min ahead", "median lead", f"{errors}, at once", "first hour"]]
    for kind in virtual_patients.KINDS:
        of_kind = [x for x, a in zip(followed, accidents, strict=True) if a.kind == kind]
        rows.append(accident_row(kind, of_kind))
    careless = [virtual_patients.carelessly_logged(x, seed) for seed, x in enumerate(accidents)]
    rows.append(accident_row("all", followed))
    rows.append(accident_row("all, careless logs", [follow(x, network_alone) for x in careless]))
    for days in (3, 1, 0):
        new = [virtual_patients.with_history_of(accident, days) for accident in accidents]
        rows.append(
            accident_row(f"all, on day {days + 1}", [follow(x, network_alone) for x in new])
        )
    print(markdown_table(rows), end="\n\n", flush=True)
    groups = {"simulated, no accident": [life.record for life in lives]}
    groups |= real_groups(arguments.records, arguments.tuning) if arguments.records else {}
    header = ["", "people", "days", "warnings a day", "mean of people", "most", "a low followed"]
    print(markdown_table([header, *(warnings_row(*group) for group in groups.items())]))


if __name__ == "__main__":
    main()
