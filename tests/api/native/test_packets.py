"""Barcodes, labels and other photos in a meal log."""

import base64
import io
import json
import zipfile

import pytest
from PIL import ExifTags, Image, ImageFilter
from sqlalchemy import func, select

from glycast.domain.time import DAY, now
from glycast.storage.packets.log_packets import log_packets
from tests.support import packet_photos
from tests.support.in_process import ME
from tests.support.meal_logs import SAID, confirm, drafted, on_timeline
from tests.support.open_food_facts_mock import open_food_facts_mock
from tests.support.packet_photos import GRANOLA, saved

pytestmark = pytest.mark.slow
on_sqlite = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)

BISCUITS, COLA, MISTYPED, UNLISTED = (f"20000000000{end}" for end in ("15", "22", "39", "46"))


def product(name, carbs, fat, protein, kcal, **sizes):
    names = ("carbohydrates", "fat", "proteins", "energy-kcal")
    figures = {f"{n}_100g": v for n, v in zip(names, (carbs, fat, protein, kcal), strict=True)}
    return {"product_name": name, "brands": "Acme", "nutriments": figures, **sizes}


PRODUCTS = {
    BISCUITS: product("Oat biscuits", 64, 20, 7, 470, product_quantity=300, serving_quantity=25),
    COLA: product("Cola", 10.6, 0, 0, 42, quantity="330 ml", product_quantity="330"),
    MISTYPED: product("Rice cakes", 8.1, 3, 8, 385),
}


@pytest.fixture
def foods_online(glycast):
    with open_food_facts_mock(PRODUCTS) as mock:
        glycast.settings = glycast.settings.model_copy(update={"open_food_facts_url": mock.url})
        yield mock


def photographed(glycast, patient, photo, text="", path="logs"):
    photo = photo if isinstance(photo, bytes) else saved(photo)
    form = {"files": {"photo": ("a.jpg", photo)}, "data": {"text": text, "time": SAID}}
    answer = patient.post(f"{ME}/{path}", **form)
    assert answer.status_code == 202, answer.text
    glycast.run_jobs()
    return patient.get(f"{ME}/logs/{answer.json()['id']}").json()


def asked(log):
    return " ".join(question["text"] for question in log["questions"])


def own_foods(patient):
    return [
        (f["name"], f["grams"], f["carbs_g"]) for f in patient.get(f"{ME}/foods").json()["foods"]
    ]


@on_sqlite
def test_a_typed_barcode_takes_the_amount_beside_it(glycast, patient, foods_online):
    carbs_by_text = {
        f"50 g of {BISCUITS}": 32,
        f"{BISCUITS} 2 servings": 32,
        f"barcode {BISCUITS}, half the pack": 96,
        f"50g oat biscuits {BISCUITS}": 32,
        f"zwei Portionen {BISCUITS}": 32,
        COLA: 35,
        f"{COLA} half an hour ago": 35,
        f"{COLA} but left half": 17.5,
        f"2 x {COLA}": 70,
        f"{COLA} and 25 g {BISCUITS}": 51,
    }
    logs = {text: drafted(glycast, patient, text) for text in carbs_by_text}
    assert {text: log["meal"]["carbs_g"] for text, log in logs.items()} == carbs_by_text
    assert {text: asked(log) for text, log in logs.items() if asked(log)} == {}


@on_sqlite
def test_the_other_words_keep_their_meaning(glycast, patient, foods_online):
    apple = drafted(glycast, patient, "an apple")["meal"]["carbs_g"]
    log = drafted(
        glycast, patient, f"50 g {BISCUITS} and an apple ten minutes ago, took 4 units of Humalog"
    )
    assert log["meal"]["carbs_g"] == pytest.approx(32 + apple)
    assert (log["meal"]["time"], log["doses"][0]["units"]) == ("2026-03-01T07:50:00Z", 4)
    assert "zorb" not in json.dumps(log).lower()


def test_a_photo_of_a_barcode_is_credited_and_confirmed(glycast, patient, foods_online):
    log = photographed(glycast, patient, packet_photos.barcode(BISCUITS), "2 servings")
    [item] = log["meal"]["items"]
    assert (item["food"], item["grams"], item["source"]) == (
        "Acme Oat biscuits",
        50,
        "open_food_facts",
    )
    assert "Open Food Facts" in log["food_table"]
    assert confirm(patient, log, {}).is_success
    assert on_timeline(patient, "meals", "carbs_g", "description") == [(32, "Acme Oat biscuits")]


def test_only_the_code_is_sent_and_only_once_a_month(glycast, patient, foods_online, set_clock):
    drafted(glycast, patient, f"50 g {BISCUITS} and 4 units")
    drafted(glycast, patient, f"60 g 0{BISCUITS}")
    [(path, headers)] = foods_online.requests
    assert path.startswith(f"/api/v2/product/{BISCUITS}?fields=") and "&" not in path
    assert set(headers) <= {"Host", "User-Agent", "Accept", "Accept-Encoding", "Connection"}
    set_clock(now() + 31 * DAY)
    foods_online.is_down = True
    assert drafted(glycast, patient, f"100 g {BISCUITS}")["meal"]["carbs_g"] == 64
    assert len(foods_online.requests) == 2


@on_sqlite
def test_whatever_is_not_known_of_a_barcode_is_asked(glycast, patient, foods_online):
    question_by_text = {
        BISCUITS: "How much did you have of “Acme Oat biscuits”?",
        f"3 of these {BISCUITS}": "How much did you have",
        f"a bowl of oat biscuits {BISCUITS}": "How much did you have",
        f"5000 g {BISCUITS}": "How much did you have",
        f"didn't drink {COLA}": "Did you have",
        f"100 g {MISTYPED}": "do not add up",
        f"100 g {UNLISTED}": "does not know the barcode",
        "100 g 2000000000016": "a digit is wrong",
        f"50 g rice {BISCUITS}": "this packet?",
    }
    for text, question in question_by_text.items():
        assert question in asked(drafted(glycast, patient, text)), text
    foods_online.is_down = True
    log = drafted(glycast, patient, "100 ml 96385074")
    assert ("did not answer" in asked(log), log["meal"]["carbs_g"]) == (True, None)


@on_sqlite
def test_a_server_that_looks_nothing_up_says_so(glycast, patient):
    assert "does not look barcodes up" in asked(drafted(glycast, patient, f"50 g {BISCUITS}"))


@on_sqlite
def test_a_label_is_read_and_saved_without_replacing_a_food(glycast, patient):
    patient.post(f"{ME}/foods", json={"name": "granola", "carbs_g": 20, "grams": 40})
    for text in ("60 g granola", "30 g of granola"):
        log = photographed(glycast, patient, packet_photos.label(), text, "logs/upload")
    [item] = log["meal"]["items"]
    assert (item["carbs_g"], item["source"], asked(log)) == (18.3, "label", "")
    assert own_foods(patient) == [("granola", 40, 20), ("granola 2", 45, 27.5)]


@on_sqlite
def test_a_label_that_does_not_add_up_is_asked_about_and_not_saved(glycast, patient):
    rows = [("Carbohydrate", "31.0g") if "Carb" in row[0] else row[:2] for row in GRANOLA]
    log = photographed(glycast, patient, packet_photos.label(rows), "100 g")
    assert "read as 31 g of carbs in 100 g" in asked(log)
    assert own_foods(patient) == []


@on_sqlite
def test_a_label_teaches_the_barcode_beside_it(glycast, patient, foods_online):
    back = Image.new("RGB", (1100, 1000), "white")
    back.paste(packet_photos.label())
    back.paste(packet_photos.barcode(UNLISTED), (0, 580))
    assert photographed(glycast, patient, back, "one serving")["meal"]["carbs_g"] == 27.5
    assert drafted(glycast, patient, f"100 g {UNLISTED}")["meal"]["carbs_g"] == 61


def test_a_plate_stays_with_its_meal_without_its_location(glycast, patient):
    exif = Image.Exif()
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (51.0, 30.0, 0.0)}
    sent = saved(packet_photos.plate(), exif=exif, comment="Home")
    log = photographed(glycast, patient, sent, "an apple")
    assert (log["has_photo"], log["error"], asked(log)) == (True, None, "")
    assert photographed(glycast, patient, sent, "an apple")["id"] == log["id"]
    confirm(patient, log, {})
    address = f"{ME}/logs/{log['id']}/photo"
    kept = patient.get(address).content
    assert not Image.open(io.BytesIO(kept)).getexif() and b"Home" not in kept
    assert glycast.add_user().get(address).status_code == 404
    with zipfile.ZipFile(io.BytesIO(patient.get(f"{ME}/export").content)) as archive:
        assert (
            base64.b64decode(json.loads(archive.read("tables/log_packets.jsonl"))["photo"]) == kept
        )
    patient.delete(address)
    assert patient.get(address).status_code == 404
    assert len(on_timeline(patient, "meals", "carbs_g")) == 1


def test_a_discarded_log_takes_its_photo_with_it(glycast, patient):
    log = photographed(glycast, patient, packet_photos.plate())
    assert "No barcode or nutrition label" in asked(log)
    patient.delete(f"{ME}/logs/{log['id']}")
    with glycast.db.read() as connection:
        assert connection.scalar(select(func.count()).select_from(log_packets)) == 0


BAD_PHOTOS = {
    "damaged": lambda: saved(packet_photos.label())[:3000],
    "too large": lambda: saved(Image.new("1", (9000, 9000)), "PNG"),
    "blurred": lambda: saved(packet_photos.label().filter(ImageFilter.GaussianBlur(9))),
}


@on_sqlite
@pytest.mark.parametrize("cause", BAD_PHOTOS)
def test_a_bad_photo_gets_its_cause_and_its_words_are_kept(glycast, patient, cause):
    log = photographed(glycast, patient, BAD_PHOTOS[cause](), "150 g, and took 4 units of Humalog")
    assert cause in log["error"] and cause in asked(log)
    assert (log["status"], log["doses"][0]["units"]) == ("draft", 4)
    # The weight of a food that is not known must not pass for its carbs.
    assert log["meal"]["carbs_g"] is None


@on_sqlite
def test_a_bad_photo_alone_is_refused_or_fails(glycast, patient):
    for cause, status in (("damaged", 422), ("too large", 413)):
        answer = patient.post(f"{ME}/logs", files={"photo": ("a", BAD_PHOTOS[cause]())})
        assert (answer.status_code, cause in answer.text) == (status, True)
    log = photographed(glycast, patient, BAD_PHOTOS["blurred"]())
    assert (log["status"], "blurred" in log["error"]) == ("failed", True)


@on_sqlite
def test_generated_clients_get_one_body_for_each_operation(patient):
    document = patient.get("/openapi.json").json()
    posts = (
        document["paths"][f"/v1/patients/{{patient_id}}/{p}"]["post"]
        for p in ("logs", "logs/upload")
    )
    bodies = [list(post["requestBody"]["content"]) for post in posts]
    assert bodies == [["application/json"], ["multipart/form-data"]]
    assert document["components"]["schemas"]["LogForm"]["properties"]["audio"]["format"] == "binary"
