"""Everything that Glycast exports imports again unchanged, in any zone and unit."""

import pytest

from glycast.domain.entries import ENTRY_TYPES
from glycast.domain.time import HOUR, MINUTE, format_time, parse_time
from tests.support.imports import imported, stored
from tests.support.in_process import ME

START = parse_time("2026-06-22T00:00:00Z")
SPAN = {"from": format_time(START - HOUR), "to": format_time(START + 24 * HOUR)}
VALUES = "time start end value kind units units_per_hour duration_minutes brand carbs_g protein_g"
VALUES += " fat_g description text steps counts heart_rate seconds target_low target_high"


def at(minutes):
    return format_time(START + minutes * MINUTE)


@pytest.fixture
def in_tokyo(glycast):
    patient = glycast.add_user(timezone="Asia/Tokyo")

    def post(kind, **body):
        answer = patient.post(f"{ME}/{kind}", json=body)
        assert answer.is_success and not answer.json()["rejected"], answer.text

    # The sensor that is followed starts later, so its rows come second in an export.
    for sensor, first, level in (("Arm", 30, 60), ("Belly", 1, 140)):
        readings = [
            {"time": at(n), "value": level + n % 7, "sensor": sensor} for n in range(first, 90, 5)
        ]
        post("readings", unit="mg/dL", readings=readings)
    meal = {
        "time": at(10),
        "carbs_g": 41.5,
        "protein_g": 8,
        "description": '=SUM(1), "crème"\nbrûlée',
    }
    post("meals", meals=[meal, {"time": at(200), "carbs_g": 0}])
    twins = [{"time": at(12), "kind": "bolus", "units": 2, "id": name} for name in "ab"]
    slow = {"time": at(300), "kind": "long_acting", "units": 18, "brand": "Lantus"}
    rate = {"time": at(0), "kind": "basal_rate", "units_per_hour": 0.825, "duration_minutes": 30}
    post("doses", doses=[*twins, slow, rate, {"time": at(400), "kind": "unknown", "units": 3}])
    target = {"target_low": 140, "target_high": 160, "unit": "mg/dL", "duration_minutes": 45}
    events = [
        {"kind": "meter_glucose", "value": 133, "unit": "mg/dL"},
        {"kind": "ketones", "value": 0.6},
        {"kind": "note", "text": "-felt low"},
        {"kind": "sensor_change"},
        {"kind": "temporary_target", **target},
        {"kind": "exercise", "duration_minutes": 20},
    ]
    post("events", events=[{"time": at(60 * n), **each} for n, each in enumerate(events)])
    post("activity", epochs=[{"time": at(5), "seconds": 50, "steps": 1200, "heart_rate": 88}])
    post("sleep", periods=[{"start": at(500), "end": at(940)}])
    return patient


def record(patient, kinds, unit):
    """Of the readings, those of the sensor that is followed, as in a CSV."""
    return {
        kind: [
            {name: each.get(name) for name in VALUES.split()}
            for each in stored(patient, kind, unit=unit or "mg/dL")
            if each.get("followed", True)
        ]
        for kind in kinds
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "unit"),
    [
        ("export", None),
        ("timeline.csv", "mg/dL"),
        ("timeline.csv", "mmol/L"),
        ("readings.csv", "mmol/L"),
    ],
)
def test_an_export_gives_the_same_record_elsewhere_and_nothing_new_at_home(
    glycast, in_tokyo, path, unit
):
    kinds = ["readings", *(() if path == "readings.csv" else ENTRY_TYPES)]
    file = in_tokyo.get(f"{ME}/{path}", params=unit and {**SPAN, "unit": unit}).content
    in_london, before = glycast.add_user(timezone="Europe/London"), record(in_tokyo, kinds, unit)

    result = imported(glycast, in_london, file)
    imported(glycast, in_tokyo, file)

    assert (result["rejected"], result["notes"], result["timezone"]) == ([], [], None)
    assert record(in_london, kinds, unit) == before
    assert record(in_tokyo, kinds, unit) == before


@pytest.mark.slow
def test_the_archive_keeps_both_sensors_and_leaves_deleted_entries_out(glycast, in_tokyo):
    in_tokyo.delete(f"{ME}/meals/{stored(in_tokyo, 'meals')[0]['id']}")
    other = glycast.add_user()

    result = imported(glycast, other, in_tokyo.get(f"{ME}/export").content)

    assert (result["accepted"], result["devices"]) == (12 + 18, ["Arm", "Belly"])
    assert [meal["carbs_g"] for meal in stored(other, "meals")] == [0]
