"""Every route as every kind of caller. A new route fails here until it is given a level."""

import re

import pytest
from fastapi.routing import iter_route_contexts

from glycast.api.nightscout.app import _ROUTES as NIGHTSCOUT_ROUTES
from glycast.domain.time import HOUR, format_time, now
from tests.support.in_process import ME

LEVELS = {
    "open": """health readiness log_in log_in_browser request_password_reset get_fhir_capabilities
        app_page api_reference openapi""",
    "link": "password_form set_password",
    "any account": """get_job search_foods list_patients get_patients_csv add_channel list_channels
        remove_channel add_dependant list_teams get_session exchange_token change_own_profile
        list_tokens get_token revoke_token change_password get_two_step confirm_two_step
        begin_two_step end_two_step log_out search_fhir_patients make_qr_code""",
    # It answers that there is no such thing, and opens nothing.
    "refusal": "refuse_other_fhir_requests",
    "admin": "add_user list_users renew_invitation get_service_status metrics",
    "clinician": """create_team add_team_member remove_team_member invite_patient
        list_team_invitations get_cohort_effect""",
    "glucose": """list_readings get_forecast list_forecasts get_accuracy get_report compare_reports
        list_episodes get_glucose_profile list_days get_report_pdf get_report_csv get_readings_csv
        get_patient list_alerts get_alert_rules stream get_coverage read_fhir_patient
        search_fhir_observations search_fhir_reports make_cgm_bundle""",
    "all": """list_meals list_doses list_activity list_sleep list_events list_trainings get_manifest
        download_model list_models list_logs get_log list_saved_foods get_timeline get_timeline_csv
        list_meal_responses get_activity_effect list_activities get_activity_profile list_recordings
        get_recogniser_manifest download_recogniser""",
    "care": "mark_reviewed mark_unreviewed add_note list_notes delete_note",
    "manage": """list_shares list_accesses list_invitations list_uploaders list_refused_uploads
        list_imports get_import export_everything""",
    # These name the patient inside an id or a body, and have tests of their own.
    "by content": "read_fhir_observation read_fhir_report submit_cgm_bundle",
}
LEVEL_OF = {name: level for level, names in LEVELS.items() for name in names.split()}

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
    query = {"unit": "none"} if route.name == "stream" else {}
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
