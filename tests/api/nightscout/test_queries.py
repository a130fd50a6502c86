import pytest

from glycast.domain.time import DAY
from tests.api.nightscout.apps import NOW, V1, V3, T, post, served, sgv, treatment

pytestmark = pytest.mark.slow

MS = T * 1000
_TREATMENTS = [
    treatment(T, carbs=10, enteredBy="Trio", n=1),
    treatment(T + 1, carbs=20, enteredBy="loop://iPhone", n=2),
    treatment(T + 2, "Temporary Target", duration=30, carbs=0, n=3, more={"deep": True}),
    treatment(T - 9 * DAY, "Correction Bolus", insulin=2, id="old", n=4),
]
_FOUND = {
    "": [3, 2, 1],
    "count=2&rr=123": [3, 2],
    "count=0": [],
    "find[carbs][$exists]=true": [2, 1],
    "find[carbs][$exists]=false": [3],
    "find[carbs][$gte]=9&find[carbs][$lt]=20": [1],
    "find[eventType]=Temporary+Target&find[duration][$exists]=true": [3],
    "find[$and][0][enteredBy][$ne]=Trio&find[$and][1][enteredBy][$ne]=AndroidAPS": [3, 2],
    "find[$or][0][carbs]=10&find[$or][1][duration]=30": [3, 1],
    "find[n][$in][]=1&find[n][$in][]=3": [3, 1],
    "find[enteredBy]=/^LOOP/i": [2],
    "find[more.deep]=true": [3],
    "find[id]=old": [4],
    "find[created_at][$gt]=2026-03-01T11:00:00+01:00": [3, 2],
    "find[created_at][$eq]=2026-03-01T10:00:01.000Z": [2],
    "find[created_at][$lt]=2026-03": [4],
    "find[created_at][$gte]=2026&sort[created_at]=1": [4, 1, 2, 3],
}
_NOT_UNDERSTOOD = (
    "find[$where]=1",
    "find[carbs][$mod]=2",
    "find[carbs][$gt]=lots",
    "find[carbs][$exists]=maybe",
    "find[created_at][$gt]=yesterday",
    "find[created_at][$gt]=",
    "find[notes][$regex]=(a*)*b",
    "find[$nor][0][carbs]=10",
    "find[$or]=1",
    "find[a][b]=1",
    "find[carbs=10",
    "find={}",
    "find[]=1",
    "carbs$gt=10",
    "eventType=Note",
    "count=-1",
    "sort[carbs]=1",
)


def test_v1_filters_find_what_they_say(app):
    post(app, "treatments", *_TREATMENTS)
    assert {query: served(app, "treatments", "n", query) for query in _FOUND} == _FOUND


def test_v3_filters_find_what_they_say(app):
    post(app, "treatments", *_TREATMENTS)
    expected = {
        "": [4, 1, 2, 3],
        "sort$desc=date&limit=2&skip=1": [2, 1],
        f"date$gt={MS}": [2, 3],
        "eventType$in=Note|Correction Bolus": [4],
        "enteredBy$re=^Tr&fields=n": [1],
        "carbs=20": [2],
    }
    found = {query: app.get(f"{V3}/treatments?{query}").json()["result"] for query in expected}
    assert {query: [one["n"] for one in listed] for query, listed in found.items()} == expected
    for query in ("carbs$near=1", "sort=carbs", "limit=1001", "find[carbs]=1"):
        assert app.get(f"{V3}/treatments?{query}").status_code == 400


def test_a_filter_that_is_not_understood_is_refused_and_deletes_nothing(app):
    post(app, "treatments", *_TREATMENTS)
    for query in _NOT_UNDERSTOOD:
        assert app.get(f"{V1}/treatments?{query}").status_code == 400, query
    for query in (*_NOT_UNDERSTOOD, "", "count=5", "id=old", "fnd=1&find[carbs]=10"):
        for path in ("treatments", "treatments/*"):
            assert app.delete(f"{V1}/{path}?{query}").status_code == 400, query
    assert app.delete(f"{V1}/entries/sgv").status_code == 400
    assert len(served(app, "treatments", "n", "find[created_at][$gt]=2020")) == 4


@pytest.mark.parametrize("page_rows", [2, 5000])
def test_bounds_are_exact_to_the_millisecond_across_pages(app, monkeypatch, page_rows):
    monkeypatch.setattr("glycast.services.nightscout.reading._PAGE_ROWS", {"entries": page_rows})
    dates = [MS + 60_000 * n + 500.25 for n in range(7)]
    post(app, "entries", *(sgv(0, 100) | {"date": date} for date in dates))
    post(app, "entries", *({"mbg": 90 + 9 * n, "date": MS + 90_000} for n in range(5)))
    query = f"count=99&find[date][$gt]={dates[1]}&find[date][$lte]={dates[5]}"
    assert served(app, "entries", "date", query) == [*dates[5:1:-1], *[MS + 90_000] * 5]
    query = f"count=99&find[date][$gte]={dates[1]}&find[date][$lt]={dates[5]}"
    assert served(app, "entries/sgv", "date", query) == dates[4:0:-1]


def test_a_rare_event_is_found_however_old_and_a_note_that_names_it_is_not(app):
    change, note = (
        treatment(T - 900 * DAY, "Site Change"),
        treatment(T, "Note", notes="Site Change"),
    )
    post(app, "treatments", change, note)
    asked = "find[eventType]=Site+Change&find[created_at][$lte]=2026-03-02&count=1"
    assert served(app, "treatments", "eventType", asked) == ["Site Change"]


def test_the_phone_s_battery_is_given_while_it_is_recent(app, set_clock):
    for status in ({"uploader": {"battery": 81}}, {"uploaderBattery": 64}):
        post(app, "devicestatus", status)
    assert app.get("/api/v2/properties/upbat").json()["upbat"]["display"] == "64%"
    set_clock(NOW + 31 * 60)
    assert app.get("/api/v2/properties/upbat").json() == {}
