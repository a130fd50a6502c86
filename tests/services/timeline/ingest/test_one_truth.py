from dataclasses import replace
from itertools import permutations

import pytest

from glycast.domain.entries import Dose, DoseKind, Meal, Reading
from glycast.domain.ingest import Sent, Source
from glycast.domain.sensors import ReadingId
from glycast.domain.time import END_OF_TIME, parse_time
from glycast.services.timeline import corrections
from glycast.services.timeline.ingest import entries as ingest_entries
from glycast.services.timeline.ingest import readings as ingest_readings
from glycast.services.timeline.ingest.undo import undo_import
from glycast.storage.timeline import entries, readings

T = parse_time("2026-03-01T10:00:00Z")
API, LOG, APP = (Source.API, ""), (Source.LOG, ""), (Source.NIGHTSCOUT, "loop")
FILE_A, FILE_B = (Source.IMPORT, "a"), (Source.IMPORT, "b")


class Timeline:
    def __init__(self, db, user):
        self.db, self.user = db, user

    def send(self, origin, *items):
        with self.db.write() as connection:
            if isinstance(items[0], Reading):
                return ingest_readings.store_readings(connection, self.user, items, *origin)
            sent = [item if isinstance(item, Sent) else Sent(item) for item in items]
            kind = type(sent[0].entry)
            return ingest_entries.store_entries(connection, self.user, kind, sent, *origin)

    def undo(self, origin):
        with self.db.write() as connection:
            return undo_import(connection, self.user, origin[1])

    def of(self, table):
        with self.db.read() as connection:
            return table.between(connection, self.user.key, 0, END_OF_TIME)

    def meal_id(self):
        with self.db.read() as connection:
            return entries.meals.page(connection, self.user.key, (0, ""), END_OF_TIME, 1)[0].id


@pytest.fixture
def timeline(db, patient):
    return Timeline(db, patient.user)


@pytest.mark.parametrize("file_first", [True, False])
def test_an_export_without_seconds_in_mmol_repeats_the_live_readings(timeline, file_first):
    live = [Reading(T + 47 + 60 * n, 100) for n in range(5)]
    exported = [Reading(T + 60 * n, 100.89) for n in range(5)]
    batches = [(API, live), (FILE_A, exported)]
    results = [timeline.send(o, *sent) for o, sent in (batches[::-1] if file_first else batches)]
    assert [(result.accepted, result.duplicates) for result in results] == [(5, 0), (0, 5)]
    assert timeline.undo(FILE_A).readings == 0
    assert timeline.of(readings) == live


def test_flat_one_minute_readings_are_all_kept(timeline):
    assert timeline.send(API, *(Reading(T + 58 * n, 100) for n in range(10))).accepted == 10
    assert timeline.send(FILE_A, *(Reading(T - 60 * n, 100) for n in range(1, 11))).accepted == 10


@pytest.mark.parametrize("order", list(permutations([FILE_A, FILE_B])))
def test_a_reading_stays_until_the_last_import_that_holds_it_is_undone(timeline, order):
    own = {FILE_A: Reading(T, 100), FILE_B: Reading(T + 600, 120)}
    both = Reading(T + 300, 110)
    for origin, reading in own.items():
        timeline.send(origin, reading, both)
    assert timeline.undo(order[0]).readings == 1
    assert timeline.of(readings) == sorted([both, own[order[1]]])
    assert timeline.undo(order[1]).readings == 2
    assert timeline.of(readings) == []


def test_a_corrected_imported_reading_that_a_phone_sent_too_survives_the_undo(timeline):
    timeline.send(FILE_A, Reading(T, 100))
    corrections.correct_reading(timeline.db, timeline.user, ReadingId(T), 140)
    assert timeline.send(API, Reading(T + 40, 100)).duplicates == 1
    timeline.undo(FILE_A)
    assert timeline.of(readings) == [Reading(T, 140)]


@pytest.mark.parametrize("order", list(permutations([API, APP, FILE_A])))
def test_two_equal_meals_by_three_routes_are_two_meals(timeline, order):
    for origin in order:
        meal = Meal(T, 30) if origin == FILE_A else Meal(T + 42, 30.4)
        timeline.send(origin, *(Sent(meal, f"{origin[0]}-{n}") for n in range(2)))
        assert len(timeline.of(entries.meals)) == 2
    assert timeline.undo(FILE_A).entries == 0
    assert timeline.of(entries.meals) == [Meal(T + 42, 30.4)] * 2


@pytest.mark.parametrize("order", list(permutations([FILE_A, FILE_B])))
def test_a_meal_stays_until_the_last_import_that_holds_it_is_undone(timeline, order):
    assert [timeline.send(origin, Meal(T, 30)).accepted for origin in (FILE_A, FILE_B)] == [1, 0]
    assert [timeline.undo(origin).entries for origin in order] == [0, 1]
    assert timeline.of(entries.meals) == []


def test_a_correction_outlives_a_second_import_and_the_undoing_of_the_first(timeline):
    timeline.send(FILE_A, Meal(T, 30))
    corrections.correct_entry(
        timeline.db, timeline.user, Meal, timeline.meal_id(), lambda m: replace(m, carbs_g=55)
    )
    assert timeline.send(FILE_B, Meal(T, 30)).duplicates == 1
    timeline.undo(FILE_A)
    assert timeline.of(entries.meals) == [Meal(T, 55)]


def test_importing_again_does_not_bring_back_a_deleted_meal(timeline):
    timeline.send(FILE_A, Meal(T, 30))
    corrections.delete_entry(timeline.db, timeline.user, Meal, timeline.meal_id())
    assert timeline.send(FILE_B, Meal(T, 30)).accepted == 0
    timeline.undo(FILE_A)
    assert timeline.of(entries.meals) == []


def test_a_spoken_dose_gives_way_to_a_file_and_returns_when_that_is_undone(timeline):
    spoken, pumped = Dose(T + 600, DoseKind.UNKNOWN, 4), Dose(T, DoseKind.BOLUS, 4.1)
    timeline.send(LOG, spoken)
    timeline.send(FILE_A, pumped)
    assert timeline.of(entries.doses) == [pumped]
    timeline.undo(FILE_A)
    assert timeline.of(entries.doses) == [spoken]


@pytest.mark.parametrize(
    ("origin", "second", "meals"),
    [
        (APP, Meal(T + 59, 50.5), 1),
        (APP, Meal(T + 60, 50), 2),
        (APP, Meal(T, 51), 2),
        (LOG, Meal(T + 1, 50), 2),
        (API, Meal(T + 1, 50), 2),
    ],
)
def test_the_tolerances_for_a_meal(timeline, origin, second, meals):
    timeline.send(API, Meal(T, 50))
    timeline.send(origin, second)
    assert len(timeline.of(entries.meals)) == meals


def test_an_undo_in_slices_reaches_every_reading(timeline, monkeypatch):
    monkeypatch.setattr("glycast.services.timeline.ingest.undo.READINGS_PER_SLICE", 4)
    timeline.send(FILE_A, *(Reading(-(10**8) + 300 * n, 100) for n in range(10)))
    slices, start = [], -END_OF_TIME
    while start is not None:
        with timeline.db.write() as connection:
            removed, _, start = undo_import(connection, timeline.user, "a", start)
        slices.append(removed)
    assert slices == [4, 4, 2]


@pytest.mark.parametrize("is_corrected", [False, True])
def test_a_dose_of_unknown_kind_gives_way_to_a_named_one(timeline, is_corrected):
    unknown, named = Dose(T, DoseKind.UNKNOWN, 20), Dose(T + 9, DoseKind.LONG_ACTING, 20)
    timeline.send(API, Sent(unknown, "one"))
    if is_corrected:
        unknown = replace(unknown, brand="Mine")
        corrections.correct_entry(timeline.db, timeline.user, Dose, "one", lambda _: unknown)
    assert timeline.send(APP, named).duplicates == 1
    assert timeline.of(entries.doses) == [replace(named, brand=unknown.brand)]


def test_an_imported_reading_from_before_1970_can_be_the_newest(timeline):
    timeline.send(FILE_A, Reading(-600, 100), Reading(-300, 110))
    with timeline.db.read() as connection:
        assert readings.newest(connection, timeline.user.key, END_OF_TIME) == Reading(-300, 110)
