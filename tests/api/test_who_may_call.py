"""Every route as every kind of caller. A new route fails here until it is given a level."""

import re
import tomllib
from pathlib import Path

import pytest
from fastapi.routing import iter_route_contexts

from glycast.api.nightscout.app import _ROUTES as NIGHTSCOUT_ROUTES
from glycast.domain.time import HOUR, format_time, now
from tests.support.in_process import ME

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


def test_every_route_has_a_level(glycast):
    assert [route.name for _, route, level in routes_of(glycast) if level is None] == []
    assert set(LEVEL_OF) <= {route.name for _, route, _ in routes_of(glycast)}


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


def test_each_route_lets_in_exactly_those_of_its_level(glycast, patient, callers):
    wrong = []
    for method, route, level in routes_of(glycast):
        if level not in ALLOWED or route.name == "log_out":
            continue
        for name, client in callers.items():
            answer = call(client, method, route, patient.user.id)
            refused = answer.status_code in (401, 403) or NOT_SHARED in answer.text
            if answer.status_code >= 500 or refused == (name in ALLOWED[level]):
                wrong.append((route.name, name, answer.status_code))
    assert wrong == []


def test_no_nightscout_route_takes_a_missing_revoked_or_native_credential(glycast, patient):
    uploader = patient.post(f"{ME}/uploaders", json={"name": "app"}).json()
    patient.delete(f"{ME}/uploaders/{uploader['id']}")
    revoked = glycast.anonymous()
    revoked.headers["api-secret"] = uploader["secret"]
    let_in = {
        route.path
        for route in NIGHTSCOUT_ROUTES
        for method in route.handlers
        for client in (glycast.anonymous(), revoked, patient)
        if client.request(method, re.sub(r"\{\w+\}", "entries", route.path)).status_code != 401
    }
    # The one says only what software this is; the other answers "no" with 200, as apps expect.
    assert let_in <= {"/api/v3/version", "/api/v1/verifyauth"}
