"""Two sensors are two series, and one of them at a time is followed."""

import random

import pytest

from glycast.domain.entries import Reading
from glycast.domain.ingest import Source
from glycast.domain.sensors import NamedReading, ReadingId
from glycast.domain.time import END_OF_TIME, HOUR, format_time, parse_time
from glycast.services.timeline import corrections
from glycast.services.timeline.ingest.readings import add_readings
from glycast.storage.timeline import readings
from tests.support.in_process import ME

T = parse_time("2026-03-01T00:00:00Z")
ON_SQLITE = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


def worn(name, usual, low, offset=0, pace=300, hours=5):
    times = range(0, hours * HOUR, pace)
    values = (low if 2 * HOUR <= time < 4 * HOUR else usual for time in times)
    return [NamedReading(T + t + offset, v, name) for t, v in zip(times, values, strict=True)]


def plain(named):
    return [Reading(*reading[:2]) for reading in named]


@pytest.fixture
def send(db, patient):
    def send(items, size=10_000, source=Source.API):
        for start in range(0, len(items), size):
            assert not add_readings(db, patient.user, items[start : start + size], source).rejected

    return send


@pytest.fixture
def read(db, patient):
    def read(how=readings.between):
        with db.read() as connection:
            return how(connection, patient.user.key, 0, END_OF_TIME)

    return read


@pytest.mark.slow
@ON_SQLITE
@pytest.mark.parametrize("names", [("G6", "G7"), ("", "")])
@pytest.mark.parametrize("offset", [20, 60, 150, 240, 280])
@pytest.mark.parametrize("way", ["live", "together", "one after the other"])
def test_two_sensors_give_the_same_trace_at_any_offset(send, read, names, offset, way):
    first, second = worn(names[0], 120, 62), worn(names[1], 131, 76, offset)
    if way == "one after the other":
        send(first), send(second)
    else:
        send(sorted(first + second), size=1 if way == "live" else 10_000)
    assert read() == plain(first)
    assert [series.readings for series in read(readings.by_sensor)] == [plain(first), plain(second)]


@pytest.mark.parametrize("names", [("G6", "G7"), ("", "")])
def test_two_sensors_in_one_second_are_both_kept(send, read, patient, names):
    first, second = worn(names[0], 120, 112), worn(names[1], 151, 146)
    send(sorted(first + second), size=2)
    assert read() == plain(first)
    query = {"limit": 3, "to": format_time(T + 600)}
    page = patient.get(f"{ME}/readings", params=query).json()
    rest = patient.get(f"{ME}/readings", params=query | {"cursor": page["next"]}).json()
    listed = page["readings"] + rest["readings"]
    assert [one["id"] for one in listed] == [f"{T}", f"{T}-1", f"{T + 300}", f"{T + 300}-1"]
    assert patient.delete(f"{ME}/readings/{T}-1").status_code == 204
    assert read() == plain(first)


@ON_SQLITE
@pytest.mark.parametrize("paces", [(60, 300), (300, 60), (900, 300), (60, 60)])
def test_sensors_of_any_pace_are_followed_one_at_a_time(send, read, paces):
    first, second = worn("A", 120, 62, 0, paces[0]), worn("B", 131, 76, 20, paces[1])
    send(sorted(first + second), size=25)
    assert [one for one in read() if one.time <= first[-1].time] == plain(first)


@ON_SQLITE
def test_the_second_sensor_takes_over_only_after_a_real_silence(send, read):
    first, second = worn("A", 120, 120, hours=1), worn("B", 131, 131, 60, hours=2)
    del first[4]
    send(sorted(first + second), size=1)
    assert read() == plain(first + second[14:])


@ON_SQLITE
def test_apps_that_take_turns_with_one_sensor_make_one_whole_trace(send, read):
    dice, truth = random.Random(1), worn("", 120, 62)
    for reading in truth:
        for app in dice.sample(["xDrip", "Loop"], dice.choice([1, 2])):
            send([reading._replace(device=app)])
    assert [one.time for one in read()] == [one.time for one in truth]


@ON_SQLITE
@pytest.mark.parametrize("pace", [60, 120, 180, 300, 900])
def test_one_noisy_sensor_with_gaps_stays_one(send, read, pace):
    dice, value, sent = random.Random(pace), 150, []
    for step in range(600):
        value = min(max(value + dice.gauss(0, pace / 60), 40), 400)
        if dice.random() > 0.1:
            sent.append(Reading(T + step * pace + dice.randint(0, 3), value + dice.gauss(0, 2)))
    send(sent, size=40)
    assert read() == sent


def test_deleting_a_sensors_readings_lets_the_other_stand_in(db, patient, send, read):
    first, second = worn("A", 120, 62)[:3], worn("B", 131, 76, 60)[:3]
    send(first), send(second)
    for reading in first:
        corrections.delete_reading(db, patient.user, ReadingId(reading.time))
    assert read() == plain(second)


def test_a_file_fills_a_phones_gaps_and_never_displaces_it(send, read):
    live, exported = worn("", 120, 120, hours=1), worn("", 126, 126, 100, hours=2)
    send(exported, source=Source.IMPORT), send(live)
    assert read() == plain(live + exported[13:])


@ON_SQLITE
@pytest.mark.parametrize(("seconds", "mg_dl"), [(20, 118), (20, 60), (100, 45), (-130, 190)])
@pytest.mark.parametrize("keeps_its_beat", [False, True])
def test_one_stray_reading_is_no_second_sensor(send, read, seconds, mg_dl, keeps_its_beat):
    sent = plain(worn("", 120, 120, hours=1))
    send(sent)
    last = sent[-1].time
    stray = Reading(last + seconds, mg_dl)
    beat = max(last, stray.time) if keeps_its_beat else last
    for reading in (stray, *(Reading(beat + 300 * n, 115 - 3 * n) for n in range(1, 4))):
        send([reading])
        sent = sorted([*sent, reading])
        assert read() == sent


@ON_SQLITE
def test_a_sensor_that_is_named_is_never_taken_for_two(send, read):
    sent = [NamedReading(T + 2 * n, 100 + 40 * (n % 2) + 2 * n, "G7") for n in range(8)]
    send(sent, size=1)
    assert read() == plain(sent)
