"""What AAPS and Trio end up holding, by their own rules."""

import json

import pytest

from glycast.domain.time import HOUR, format_time, parse_time
from tests.api.nightscout.apps import NOW, V1, V3, T, new_app, post, served, treatment
from tests.api.nightscout.pump_apps import Aaps, Trio
from tests.support.diary_routes import AMOUNT, Routes

pytestmark = pytest.mark.slow

ON_SQLITE = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


@pytest.fixture
def routes(glycast, set_clock):
    set_clock(NOW)
    return Routes(glycast, glycast.add_user())


@pytest.fixture
def aaps(glycast, routes):
    return Aaps(new_app(glycast, routes.patient, share_treatments=True))


@pytest.fixture
def trio(glycast, routes):
    return Trio(new_app(glycast, routes.patient, share_treatments=True))


def counted(routes, kind):
    rapid = (one for one in routes.listed(kind) if one.get("kind", "bolus") == "bolus")
    return sorted((parse_time(one["time"]), one[AMOUNT[kind]]) for one in rapid)


@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        ("doses", [{"dose_kind": "long_acting"}, {"dose_kind": "bolus"}]),
        ("doses", [{"units": 2}, {"time": T - HOUR}]),
        ("meals", [{"carbs_g": 30}, {"carbs_g": 19}, {"time": T - HOUR}]),
    ],
)
def test_aaps_follows_every_correction(routes, aaps, kind, changes):
    routes.by_number(kind, T, 19, id="one")
    for change in changes:
        aaps.sync()
        routes.correct(kind, "one", **change)
        assert aaps.sync().holds(kind) == counted(routes, kind)
    assert len(aaps.holds(kind)) == 1
    routes.delete(kind, "one")
    assert aaps.sync().holds(kind) == []


@ON_SQLITE
def test_aaps_drops_an_undone_import_and_takes_back_an_unlinked_dose(routes, aaps):
    import_id = routes.by_file([routes.treatment("meals", T, 30)])
    assert aaps.sync().holds("meals") == [(T, 30)]
    routes.undo(import_id)
    assert aaps.sync().holds("meals") == []
    routes.in_words("doses", T + 60, 4)
    aaps.sync()
    routes.by_app("doses", T, 4)
    assert aaps.sync().holds("doses") == [(T, 4)]
    routes.decide(routes.links()[0], same=False)
    assert aaps.sync().holds("doses") == [(T, 4), (T + 60, 4)]


@pytest.mark.parametrize(
    ("first", "edit", "held"),
    [
        (
            {"insulin": 18},
            {"insulinInjections": json.dumps([{"insulin": "Lantus", "units": 18}])},
            [],
        ),
        ({"insulin": 4}, {"created_at": format_time(T - HOUR)}, [(T - HOUR, 4)]),
        ({"carbs": 119}, {"carbs": 30}, [(T, 30)]),
    ],
)
def test_another_apps_edit_reaches_aaps_with_nothing_shared(routes, first, edit, held):
    aaps, kind = Aaps(routes.app), "doses" if "insulin" in first else "meals"
    document = treatment(T, "<none>", _id="a" * 24, enteredBy="xdrip", uuid="u", **first)
    for sent in (document, document | edit, document | edit):
        routes.app.put(f"{V1}/treatments", json=sent)
        aaps.sync()
    assert aaps.holds(kind) == counted(routes, kind) == held
    assert served(routes.app, "treatments", "_id") == ["a" * 24]
    routes.app.delete(f"{V1}/treatments/{'a' * 24}")
    assert aaps.sync().holds(kind) == routes.listed(kind) == []


@ON_SQLITE
def test_trio_gets_no_fat_or_protein_and_no_second_meal(routes, trio):
    routes.by_number("meals", T, 119, id="one", fat_g=40, protein_g=50)
    assert (trio.sync().meals, routes.notices()) == ([(T, 119)], [])
    [warning] = routes.correct("meals", "one", carbs_g=30, time=T - 600)["warnings"]
    assert "119 g of carbs at 10:00" in warning and "Trio cannot" in warning
    assert (trio.sync().meals, routes.notices()) == ([(T, 119)], [warning])
    routes.by_app("meals", T - 580, 30, app="xdrip")
    assert (trio.sync().meals, routes.amounts("meals")) == ([(T, 119)], [30])


@ON_SQLITE
def test_aaps_is_given_no_other_apps_profile(routes):
    aaps, own = Aaps(routes.app), {"startDate": format_time(T), "date": T * 1000, "name": "own"}
    routes.app.post(f"{V3}/profile", json=own)
    post(
        routes.app, "profile", {"startDate": format_time(NOW), "enteredBy": "Loop", "name": "Loop"}
    )
    assert aaps.sync().profile["name"] == "own"
    [newest] = routes.app.get(f"{V3}/profile?sort$desc=date&limit=1").json()["result"]
    assert (newest["name"], served(routes.app, "profile", "name")) == ("own", ["Loop", "own"])
