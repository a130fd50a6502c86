"""Pump apps dose on the treatments that they download."""

import pytest

from glycast.domain.entries import Dose, DoseKind, Meal
from glycast.domain.ingest import Sent, Source
from glycast.services.timeline.ingest.entries import add_entries
from tests.api.nightscout.apps import (
    V1,
    V3,
    T,
    history,
    new_app,
    on_timeline,
    post,
    served,
    treatment,
)
from tests.support.in_process import ME

_EVERY_WAY_TO_ASK = (
    f"{V1}/treatments",
    f"{V1}/treatments.json?find[carbs][$exists]=true&find[created_at][$gt]=2020",
    f"{V1}/treatments.json?find[enteredBy]=Glycast",
    "/api/v2/treatments",
    f"{V3}/treatments",
    f"{V3}/treatments/history/0",
)


@pytest.fixture
def from_other_routes(db, patient):
    others = [source for source in Source if source is not Source.NIGHTSCOUT]
    for n, source in enumerate(others):
        time = T - 3600 * n
        add_entries(db, patient.user, Meal, [Sent(Meal(time, 50))], source)
        add_entries(db, patient.user, Dose, [Sent(Dose(time, DoseKind.BOLUS, 5))], source)
    return len(others)


@pytest.fixture
def opted_in(glycast, patient, app):
    return new_app(glycast, patient, share_treatments=True)


def test_nothing_from_another_route_goes_out_by_default(app, opted_in, from_other_routes):
    for path in _EVERY_WAY_TO_ASK:
        assert app.get(path).json() in ([], {"status": 200, "result": []}), path
    assert app.get(f"{V3}/lastModified").json()["result"]["collections"] == {}
    shared = served(opted_in, "treatments", "_id")
    assert len(set(shared)) == 2 * from_other_routes
    assert opted_in.get(f"{V3}/treatments/{shared[0]}").status_code == 200
    assert app.get(f"{V3}/treatments/{shared[0]}").status_code == 404
    assert served(app, f"treatments/{shared[0]}", "_id") == []


@pytest.mark.slow
def test_opting_in_and_out_takes_effect_at_once(app, patient, from_other_routes):
    for share, count in ((True, from_other_routes), (False, 0)):
        patient.patch(f"{ME}/uploaders/{app.issued['id']}", json={"share_treatments": share})
        assert served(app, "treatments", "carbs", "find[carbs][$gt]=0") == [50] * count


@pytest.mark.slow
def test_an_opted_in_app_cannot_pass_a_shared_treatment_on(
    app, opted_in, patient, from_other_routes
):
    shared = opted_in.get(f"{V1}/treatments").json()
    post(opted_in, "treatments", *shared, *(one | {"_id": None} for one in shared))
    assert opted_in.delete(f"{V1}/treatments?find[carbs][$gt]=0").json()["deletedCount"] == 0
    assert served(app, "treatments", "_id") == []
    assert on_timeline(patient, "meals", "carbs_g") == [50] * from_other_routes


@pytest.mark.slow
def test_a_spoken_dose_is_taken_back_when_the_pump_tells_of_it(db, patient, app, opted_in):
    add_entries(db, patient.user, Dose, [Sent(Dose(T + 600, DoseKind.BOLUS, 4))], Source.LOG)
    [spoken], cursor = history(opted_in, "treatments")
    post(app, "treatments", treatment(T, "Correction Bolus", insulin=4.1))
    for client in (app, opted_in):
        assert served(client, "treatments", "insulin") == [4.1]
    changes = {one["identifier"]: one for one in history(opted_in, "treatments", cursor)[0]}
    assert changes[spoken["identifier"]]["isValid"] is False


@pytest.mark.slow
def test_a_meal_that_came_by_both_routes_goes_out_once_and_as_it_was_uploaded(
    db, patient, app, opted_in
):
    add_entries(db, patient.user, Meal, [Sent(Meal(T, 55))], Source.LOG)
    post(app, "treatments", treatment(T + 60, carbs=52))
    assert served(app, "treatments", "carbs") == served(opted_in, "treatments", "carbs") == [52]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["long_acting", "intermediate", "premixed", "unknown"])
def test_only_a_bolus_goes_out_as_insulin(db, patient, opted_in, kind):
    add_entries(db, patient.user, Dose, [Sent(Dose(T, DoseKind(kind), 20))], Source.API)
    [note] = opted_in.get(f"{V1}/treatments").json()
    assert (note["eventType"], note["insulin"]) == ("Note", None)
    assert note["notes"].endswith("20 U")


def test_aaps_is_not_given_another_app_s_slow_insulin_as_a_bolus(app):
    both = '[{"insulin":"FIASP","units":4},{"insulin":"Lantus","units":18}]'
    post(
        app,
        "treatments",
        treatment(T, "<none>", insulin=22, insulinInjections=both, enteredBy="xdrip"),
        treatment(T + 600, "<none>", insulin=14, notes="Long-Acting", enteredBy="Juggluco"),
        treatment(T + 1200, "Meal Bolus", insulin=9, isBasalInsulin=True, app="AAPS"),
    )
    assert [one["insulin"] for one in history(app, "treatments")[0]] == [4, 0, 9]
    assert served(app, "treatments", "insulin") == [9, 14, 22]
