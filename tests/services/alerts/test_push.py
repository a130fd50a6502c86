"""Alerts pushed to browsers and to an operator's own app."""

from urllib.parse import urlsplit

import pytest

from glycast.domain.time import now
from glycast.notifications.push import web_push
from glycast.settings import Settings
from tests.services.alerts.steps import ON_SQLITE
from tests.support.app_push_services import apns_service, fcm_service
from tests.support.in_process import ME, Glycast
from tests.support.push_service import push_service
from tests.support.uploads import upload

DEVICE = "0123456789abcdef" * 4


@pytest.fixture
def service():
    with push_service() as running:
        yield running


def subscribe(client, service, **more):
    key = client.post("/v1/channels/web-push/key").json()["public_key"]
    subscription = service.subscribe(key)
    answer = client.post("/v1/channels/web-push", json=subscription | more)
    assert answer.status_code == 201
    return subscription, answer.json()["id"]


def channels(client):
    return client.get("/v1/channels").json()["channels"]


def with_settings(glycast, **more):
    return Glycast(Settings(**glycast.settings.model_dump() | more), glycast.db)


def test_a_browser_can_decrypt_an_urgent_low_and_acknowledge_it_with_no_login(
    glycast, patient, service
):
    subscribe(patient, service)
    glycast.run_jobs()
    upload(patient, [(now(), 45)])
    glycast.run_jobs()
    greeting, low = service.received
    assert (greeting["title"], low["title"], low["level"]) == ("Test alert", "Urgent low", "urgent")
    assert low["body"].startswith("45 mg/dL at ")
    assert (low["headers"]["Urgency"], low["headers"]["Topic"]) == ("high", low["tag"])
    assert glycast.anonymous().post(urlsplit(low["acknowledge_url"]).path).status_code == 204
    [alert] = patient.get(f"{ME}/alerts").json()["alerts"]
    assert alert["acknowledged_by"] == patient.user.email


def test_subscribing_again_adds_nothing_and_a_new_subscription_replaces_the_old(
    glycast, patient, service
):
    subscription, first = subscribe(patient, service)
    assert patient.post("/v1/channels/web-push", json=subscription).json()["id"] == first
    _, second = subscribe(patient, service, replaces=first)
    glycast.run_jobs()
    assert [channel["id"] for channel in channels(patient)] == [second]
    assert len(service.received) == 1
    assert subscription["keys"]["auth"] not in patient.get("/v1/channels").text


@ON_SQLITE
def test_nobody_replaces_another_users_channel(glycast, patient, service):
    _, theirs = subscribe(patient, service)
    subscribe(glycast.add_user(), service, replaces=theirs)
    assert len(channels(patient)) == 1


@ON_SQLITE
def test_a_browser_that_is_gone_is_tried_once_and_the_patient_is_warned(glycast, patient, service):
    subscribe(patient, service)
    glycast.run_jobs()
    service.subscriptions.clear()
    patient.post(f"{ME}/alerts/test")
    glycast.run_jobs()
    [channel] = channels(patient)
    assert channel["is_gone"] and "Turn them on again" in channel["error"]
    assert "No channel is known to work" in patient.get(f"{ME}/alerts").json()["warning"]


def test_the_other_channels_hear_once_that_a_browser_is_gone(glycast, patient, service, phone):
    subscribe(patient, service, name="Pixel")
    service.subscriptions.clear()
    for _ in range(2):
        patient.post(f"{ME}/alerts/test")
        glycast.run_jobs()
    [notice] = [message for message in phone.received if message["title"] != "Test alert"]
    assert notice["message"].startswith("Alerts no longer reach Pixel.")


@pytest.mark.parametrize("from_elsewhere", [False, True])
def test_a_phone_that_is_logged_out_gets_no_more(glycast, patient, service, from_elsewhere):
    phone = glycast.anonymous()
    session = phone.put("/v1/session", headers=patient.headers).json()
    phone.headers["X-CSRF-Token"] = session["csrf_token"]
    subscribe(phone, service)
    _, other = subscribe(patient, service)
    if from_elsewhere:
        tokens = patient.get("/v1/tokens").json()["tokens"]
        [lost] = [token["id"] for token in tokens if token["device"] != "test"]
        patient.delete(f"/v1/tokens/{lost}")
    else:
        phone.delete("/v1/session")
    assert [channel["id"] for channel in channels(patient)] == [other]


@ON_SQLITE
def test_the_longest_name_still_fits_in_a_push(glycast, service):
    parent = glycast.add_user("follower")
    child = parent.post("/v1/dependants", json={"name": "😀" * 200, "timezone": "UTC"}).json()
    subscribe(parent, service)
    parent.post(f"/v1/patients/{child['id']}/alerts/test")
    glycast.run_jobs()
    assert any(message["body"].startswith("😀" * 200) for message in service.received)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"endpoint": "http://push.example.org/1"}, "https"),
        ({"endpoint": "https://127.0.0.2/1"}, "own network"),
        ({"endpoint": "https://[/"}, "not an address"),
        ({"keys": {"p256dh": "AAAA", "auth": "AAAA"}}, "keys"),
    ],
)
@ON_SQLITE
def test_a_subscription_that_cannot_work_is_refused(patient, service, change, cause):
    key = patient.post("/v1/channels/web-push/key").json()["public_key"]
    answer = patient.post("/v1/channels/web-push", json=service.subscribe(key) | change)
    assert answer.status_code == 422 and cause in answer.json()["detail"]


def test_push_services_are_given_the_sites_name_only_if_it_is_public():
    assert web_push.contact("https://cgm.example.org:8443") == "https://cgm.example.org"
    for site in ("https://pi.local", "https://192.168.1.5:8443", "https://localhost", ""):
        assert web_push.contact(site).startswith("mailto:")


@pytest.mark.parametrize("name", ["fcm", "apns"])
@ON_SQLITE
def test_a_device_token_is_refused_until_the_operator_has_set_its_service_up(patient, name):
    answer = patient.post("/v1/channels/devices", json={"service": name, "token": DEVICE})
    assert answer.status_code == 409 and f"GLYCAST_{name.upper()}_" in answer.json()["detail"]


def push_a_low_then_uninstall(glycast, name, service):
    """Gives the low's message."""
    patient = glycast.add_user()
    service.devices.add(DEVICE)
    patient.post("/v1/channels/devices", json={"service": name, "token": DEVICE})
    glycast.run_jobs()
    upload(patient, [(now(), 45)])
    glycast.run_jobs()
    service.devices.clear()
    patient.post(f"{ME}/alerts/test")
    glycast.run_jobs()
    assert channels(patient)[0]["is_gone"]
    _, low = service.received
    return low


@ON_SQLITE
@pytest.mark.slow
def test_an_android_app_is_woken_with_the_alert_and_its_link(glycast):
    with fcm_service() as google:
        low = push_a_low_then_uninstall(with_settings(glycast, **google.settings), "fcm", google)
    assert (low["data"]["title"], low["android"]["priority"]) == ("Urgent low", "HIGH")
    assert "/acknowledge/" in low["data"]["acknowledge_url"]


@pytest.mark.parametrize(("is_entitled", "level"), [(False, "time-sensitive"), (True, "critical")])
@ON_SQLITE
def test_an_iphone_app_gets_a_critical_alert_only_if_apple_allows_it(glycast, is_entitled, level):
    with apns_service() as apple:
        site = with_settings(glycast, **apple.settings, apns_critical=is_entitled)
        low = push_a_low_then_uninstall(site, "apns", apple)
    assert (low["aps"]["alert"]["title"], low["aps"]["interruption-level"]) == ("Urgent low", level)
    assert low["headers"]["apns-collapse-id"] == low["tag"]
