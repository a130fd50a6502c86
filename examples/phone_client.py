"""What a phone does: forecast from the manifest and the .tflite file, with nothing from Glycast."""

# /// script
# requires-python = ">=3.11"
# dependencies = ["ai-edge-litert", "httpx", "numpy"]
# ///

import argparse
import hashlib
import json
import sys
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import httpx
import numpy as np
from ai_edge_litert.interpreter import Interpreter


class NoForecastError(Exception):
    pass


def seconds(time):
    return int(datetime.fromisoformat(time).timestamp())


def until(at, items):
    """(time, item), oldest first, with nothing from after `at`."""
    timed = sorted(((seconds(item["time"]), item) for item in items), key=lambda pair: pair[0])
    return [(time, item) for time, item in timed if time <= at]


def newest_usable_time(manifest, times, at):
    if not times or at - times[-1] > manifest["staleness"]["stale_after_seconds"]:
        raise NoForecastError("the newest reading is stale")
    enough = manifest["enough_data"]
    ages = [times[-1] - time for time in times if times[-1] - time <= enough["recent_seconds"]]
    if len(ages) < enough["fewest_readings"] or ages[0] < enough["shortest_span_seconds"]:
        raise NoForecastError("there are too few recent readings")
    return times[-1]


def basal_rate(grid, doses, moment):
    rates = [
        (time, dose) for time, dose in doses if dose["kind"] == "basal_rate" and time <= moment
    ]
    if not rates:
        return 0
    start, rate = rates[-1]
    holds = grid["basal_holds_seconds"]
    if rate.get("duration_minutes") is not None:
        holds = min(holds, rate["duration_minutes"] * 60)
    return rate["units_per_hour"] if moment - start < holds else 0


def build_inputs(manifest, readings, meals, doses, timezone, at):
    """Returns the time of the reading that the forecast starts from, and the input rows."""
    grid, at = manifest["grid"], seconds(at)
    readings, meals, doses = (until(at, items) for items in (readings, meals, doses))
    based_on = newest_usable_time(manifest, [time for time, _ in readings], at)
    history = [(t, r["value"]) for t, r in readings if based_on - t <= grid["history_seconds"]]
    times, values = np.transpose(history)
    slots = [based_on - age * grid["slot_seconds"] for age in reversed(range(grid["slots"]))]
    spans = list(
        zip([slot - grid["slot_seconds"] for slot in slots], [*slots[:-1], at], strict=True)
    )
    shares = grid["bolus_share_by_kind"]
    boluses = [(t, d["units"] * shares[d["kind"]]) for t, d in doses if d["kind"] in shares]
    clock = datetime.fromtimestamp(based_on, ZoneInfo(timezone))
    return based_on, {
        "glucose": np.interp(slots, times, values),
        "measured": [min(abs(times - slot)) <= grid["measured_within_seconds"] for slot in slots],
        "carbs": [sum(m["carbs_g"] for t, m in meals if start < t <= end) for start, end in spans],
        "bolus": [sum(units for t, units in boluses if start < t <= end) for start, end in spans],
        "basal": [basal_rate(grid, doses, end) for _, end in spans],
        "minute_of_day": [60 * clock.hour + clock.minute],
    }


def may_show_path(manifest, inputs, doses, at):
    limits, ages = manifest["path_limits"], [(at - time, dose) for time, dose in until(at, doses)]
    history_seconds = manifest["grid"]["history_seconds"]
    return (
        any(age <= limits["newest_dose_seconds"] for age, _ in ages)
        and not any(age < history_seconds and dose["kind"] == "unknown" for age, dose in ages)
        and sum(inputs["bolus"]) <= limits["most_units"]
        and sum(inputs["carbs"]) <= limits["most_carbs_g"]
    )


def forecast(manifest, tflite_bytes, readings, meals, doses, timezone, at):
    """Takes the API's own lists, in mg/dL, and an RFC 3339 `at`. Answers as GET forecast does."""
    if manifest["contract"] != 1:
        raise NoForecastError("this client is too old for the model")
    based_on, inputs = build_inputs(manifest, readings, meals, doses, timezone, at)
    run = Interpreter(model_content=tflite_bytes).get_signature_runner(manifest["signature"])
    outputs = run(**{name: np.array([row], np.float32) for name, row in inputs.items()})
    outputs = {name: rows[0].tolist() for name, rows in outputs.items()}
    warning = manifest["low_warning"]
    answer = {
        "based_on": datetime.fromtimestamp(based_on, UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "points": [
            {"minutes": minutes} | {name: outputs[name][i] for name in ("value", "lower", "upper")}
            for i, minutes in enumerate(manifest["horizon_minutes"])
        ],
        "low_probability": outputs["low_probability"][0],
        "low_warning": outputs[warning["output"]][0] >= warning["threshold"],
    }
    # A file from Glycast 0.1.0 has neither of these.
    if warning := manifest.get("insulin_warning"):
        path = zip(manifest["path_minutes"], outputs["if_nothing_eaten"], strict=True)
        points = [{"minutes": minutes, "value": value} for minutes, value in path]
        is_shown = may_show_path(manifest, inputs, doses, seconds(at))
        answer["if_nothing_eaten"] = points if is_shown else None
        answer["insulin_warning"] = outputs[warning["output"]][0] >= warning["threshold"]
    return answer


def check_model(manifest, tflite_bytes):
    """Before a download is put in use: it is whole, and gives its worked example on this device."""
    if hashlib.sha256(tflite_bytes).hexdigest() != manifest["sha256"]:
        raise NoForecastError("the model changed between the two requests; try again")
    example = manifest["example"]
    given = [example[key] for key in ("readings", "meals", "doses", "timezone", "at")]
    points = forecast(manifest, tflite_bytes, *given)["points"]
    for name in ("value", "lower", "upper"):
        errors = np.subtract([point[name] for point in points], example["outputs"][name])
        if not (abs(errors) <= example["tolerance"]).all():
            raise NoForecastError("the model does not give its worked example")


def fetch_all(api, kind, start, end):
    items, query = [], {"from": start.isoformat(), "to": end.isoformat()}
    while True:
        page = api.get(f"/v1/patients/me/{kind}", params=query).raise_for_status().json()
        items += page[kind]
        if not page["next"]:
            return items
        query["cursor"] = page["next"]


def main(url, token, at=None):
    at = datetime.fromisoformat(at) if at else datetime.now(UTC)
    with httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}) as api:
        timezone = api.get("/v1/patients/me").raise_for_status().json()["timezone"]
        manifest = api.get("/v1/patients/me/model").raise_for_status().json()
        tflite = api.get("/v1/patients/me/model.tflite").raise_for_status().content
        check_model(manifest, tflite)
        start = at - timedelta(seconds=manifest["lookback_seconds"])
        end = at + timedelta(seconds=1)
        series = [fetch_all(api, kind, start, end) for kind in ("readings", "meals", "doses")]
    return forecast(manifest, tflite, *series, timezone, at.isoformat())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("token")
    parser.add_argument("at", nargs="?", help="an RFC 3339 time; now by default")
    try:
        print(json.dumps(main(**vars(parser.parse_args()))))
    except (NoForecastError, httpx.HTTPError) as reason:
        sys.exit(f"No forecast: {reason}")
