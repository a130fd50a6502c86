"""Every route as every kind of caller. A new route fails here until it is given a level."""

import random
import re
import tomllib
from pathlib import Path

import pytest
from fastapi.routing import iter_route_contexts

from glycast.api.nightscout.app import _ROUTES as NIGHTSCOUT_ROUTES
from glycast.domain.time import HOUR, format_time, now
from glycast.services.privacy import erasure
from tests.support.in_process import ME
from tests.support.notification_mock import notification_mock
from tests.support.uploads import ending_now, upload

# Each file there lists routes by who may call them. A change under a patient needs `manage`, unless
# it is listed.
LEVEL_OF = {
    name: level
    for file in Path(__file__).with_name("route_levels").glob("*.toml")
    for level, names in tomllib.loads(file.read_text()).items()
    for name in names.split()
}

STRANGERS = {"admin", "clinician", "follower", "other patient", "withdrawn", "ended"}
ALLOWED = {
    "any account": STRANGERS | {"glucose", "all", "guardian", "self"},
    "admin": {"admin"},
    "clinician": {"clinician", "withdrawn", "ended", "all"},
    "glucose": {"glucose", "all", "guardian", "self"},
    "all": {"all", "guardian", "self"},
    "care": {"all"},
    "manage": {"guardian", "self"},
}
# What is said of a patient who is not the caller's to see, and not of a missing entry or job.
NOT_SHARED = "No such patient"
SEARCHES_BY_PATIENT = ("search_fhir_observations", "search_fhir_reports")


@pytest.fixture
def callers(glycast, patient, set_clock):
    roles = {"other patient": "patient", "glucose": "follower", "guardian": "follower"}
    roles |= {role: role for role in ("admin", "follower")}
    roles |= dict.fromkeys(("clinician", "all", "withdrawn", "ended"), "clinician")
    callers = {name: glycast.add_user(role) for name, role in roles.items()} | {"self": patient}

    def share(name, **terms):
        return patient.post(f"{ME}/shares", json={"email": callers[name].user.email, **terms})

    share("glucose", scope="glucose")
    share("all")
    share("guardian", scope="manage")
    share("ended", ends_at=format_time(now() + HOUR))
    patient.delete(f"{ME}/shares/{share('withdrawn').json()['id']}")
    set_clock(now() + HOUR + 1)
    return callers


def routes_of(glycast):
    for route in iter_route_contexts(glycast.app.routes):
        for method in sorted((route.methods or set()) - {"HEAD"}):
            is_change = method != "GET" and route.path.startswith("/v1/patients/{patient_id}")
            yield method, route, LEVEL_OF.get(route.name, "manage" if is_change else None)


def call(client, method, route, patient_id, **options):
    path = re.sub(r"\{\w+(:path)?\}", "1", route.path.replace("{patient_id}", patient_id))
    # A bad unit ends a stream that would otherwise stay open, after access has been checked.
    query = {"unit": "none"} if route.name.startswith("stream") else {}
    query |= {"patient": patient_id} if route.name in SEARCHES_BY_PATIENT else {}
    return client.request(method, path, params=query, **options)


@pytest.mark.slow
def test_every_route_has_a_level(glycast):
    assert [route.name for _, route, level in routes_of(glycast) if level is None] == []
    assert set(LEVEL_OF) <= {route.name for _, route, _ in routes_of(glycast)}


@pytest.mark.slow
def test_no_route_takes_a_missing_revoked_or_foreign_credential(glycast, patient):
    uploader = patient.post(f"{ME}/uploaders", json={"name": "app"}).json()["secret"]
    revoked = glycast.add_user()
    revoked.delete("/v1/session")
    foreign = glycast.anonymous()
    foreign.headers["Authorization"] = f"Bearer {uploader}"
    let_in = [
        route.name
        for method, route, level in routes_of(glycast)
        for client in (glycast.anonymous(), revoked, foreign)
        if level != "open" and call(client, method, route, patient.user.id).status_code != 401
    ]
    assert let_in == []


def wrongly_answered(glycast, patient, callers):
    """Calls every route as each of the callers, whose names are those of `ALLOWED`."""
    wrong = []
    for method, route, level in routes_of(glycast):
        if level not in ALLOWED or route.name == "log_out":
            continue
        for name, client in callers:
            answer = call(client, method, route, patient.user.id)
            refused = answer.status_code in (401, 403) or NOT_SHARED in answer.text
            if answer.status_code >= 500 or refused == (name in ALLOWED[level]):
                wrong.append((route.name, name, answer.status_code))
    return wrong


def nightscout_routes_open_to(*clients):
    let_in = {
        route.path
        for route in NIGHTSCOUT_ROUTES
        for method in route.handlers
        for client in clients
        if client.request(method, re.sub(r"\{\w+\}", "entries", route.path)).status_code != 401
    }
    # The one says only what software this is; the other answers "no" with 200, as apps expect.
    return let_in - {"/api/v3/version", "/api/v1/verifyauth"}


def sending(glycast, header, value):
    client = glycast.anonymous()
    client.headers[header] = value
    return client


@pytest.mark.slow
def test_each_route_lets_in_exactly_those_of_its_level(glycast, patient, callers):
    assert wrongly_answered(glycast, patient, callers.items()) == []


@pytest.mark.slow
def test_no_nightscout_route_takes_a_missing_revoked_or_native_credential(glycast, patient):
    uploader = patient.post(f"{ME}/uploaders", json={"name": "app"}).json()
    patient.delete(f"{ME}/uploaders/{uploader['id']}")
    revoked = sending(glycast, "api-secret", uploader["secret"])
    assert nightscout_routes_open_to(glycast.anonymous(), revoked, patient) == set()


@pytest.mark.slow
@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
@pytest.mark.parametrize("ending", ["withdrawn", "run out", "narrowed", "given up", "erased"])
def test_nothing_that_a_guardian_made_or_handed_on_outlasts_their_grant(
    glycast, patient, set_clock, ending
):
    path, end = f"/v1/patients/{patient.user.id}", now() + HOUR
    guardian, friend = glycast.add_user("follower"), glycast.add_user("follower")
    doctor, apps = glycast.add_user("clinician"), []
    terms = {"email": guardian.user.email, "scope": "manage"}
    share = patient.post(f"{ME}/shares", json=terms | {"ends_at": format_time(end)}).json()
    guardian.post(f"{path}/shares", json={"email": friend.user.email, "scope": "manage"})
    team = doctor.post("/v1/teams", json={"name": "Clinic"}).json()
    friend.post(f"{path}/shares", json={"team_id": team["id"]})
    with notification_mock() as phone:
        for n, maker in enumerate((guardian, friend)):
            secret = maker.post(f"{path}/uploaders", json={"name": "App"}).json()["secret"]
            jwt = glycast.anonymous().get(f"/api/v2/authorization/request/{secret}").json()["token"]
            apps += [sending(glycast, "api-secret", secret)]
            apps += [sending(glycast, "Authorization", f"Bearer {jwt}")]
            for whose in ({}, {"patient_id": patient.user.id}):
                maker.post(
                    "/v1/channels", params=whose, json={"url": f"{phone.url}/{n}{len(whose)}"}
                )
        glycast.run_jobs()
        assert len(phone.received) == 4 and doctor.get(f"{path}/meals").is_success
        assert all(app.get("/api/v1/entries.json").is_success for app in apps)

        {
            "withdrawn": lambda: patient.delete(f"{ME}/shares/{share['id']}"),
            "run out": lambda: set_clock(end),
            "narrowed": lambda: patient.post(
                f"{ME}/shares", json=terms | {"scope": "glucose", "alerts": False}
            ),
            "given up": lambda: guardian.delete(f"{path}/own-share"),
            "erased": lambda: erasure.erase(glycast.db, guardian.user),
        }[ending]()

        upload(patient, ending_now([45]))
        glycast.run_jobs()
        assert patient.get(f"{ME}/alerts").json()["alerts"]
        assert all("no longer get alerts" in one["title"] for one in phone.received[4:])
    left = [("follower", friend), ("clinician", doctor)]
    if ending != "erased":
        left.append(("glucose" if ending == "narrowed" else "follower", guardian))
    assert wrongly_answered(glycast, patient, left) == []
    assert nightscout_routes_open_to(*apps) == set()
    if ending != "erased":
        patient.post(f"{ME}/shares", json=terms | {"ends_at": None}).raise_for_status()
        assert nightscout_routes_open_to(*apps) == set() and friend.get(path).status_code == 404


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_no_sequence_of_grants_outlasts_the_patients_own(glycast, patient, set_clock, seed):
    """Two guardians, each with an end, and their friends do whatever they can think of."""
    choose, path, start = random.Random(seed).choice, f"/v1/patients/{patient.user.id}", now()
    people, apps = [glycast.add_user("follower") for _ in range(5)], []
    ends = [format_time(start + hours * HOUR) for hours in (1, 2, 3, 100)]
    for guardian, end in zip(people, ends[1:3], strict=False):
        terms = {"email": guardian.user.email, "scope": "manage", "ends_at": end}
        patient.post(f"{ME}/shares", json=terms)
    for _ in range(80):
        held = patient.get(f"{ME}/holdings").json()["holdings"]
        actor, target = choose(people), choose(held)["id"]
        match choose(["share"] * 4 + ["take over"] * 2 + ["make", "withdraw"]):
            case "share":
                terms = {
                    "scope": choose(["all", *["manage"] * 5]),
                    "ends_at": choose([None, *ends]),
                }
                answer = actor.post(
                    f"{path}/shares", json={"email": choose(people).user.email} | terms
                )
            case "take over":
                answer = actor.put(f"{path}/holdings/{target}/maker")
            case "make":
                answer = actor.post(f"{path}/uploaders", json={"name": "App"})
                apps += [answer.json()["secret"]] if answer.is_success else []
            case "withdraw":
                kept = {"keep": [one["id"] for one in held]}
                answer = actor.delete(f"{path}/shares/{target}", params=kept)
        assert answer.status_code < 500
    assert apps

    set_clock(start + 3 * HOUR)
    assert {one.get(path).status_code for one in people} == {404}
    assert nightscout_routes_open_to(*(sending(glycast, "api-secret", s) for s in apps)) == set()


@pytest.mark.slow
@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_no_answer_to_a_share_of_glucose_holds_a_meal_or_a_dose(glycast, patient, callers):
    upload(patient, ending_now([140] * 3 * 288))
    at = format_time(now() - HOUR // 4)
    patient.post(
        f"{ME}/meals", json={"meals": [{"time": at, "carbs_g": 47, "description": "zqzq"}]}
    )
    patient.post(f"{ME}/doses", json={"doses": [{"time": at, "kind": "bolus", "units": 30}]})
    glycast.run_jobs()
    told = re.compile(r'zqzq|"(\w*(carbs_g|_units)|units)": ?[1-9]|\b(47 g|30 (U|units))\b')

    def routes_that_tell(name):
        return {
            route.name
            for method, route, level in routes_of(glycast)
            if method == "GET" and level in ("glucose", "any account")
            if told.search(call(callers[name], method, route, patient.user.id).text)
        }

    assert routes_that_tell("all") and routes_that_tell("glucose") == set()
