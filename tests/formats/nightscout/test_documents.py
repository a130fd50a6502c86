from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glycast.domain.entries import Dose, DoseKind, Event, EventKind, Meal
from glycast.domain.errors import InvalidInputError
from glycast.domain.nightscout import Collection
from glycast.formats.nightscout.documents import complete, for_v3
from glycast.formats.nightscout.entries import as_upload, read_entry
from glycast.formats.nightscout.fields import as_json
from glycast.formats.nightscout.queries import v1_search, v3_search
from glycast.formats.nightscout.times import iso, milliseconds
from glycast.formats.nightscout.treatments import read_treatment

T = 1772359200
RATE = DoseKind.BASAL_RATE
_TWO_INSULINS = '[{"insulin":"FIASP","units":4},{"insulin":"Lantus","units":18}]'
_TRIO = {"enteredBy": "Trio", "eventType": "Carb Correction", "carbs": 12, "fat": 0, "protein": 0}


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ({"eventType": "<none>", "carbs": 45, "insulin": 0}, [Meal(T, 45)]),
        ({"carbs": "40", "fat": 12, "foodType": "pasta"}, [Meal(T, 40, None, 12, "pasta")]),
        ({"carbs": 30, "preBolus": 15}, [Meal(T + 900, 30)]),
        ({"carbs": -10}, []),
        ({"carbs": 30, "isValid": False}, []),
        ({"insulin": 0.7, "type": "PRIMING"}, []),
        ({"insulin": 20, "isBasalInsulin": True}, [Dose(T, DoseKind.LONG_ACTING, 20)]),
        (
            {
                "enteredBy": "Juggluco",
                "notes": "Long-Acting",
                "insulin": 18,
                "insulinType": "Night",
            },
            [Dose(T, DoseKind.LONG_ACTING, 18, brand="Night")],
        ),
        (
            {"insulin": 22, "insulinInjections": _TWO_INSULINS},
            [
                Dose(T, DoseKind.BOLUS, 4, brand="FIASP"),
                Dose(T, DoseKind.LONG_ACTING, 18, brand="Lantus"),
            ],
        ),
        (
            {"app": "Juggluco", "notes": "Long-Acting", "insulin": 18, "insulinType": "Night"},
            [Dose(T, DoseKind.LONG_ACTING, 18, brand="Night")],
        ),
        ({"insulin": 30, "insulinInjections": _TWO_INSULINS}, [Dose(T, DoseKind.UNKNOWN, 30)]),
        ({"insulin": 9, "enteredBy": "xDrip NFC scan @ 10:00"}, [Dose(T, DoseKind.UNKNOWN, 9)]),
        ({"insulin": 20, "notes": "Lantus, late"}, [Dose(T, DoseKind.UNKNOWN, 20)]),
        ({"insulin": 2, "notes": "Fiasp after a long walk"}, [Dose(T, DoseKind.BOLUS, 2)]),
        ({"eventType": "Note", "notes": "PumpSuspend"}, [Dose(T, RATE, None, 0)]),
        ({"eventType": "Note", "notes": "Default", "originalProfileName": "Default"}, []),
        ({"eventType": "Temp Basal", "temp": "percentage", "rate": 50, "duration": 30}, []),
        ({"eventType": "Combo Bolus", "enteredinsulin": 3}, [Dose(T, DoseKind.BOLUS, 3)]),
        (
            {"eventType": "Temp Basal", "absolute": 0, "duration": 30, "insulin": 0.1},
            [Dose(T, RATE, None, 0, 30)],
        ),
        ({"eventType": "Temp Basal", "duration": 0}, [Dose(T, RATE, None, 0, 0)]),
        ({"eventType": "Temp Basal", "temp": "percent", "rate": 50, "duration": 30}, []),
        (
            {"eventType": "BG Check", "glucose": "5.5", "units": "mmol"},
            [Event(T, EventKind.METER_GLUCOSE, 99.09)],
        ),
        ({"glucoseType": "Finger", "glucose": 5555, "carbs": 15}, [Meal(T, 15)]),
        ({"eventType": "BG Check", "glucose": 5.5}, [Event(T, EventKind.METER_GLUCOSE, 99.09)]),
        (_TRIO | {"id": "shared by the equivalents"}, []),
        (_TRIO | {"id": "eaten", "foodType": ""}, [Meal(T, 12)]),
        (_TRIO | {"id": "eaten", "fat": 20}, [Meal(T, 12, None, 20)]),
        # Before 0.5 Trio gave no id, and a shortcut's meal had no `foodType`.
        (_TRIO, [Meal(T, 12)]),
        (
            {"eventType": "Combo Bolus", "enteredinsulin": 1, "duration": 45},
            [Dose(T, DoseKind.BOLUS, 1)],
        ),
        (
            {
                "eventType": "Combo Bolus",
                "enteredinsulin": 5,
                "insulin": 3,
                "duration": 30,
                "carbs": 60,
            },
            [Meal(T, 60), Dose(T, DoseKind.BOLUS, 5)],
        ),
        ({"insulin": 2, "type": "square", "duration": 60}, [Dose(T, DoseKind.BOLUS, 2)]),
        (
            {"eventType": "Carb Correction", "carbs": 30, "duration": 30, "fat": 9},
            [Meal(T, 30, None, 9)],
        ),
        ({"eventType": "Note", "notes": "PumpResume"}, [Dose(T, RATE, None, 0, 0)]),
        (
            {"eventType": "OpenAPS Offline", "mode": "SUSPENDED_BY_PUMP", "duration": 2**31 - 1},
            [Dose(T, RATE, None, 0, 1440)],
        ),
        ({"eventType": "OpenAPS Offline", "mode": "DISABLED_LOOP", "duration": 60}, []),
        (
            {
                "eventType": "Temp Basal",
                "rate": 2,
                "duration": 4,
                "durationInMilliseconds": 270_000,
            },
            [Dose(T, RATE, None, 2, 4.5)],
        ),
        ({"eventType": "Sensor Start"}, [Event(T, EventKind.SENSOR_CHANGE)]),
        ({"eventType": "Site Change"}, [Event(T, EventKind.SITE_CHANGE)]),
        (
            {"eventType": "Temporary Target", "duration": 60, "notes": "run", "targetTop": 8},
            [Event(T, EventKind.TEMPORARY_TARGET, None, None, "run", 60, 144.13, 144.13)],
        ),
        (
            {"eventType": "Temporary Target Cancel"},
            [Event(T, EventKind.TEMPORARY_TARGET, duration_minutes=0)],
        ),
        (
            {
                "eventType": "Temporary Override",
                "reason": "Ill",
                "durationType": "indefinite",
                "correctionRange": [100, 120],
                "insulinNeedsScaleFactor": 1.2,
            },
            [Event(T, EventKind.OVERRIDE, None, None, "Ill, insulin needs 120%", None, 100, 120)],
        ),
        (
            {"eventType": "Exercise", "enteredBy": "Trio", "duration": 43200},
            [Event(T, EventKind.OVERRIDE)],
        ),
        (
            {"eventType": "Exercise", "duration": 45},
            [Event(T, EventKind.EXERCISE, duration_minutes=45)],
        ),
    ],
)
def test_what_each_apps_treatment_means(said, meant):
    assert read_treatment({"created_at": "2026-03-01T11:00:00+0100", **said}) == meant


def test_numbers_sent_as_text_are_served_as_numbers():
    sent = {"carbs": "20", "fat": "", "protein": "7.5", "duration": "30", "glucose": "n/a"}
    complete(Collection.TREATMENTS, sent, T * 1000)
    kept = {field: sent.get(field) for field in ("carbs", "fat", "protein", "duration", "glucose")}
    assert kept == {"carbs": 20, "fat": None, "protein": 7.5, "duration": 30, "glucose": "n/a"}


@pytest.mark.parametrize(
    ("collection", "stored", "decodable"),
    [
        (
            Collection.TREATMENTS,
            {"glucose": "n/a", "pumpId": "A7", "splitNow": "60", "durationInMilliseconds": 9.6},
            {"splitNow": 60, "durationInMilliseconds": 10},
        ),
        (Collection.TREATMENTS, {"date": T * 1000 - 500}, {"date": T * 1000}),
        (Collection.FOOD, {"carbs": "12.4", "fat": "", "gi": "2"}, {"carbs": 12, "gi": 2}),
    ],
)
def test_v3_gives_each_field_in_the_type_that_aaps_decodes(collection, stored, decodable):
    shown = for_v3(collection, (T * 1000, 1, as_json(stored | {"_id": "x"})))
    assert {field: shown[field] for field in stored if field in shown} == decodable


@given(st.integers(2 * 10**11, 4 * 10**12))
def test_a_time_is_spelt_as_the_calendar_has_it_and_reads_back(ms):
    moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=ms)
    assert iso(ms) == moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    assert milliseconds(iso(ms)) == milliseconds(ms) == ms


_FIELDS = [
    "date",
    "dateString",
    "created_at",
    "eventTime",
    "sgv",
    "sgvExact",
    "mbg",
    "type",
    "direction",
    "noise",
    "device",
    "_id",
    "carbs",
    "insulin",
    "preBolus",
    "insulinInjections",
    "eventType",
    "duration",
    "rate",
    "glucose",
    "notes",
    "timestamp",
    "utcOffset",
]
_VALUES = st.one_of(
    st.sampled_from([None, True, [], {}, "", "nan", "1e999", 1e308, -1e308, "Temp Basal", "mbg"]),
    st.sampled_from(["0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00", "[1]", "[{}]"]),
    st.integers(-(2**63), 2**63 - 1),
    st.floats(allow_nan=False, allow_infinity=False),
    st.text(max_size=5),
)


@settings(max_examples=400)
@given(st.dictionaries(st.sampled_from(_FIELDS), _VALUES, max_size=3))
def test_a_document_is_read_or_refused_and_never_crashes(faults):
    document = {"date": T * 1000, "sgv": 100, "carbs": 10, "_id": "x"} | faults
    for read in (read_entry, read_treatment, as_upload):
        with suppress(ValueError):
            read(dict(document))
    for collection in Collection:
        stored = dict(document)
        try:
            time_ms = complete(collection, stored, T * 1000)
        except ValueError:
            continue
        shown = for_v3(collection, (time_ms, 1, as_json(stored | {"_id": "x"})))
        assert type(shown["date"]) is int


_STEPS = st.sampled_from(
    ["date", "sgv", "id", "$or", "$and", "0", "", "$gt", "$in", "$regex", "$x"]
)


@settings(max_examples=400)
@given(st.lists(st.tuples(st.lists(_STEPS, max_size=4), _VALUES.map(str)), min_size=1, max_size=3))
def test_a_query_is_refused_or_becomes_a_filter(parts):
    v1 = [("find" + "".join(f"[{step}]" for step in steps), value) for steps, value in parts]
    v3 = [("".join(steps), value) for steps, value in parts]
    for parse, parameters in ((v1_search, v1), (v3_search, v3)):
        with suppress(InvalidInputError):
            search = parse(Collection.ENTRIES, parameters)
            assert search.filters
            search.span_ms(), search.named()
            assert all(
                one.holds({"date": T * 1000, "sgv": 9}) in (True, False) for one in search.filters
            )
