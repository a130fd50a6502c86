import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from glycast.domain.time import DAY, format_time
from tests.api.nightscout.apps import NOW, V1, V3, T, history, on_timeline, post, served, sgv
from tests.support.in_process import ME


def test_one_reading_from_two_devices_counts_once(app, patient):
    post(app, "entries", sgv(T, 120), sgv(T + 300, 125))
    post(app, "entries", sgv(T + 2, 120, "B"))
    assert on_timeline(patient, "readings", "value") == [120, 125]
    assert served(app, "entries", "device") == ["A", "A"]


@pytest.mark.slow
def test_error_codes_are_not_glucose_and_real_lows_are(app, patient):
    values = [105, 10, 37, 34, 38, "Low", "HIGH", "5.6", None]
    sent = [sgv(T + 300 * n, value) for n, value in enumerate(values)]
    answers = post(app, "entries", *sent, sgv(T - 300, 38, "xDrip-DexcomG5"))
    assert [n for n, one in enumerate(answers) if "rejected" in one] == [1, 7, 8, 9]
    assert on_timeline(patient, "readings", "value") == [105, 37, 34, 38, 40, 400]
    assert served(app, "entries", "sgv") == [400, 40, 38, 34, 37, 105]


def test_a_future_reading_is_answered_and_kept_aside(app, patient):
    for _ in range(2):
        post(app, "entries", sgv(NOW, 110), sgv(NOW + 365 * DAY, 250), "junk")
    assert served(app, "entries/current", "sgv") == [110]
    refused = patient.get(f"{ME}/uploaders/refused").json()["refused"]
    assert sorted(one["reason"][:22] for one in refused) == [
        "must be a JSON object",
        "time: is in the future",
    ]


def test_two_devices_in_one_second_are_two_sensors_and_one_device_is_an_edit(app, patient):
    post(app, "entries", sgv(T, 121))
    [second] = post(app, "entries", sgv(T, 130, "B"))
    post(app, "entries", sgv(T, 124))
    assert on_timeline(patient, "readings", "value") == [124, 130]
    assert on_timeline(patient, "readings", "sensor_name") == ["A", "B"]
    assert app.delete(f"{V1}/entries/{second['_id']}").json()["deletedCount"] == 1
    assert on_timeline(patient, "readings", "value") == [124]


def test_followers_get_what_each_of_them_can_decode(app):
    odd = {"direction": "NotComputable", "noise": 1.0, "rssi": "x", "custom": {"kept": [1]}}
    post(app, "entries", {"sgv": 107.6, "dateString": "2026-03-01T11:00:00.000+0100", **odd})
    text = app.get(f"{V1}/entries.json").text
    assert '"sgv":108,' in text
    assert '"noise":1,' in text
    [read] = json.loads(text)
    assert "rssi" not in read
    assert (read["date"], read["utcOffset"], read["custom"]) == (T * 1000, 60, {"kept": [1]})
    assert (read["dateString"], read["direction"]) == ("2026-03-01T10:00:00.000Z", "NOT COMPUTABLE")


def test_native_readings_are_served_and_no_app_undoes_a_correction(app, patient):
    native = {"unit": "mmol/L", "readings": [{"time": format_time(T - 300), "value": 5.5}]}
    patient.post(f"{ME}/readings", json=native)
    post(app, "entries", sgv(T, 200), sgv(T + 300, 210))
    patient.patch(f"{ME}/readings/{T}", json={"value": 150, "unit": "mg/dL"})
    patient.delete(f"{ME}/readings/{T + 300}")
    post(app, "entries", sgv(T, 200, direction="Flat"), sgv(T + 300, 210))
    assert served(app, "entries", "sgv") == [150, 99]
    assert served(app, f"entries/{served(app, 'entries', '_id')[1]}", "sgv") == [99]
    assert app.delete(f"{V1}/entries?find[date][$lt]={T * 1000}").json()["deletedCount"] == 0


def test_an_app_may_edit_delete_and_send_again_its_own_reading(app, patient):
    [stored] = post(app, "entries", sgv(T, 100.4, _id="A-UUID"))
    assert app.patch(f"{V3}/entries/A-UUID", json={"direction": "SingleUp"}).status_code == 200
    assert on_timeline(patient, "readings", "value") == [100.4]
    assert app.patch(f"{V3}/entries/{stored['_id']}", json={"sgv": 5}).status_code == 400
    assert served(app, f"entries/{stored['_id']}", "direction") == ["SingleUp"]
    assert app.delete(f"{V1}/entries/A-UUID").json()["deletedCount"] == 1
    assert [one["isValid"] for one in history(app, "entries")[0]] == [False]
    assert on_timeline(patient, "readings", "value") == []
    post(app, "entries", sgv(T, 100))
    assert on_timeline(patient, "readings", "value") == [100]


@pytest.mark.slow
def test_a_meter_value_is_an_event_and_not_a_reading(app, patient):
    post(app, "entries", {"type": "mbg", "mbg": 117, "date": T * 1000}, sgv(T, 140))
    assert on_timeline(patient, "events", "value") == [117]
    assert served(app, "entries/mbg", "mbg") == [117]
    assert served(app, "entries/sgv", "sgv") == [140]


@pytest.mark.slow
def test_jugglucos_largest_batch_is_stored_and_read_back_whole(app):
    sent = [sgv(NOW - 60 * n, 80 + n % 100) for n in range(10_440)]
    body = iter([gzip.compress(json.dumps(sent).encode())])
    answer = app.post(f"{V1}/entries/", content=body, headers={"Content-Encoding": "gzip"})
    assert len(answer.json()) == len(sent)
    assert served(app, "entries", "date", "find[date][$gt]=0&count=99999") == [
        one["date"] for one in sent
    ]
    assert len(app.get(f"{V1}/entries.csv?count=99999").text.splitlines()) == 4 * 24 * 60 + 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "encoding", "status"),
    [
        (gzip.compress(b" " * 17 * 2**20), "gzip", 413),
        (gzip.compress(b"[]")[:-3], "gzip", 400),
        (b"[]", "gzip", 400),
        (b"[]", "br", 415),
        (b"[" + b"{}," * 600_000 + b"{}]", "identity", 413),
        (b"[" * 5000, "identity", 400),
        (
            b'[{"sgv":100,"date":1772359200000,"x":' + b"[" * 400 + b"]" * 400 + b"}]",
            "identity",
            200,
        ),
    ],
    ids=["bomb", "cut", "not gzip", "unknown", "many", "unclosed", "deep"],
)
def test_a_body_that_cannot_be_taken_stores_nothing(app, body, encoding, status):
    answer = app.post(f"{V1}/entries", content=body, headers={"Content-Encoding": encoding})
    assert answer.status_code == status
    assert served(app, "entries", "sgv") == []


@pytest.mark.slow
def test_requests_that_share_a_commit_each_get_their_own_answer(app, glycast, patient):
    other = glycast.add_user()

    def send(n):
        time = T - 300 * (n // 2)
        if n % 3:
            return post(app, "entries", sgv(time, 100), sgv(NOW + DAY, 100))[0]["date"] // 1000
        reading = {"time": format_time(T - 300 * n), "value": 100}
        body = {"unit": "mg/dL", "readings": [reading, reading, {}]}
        answer = app.post(f"{ME}/readings", json=body, headers=other.headers).json()
        return answer["accepted"], answer["duplicates"], answer["rejected"][0]["index"]

    # Entered, so that all requests meet in one event loop.
    with app, ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(send, range(60)))
    assert answers == [T - 300 * (n // 2) if n % 3 else (1, 1, 2) for n in range(60)]
    assert [len(on_timeline(who, "readings", "id")) for who in (patient, other)] == [30, 20]


@pytest.mark.slow
def test_a_live_low_from_an_app_raises_an_alert(app, glycast, patient):
    post(app, "entries", sgv(NOW - 300, 105), sgv(NOW - 240, 10))
    glycast.run_jobs()
    assert on_timeline(patient, "alerts", "kind") == []
    for direction in ("Flat", "SingleDown"):
        post(app, "entries", sgv(NOW, 34, direction=direction))
        glycast.run_jobs()
    assert on_timeline(patient, "alerts", "kind").count("urgent_low") == 1


@pytest.mark.slow
def test_watch_faces_get_the_present_reading_in_the_patients_unit(app, patient):
    patient.patch(ME, json={"unit": "mmol/L"})
    post(app, "entries", sgv(NOW - 300, 108), sgv(NOW, 99, direction="FortyFiveDown"))
    post(app, "devicestatus", {"device": "phone", "uploader": {"battery": 81}})
    shown = app.get("/api/v2/properties").json()
    assert (shown["bgnow"]["sgvs"][0]["scaled"], shown["delta"]["display"]) == (5.5, "-0.5")
    assert (shown["direction"]["label"], shown["upbat"]["display"]) == ("↘", "81%")
    assert app.get(f"{V1}/status.json").json()["settings"]["units"] == "mmol"
