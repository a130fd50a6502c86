import pytest

from tests.support.in_process import ME

T, LATER = "2026-03-01T07:40:00Z", "2026-03-01T09:00:00Z"
KINDS = [
    ("meals", "meals", {"time": T, "carbs_g": 30, "fat_g": 4.5}, {"carbs_g": 45}),
    ("doses", "doses", {"time": T, "kind": "bolus", "units": 4, "brand": "Fiasp"}, {"units": 4.5}),
    ("doses", "doses", {"time": T, "kind": "basal_rate", "units_per_hour": 0}, {"time": LATER}),
    ("activity", "epochs", {"time": T, "seconds": 60, "steps": 90.0}, {"heart_rate": 120}),
    ("sleep", "periods", {"start": T, "end": LATER}, {"start": "2026-03-01T01:00:00Z"}),
    (
        "events",
        "events",
        {"time": T, "kind": "meter_glucose", "value": 99, "unit": "mg/dL"},
        {"value": 90, "unit": "mg/dL"},
    ),
    ("events", "events", {"time": T, "kind": "note", "text": "<b>ill</b>"}, {"text": "better"}),
]


def counts(answer):
    body = answer.json()
    return body["accepted"], body["duplicates"], len(body["rejected"])


@pytest.mark.slow
@pytest.mark.parametrize(("path", "key", "item", "change"), KINDS)
def test_an_entry_is_stored_once_corrected_and_deleted(patient, path, key, item, change):
    def send():
        return counts(patient.post(f"{ME}/{path}", json={key: [item]}))

    def listed():
        return patient.get(f"{ME}/{path}").json()[key]

    assert (send(), send()) == ((1, 0, 0), (0, 1, 0))
    [entry] = listed()
    assert entry.items() >= item.items()
    corrected = patient.patch(f"{ME}/{path}/{entry['id']}", json=entry | change).json()
    assert corrected == entry | change | {"version": corrected["version"]}
    assert corrected["version"] > entry["version"]
    assert (send(), listed()) == ((0, 1, 0), [corrected])
    assert patient.delete(f"{ME}/{path}/{entry['id']}").status_code == 204
    assert (send(), listed()) == ((0, 0, 1), [])


def test_equal_meals_with_their_own_ids_stay_two(patient):
    body = {"meals": [{"id": id_, "time": T, "carbs_g": 20} for id_ in ("a/1", 2)]}
    assert counts(patient.post(f"{ME}/meals", json=body)) == (2, 0, 0)
    assert counts(patient.post(f"{ME}/meals", json=body)) == (0, 2, 0)
    first = patient.get(f"{ME}/meals?limit=1").json()
    second = patient.get(f"{ME}/meals", params={"cursor": first["next"]}).json()
    assert [meal["id"] for meal in first["meals"] + second["meals"]] == ["2", "a/1"]
    assert patient.patch(f"{ME}/meals/a/1", json={"carbs_g": 25}).json()["carbs_g"] == 25


def test_an_id_used_for_other_values_is_not_acknowledged(patient):
    body = {"meals": [{"id": "a", "time": T, "carbs_g": grams} for grams in (20, 60)]}
    assert counts(patient.post(f"{ME}/meals", json=body)) == (1, 0, 1)


@pytest.mark.parametrize(
    ("path", "key", "item", "field"),
    [
        ("meals", "meals", {"time": T, "carbs_g": -1}, "carbs_g"),
        ("meals", "meals", {"time": T, "carbs_g": 1, "description": "a\0b"}, "description"),
        ("doses", "doses", {"time": T, "kind": "bolus"}, "units"),
        ("doses", "doses", {"time": T, "kind": "bolus", "units": 200}, "units"),
        ("doses", "doses", {"time": T, "kind": "basal_rate", "units": 1}, "units_per_hour"),
        ("doses", "doses", {"time": T, "kind": "fast", "units": 1}, "kind"),
        ("activity", "epochs", {"time": T, "seconds": 60, "steps": 10**30}, "steps"),
        ("sleep", "periods", {"start": LATER, "end": T}, "end"),
        ("events", "events", {"time": T, "kind": "meter_glucose", "value": 99}, "unit"),
    ],
)
def test_a_bad_entry_is_rejected_with_its_field(patient, path, key, item, field):
    [rejection] = patient.post(f"{ME}/{path}", json={key: [item]}).json()["rejected"]
    assert rejection["reason"].startswith(f"{field}:")


@pytest.mark.parametrize("change", [{"carbs": 40}, {"carbs_g": None}, {"carbs_g": 5000}])
def test_a_bad_correction_changes_nothing(patient, change):
    patient.post(f"{ME}/meals", json={"meals": [{"id": "a", "time": T, "carbs_g": 20}]})
    assert patient.patch(f"{ME}/meals/a", json=change).status_code == 422
    assert patient.get(f"{ME}/meals").json()["meals"][0]["carbs_g"] == 20
