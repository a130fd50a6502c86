"""Readings come from the vendors' mocks, through their libraries, onto the timeline."""

import io
import logging
import zipfile
from concurrent.futures import wait

import pytest

from glycast.domain.time import DAY, HOUR, MINUTE, parse_time
from glycast.notifications import exchange
from glycast.services.privacy import backup, erasure
from glycast.services.vendors import web
from glycast.services.vendors.pulling import Puller
from glycast.services.vendors.vault import KEY_FILE
from glycast.settings import Settings
from tests.support.contents import contents
from tests.support.in_process import ME, Glycast
from tests.support.notification_mock import notification_mock
from tests.support.vendor_mock import Wearer, vendor_mock

USERNAME, PASSWORD = "zqloginzq@example.org", " zqpasswordzq "
START = 1_800_000_000
REGIONS = {"dexcom": "ous", "libre": "de"}
pytestmark = pytest.mark.slow
both_vendors = pytest.mark.parametrize("vendor", REGIONS)
on_sqlite = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


@pytest.fixture
def vendors():
    with vendor_mock() as mock:
        yield mock


@pytest.fixture
def glycast(settings, db, vendors, set_clock):
    """`.pull_at(time)` sets the clock, and pulls whatever is then due."""
    set_clock(START)
    glycast = Glycast(Settings(**dict(settings) | {"vendor_url": vendors.url}), db)
    glycast.puller = Puller(db, glycast.settings)

    def pull_at(instant):
        set_clock(instant)
        glycast.puller.step()
        wait(glycast.puller.under_way)
        glycast.puller.step()

    glycast.pull_at = pull_at
    return glycast


@pytest.fixture
def told(glycast, patient):
    """Gives the titles and texts that the patient's channel has had since its greeting."""
    with notification_mock() as phone:
        patient.post("/v1/channels", json={"url": phone.url})
        glycast.run_jobs()

        def messages():
            glycast.run_jobs()
            return [f"{one['title']}. {one['message']}" for one in phone.received[1:]]

        yield messages


def sign_in(client, vendor, path=ME, **changes):
    login = {"vendor": vendor, "username": USERNAME, "password": PASSWORD}
    return client.post(f"{path}/vendor-sign-ins", json=login | changes)


def link(client, vendor, path=ME, person=0):
    signed_in = sign_in(client, vendor, path).json()
    chosen = {"ticket": signed_in["ticket"], "person_id": signed_in["people"][person]["id"]}
    return client.post(f"{path}/vendor-links", json=chosen).raise_for_status().json()


def wearing(vendors, vendor, readings=((START - 60, 120),), history=()):
    wearer = Wearer(readings=list(readings), history=list(history))
    return vendors.add(USERNAME, PASSWORD, REGIONS[vendor], wearer)


def stored(client, path=ME):
    found = client.get(f"{path}/readings").json()["readings"]
    return [(parse_time(one["time"]), one["value"]) for one in found]


def state(client, path=ME):
    [only] = client.get(f"{path}/vendor-links").json()["vendor_links"]
    return only["status"], only["trouble"]


def series(start, end, step, mg_dl=120):
    return [(at, mg_dl) for at in range(start, end, step)]


@both_vendors
def test_each_reading_is_here_within_a_minute_with_one_sign_in(glycast, patient, vendors, vendor):
    step = 5 * MINUTE if vendor == "dexcom" else MINUTE
    readings = [(START - 7 + n * step, 100 + n) for n in range(4)]
    account = wearing(vendors, vendor, readings)
    link(patient, vendor)
    logins = account.logins
    for instant in range(START, readings[-1][0] + MINUTE, 5):
        glycast.pull_at(instant)
        if any(at + 55 <= instant < at + 60 for at, _ in readings):
            assert stored(patient)[-1][0] >= instant - 60
    assert stored(patient) == readings
    assert (state(patient), account.logins) == (("working", None), logins)


@both_vendors
def test_a_pulled_low_raises_an_alert(glycast, patient, vendors, vendor):
    wearing(vendors, vendor, [(START - 30, 45)])
    link(patient, vendor)
    glycast.pull_at(START)
    glycast.run_jobs()
    assert [one["kind"] for one in patient.get(f"{ME}/alerts").json()["alerts"]] == ["urgent_low"]


def test_dexcoms_last_day_comes_at_once_and_a_late_backfill_later(glycast, patient, vendors):
    day = series(START - DAY + 100, START, 300)
    [wearer] = wearing(vendors, "dexcom", day[:200] + day[220:]).wearers
    link(patient, "dexcom")
    glycast.pull_at(START)
    assert stored(patient) == day[:200] + day[220:]
    wearer.readings = day
    glycast.pull_at(START + 31 * MINUTE)
    assert stored(patient) == day


def test_libres_history_fills_gaps_and_is_not_laid_over_live_readings(glycast, patient, vendors):
    live = series(START, START + HOUR + 1, MINUTE)
    smoothed = series(START - HOUR + 20, START + 45 * MINUTE, 300, mg_dl=131)
    wearing(vendors, "libre", live, smoothed)
    link(patient, "libre")
    for instant, _ in [*live[:11], live[-1]]:
        glycast.pull_at(instant)
    filling = [one for one in smoothed if not -150 <= one[0] - START <= 10 * MINUTE + 150]
    assert stored(patient) == sorted([*live[:11], live[-1], *filling])


@on_sqlite
def test_the_patient_picks_the_person_and_a_second_pick_replaces_the_first(
    glycast, patient, vendors
):
    first, second = Wearer("First Child", [(START, 90)]), Wearer("Second Child", [(START, 200)])
    vendors.add(USERNAME, PASSWORD, "de", first, second)
    people = sign_in(patient, "libre").json()["people"]
    assert [(one["name"], one["latest_value"]) for one in people] == [
        ("First Child", 90),
        ("Second Child", 200),
    ]
    link(patient, "libre")
    glycast.puller.step()
    wait(glycast.puller.under_way)
    assert link(patient, "libre", person=1)["name"] == "LibreLinkUp (Second Child)"
    glycast.pull_at(START)
    assert stored(patient) == [(START, 200)]


@on_sqlite
def test_a_ticket_serves_only_its_own_patient_and_not_for_long(glycast, patient, vendors):
    wearing(vendors, "dexcom")
    chosen = {"ticket": sign_in(patient, "dexcom").json()["ticket"], "person_id": "wearer"}
    assert glycast.add_user().post(f"{ME}/vendor-links", json=chosen).status_code == 409
    glycast.pull_at(START + 16 * MINUTE)
    assert patient.post(f"{ME}/vendor-links", json=chosen).status_code == 409


@on_sqlite
@both_vendors
def test_wrong_passwords_typed_here_stop_short_of_the_vendors_lock(patient, vendors, vendor):
    account = wearing(vendors, vendor)
    answers = [sign_in(patient, vendor, password="wrong") for _ in range(4)]
    assert [one.status_code for one in answers] == [422, 422, 429, 429]
    assert answers[0].json()["detail"].startswith("password:") and account.wrong_passwords == 2


@on_sqlite
@pytest.mark.parametrize(
    ("vendor", "changes", "cause"),
    [
        ("dexcom", {"region": "us"}, "another region"),
        ("dexcom", {"wrong_passwords": 3}, "locked the account"),
        ("libre", {"wrong_passwords": 3}, "locked the account"),
        ("libre", {"region": "cn"}, "a region that Glycast cannot reach"),
        ("libre", {"step": "tou"}, "new terms"),
        ("libre", {"step": "pp"}, "privacy notice"),
        ("libre", {"step": "verifyEmail"}, "email confirmed"),
        ("libre", {"wearers": []}, "follows nobody"),
    ],
)
def test_a_refused_sign_in_says_why(patient, vendors, vendor, changes, cause):
    vars(wearing(vendors, vendor)).update(changes)
    assert cause in sign_in(patient, vendor).json()["detail"]


@on_sqlite
@both_vendors
def test_an_ended_session_is_renewed_and_kept(glycast, patient, vendors, vendor):
    account = wearing(vendors, vendor)
    link(patient, vendor)
    vendors.sessions.clear()
    glycast.pull_at(START)
    logins, glycast.puller = account.logins, Puller(glycast.db, glycast.settings)
    glycast.pull_at(START + MINUTE)
    assert (len(stored(patient)), state(patient), account.logins) == (1, ("working", None), logins)


@both_vendors
def test_a_changed_password_is_tried_once_for_all_its_links(
    glycast, patient, vendors, vendor, told
):
    account, others = wearing(vendors, vendor), [glycast.add_user() for _ in range(3)]
    for client in (patient, *others):
        link(client, vendor)
    account.password = "changed"
    vendors.sessions.clear()
    for hours in range(3):
        glycast.pull_at(START + hours * HOUR)
    assert account.wrong_passwords == 1
    assert {state(client) for client in (patient, *others)} == {("stopped", "password")}
    [message] = told()
    assert "have stopped" in message and "did not accept the password" in message
    assert patient.get("/v1/session").json()["patients"][0]["uploads_stopped"]


@on_sqlite
@pytest.mark.parametrize(
    ("vendor", "refusal"),
    [
        ("dexcom", (500, {"Code": "SSO_AuthenticatePasswordInvalid", "Message": "No"})),
        ("dexcom", (200, "00000000-0000-0000-0000-000000000000")),
        ("libre", (401, {})),
        ("libre", (200, {"status": 7})),
    ],
)
def test_other_refusals_count_as_a_wrong_password(patient, vendors, vendor, refusal):
    vendors.failing[vendor] = refusal
    assert sign_in(patient, vendor).json()["detail"].startswith("password:")


@on_sqlite
def test_new_terms_are_told_once_and_the_link_resumes_when_they_are_accepted(
    glycast, patient, vendors, told
):
    account = wearing(vendors, "libre")
    link(patient, "libre")
    account.step = "tou"
    vendors.sessions.clear()
    glycast.pull_at(START), glycast.pull_at(START + 15 * MINUTE)
    assert state(patient) == ("retrying", "terms") and len(told()) == 1
    account.step = None
    glycast.pull_at(START + 30 * MINUTE)
    assert state(patient) == ("working", None)
    assert any("connected again" in message for message in told())


@on_sqlite
@pytest.mark.parametrize(
    ("vendor", "failure", "trouble", "minutes_of_tries"),
    [
        ("dexcom", (502, b"<html>"), "unreachable", [0, 0.5, 1.5, 3.5, 7.5, 12.5, 17.5]),
        ("libre", (503, {}), "unreachable", [0, 0.5, 1.5, 3.5, 7.5, 12.5, 17.5]),
        ("dexcom", (429, b""), "limited", [0, 1, 3, 7, 15]),
        ("libre", (429, {}, ("Retry-After", "1000")), "limited", [0, 17]),
        ("libre", (403, {"status": 920}), "outdated", [0, 15]),
        ("dexcom", (200, [{"Glucose": 100}]), "outdated", [0, 15]),
    ],
)
def test_failures_back_off_and_are_told_once(
    glycast, patient, vendors, told, vendor, failure, trouble, minutes_of_tries
):
    wearing(vendors, vendor)
    link(patient, vendor)
    vendors.failing[vendor], tries = failure, []
    for seconds in range(0, 20 * MINUTE, 30):
        before = vendors.requests
        glycast.pull_at(START + seconds)
        tries += [seconds / MINUTE] * (vendors.requests - before)
    assert (tries, state(patient), len(told())) == (minutes_of_tries, ("retrying", trouble), 1)


@on_sqlite
@pytest.mark.parametrize("stall", ["hang", "dribble"])
def test_a_vendor_that_stalls_holds_up_neither_the_other_nor_its_thread_for_long(
    glycast, patient, vendors, stall, monkeypatch
):
    wearing(vendors, "dexcom"), link(patient, "dexcom")
    wearing(vendors, "libre", [(START, 45)]), link(other := glycast.add_user(), "libre")
    vendors.failing["dexcom"] = stall
    monkeypatch.setattr(web, "DEADLINE_SECONDS", 1)
    glycast.puller.step()
    pulls = {vendor: future for future, vendor in glycast.puller.under_way.items()}
    pulls["libre"].result()
    glycast.puller.step()
    assert stored(other) == [(START, 45)] and list(glycast.puller.under_way) == [pulls["dexcom"]]
    glycast.pull_at(START)
    assert state(patient) == ("retrying", "unreachable")


@on_sqlite
def test_a_sign_in_that_hangs_is_given_up(patient, vendors, monkeypatch):
    monkeypatch.setattr(exchange, "DEADLINE_SECONDS", 0.05)
    vendors.failing["libre"] = "hang"
    assert sign_in(patient, "libre").json()["detail"] == "LibreLinkUp is not answering."


@both_vendors
def test_the_login_is_in_no_answer_export_backup_or_log(
    glycast, patient, vendors, vendor, tmp_path, caplog
):
    caplog.set_level(logging.WARNING)
    wearing(vendors, vendor)
    answers = str(link(patient, vendor))
    secrets = ["zqloginzq", "zqpasswordzq", *vendors.sessions]
    vendors.failing[vendor] = (500, {"Code": "Odd", "Message": " ".join(secrets)})
    glycast.pull_at(START)
    backup.back_up(glycast.db, tmp_path / "backup")
    with zipfile.ZipFile(io.BytesIO(patient.get(f"{ME}/export").content)) as archive:
        exported = b"".join(map(archive.read, archive.namelist())).decode()
    secrets.append((glycast.settings.data_dir / KEY_FILE).read_text())
    seen = answers + exported + caplog.text + (tmp_path / "backup").read_text("latin-1")
    assert [secret for secret in secrets if secret in seen] == []
    assert contents(glycast.db)["vendor_links"] and 'credentials"' not in exported


@on_sqlite
def test_without_its_key_a_link_says_so_and_resumes_once_it_is_back(glycast, patient, vendors):
    wearing(vendors, "dexcom")
    link(patient, "dexcom")
    key = glycast.settings.data_dir / KEY_FILE
    assert key.stat().st_mode & 0o077 == 0
    aside = key.rename(key.with_suffix(".aside"))
    glycast.pull_at(START)
    assert state(patient) == ("retrying", "key")
    aside.rename(key)
    glycast.pull_at(START + HOUR)
    assert state(patient) == ("working", None)


def test_a_guardians_link_ends_with_their_share_until_it_is_taken_over(glycast, patient, vendors):
    wearing(vendors, "dexcom")
    guardian, path = glycast.add_user("follower"), f"/v1/patients/{patient.user.id}"
    share = patient.post(f"{ME}/shares", json={"email": guardian.user.email, "scope": "manage"})
    made = link(guardian, "dexcom", path)
    patient.delete(f"{ME}/shares/{share.json()['id']}")
    glycast.pull_at(START)
    assert (stored(patient), state(patient)) == ([], ("stopped", None))
    patient.put(f"{ME}/holdings/{made['id']}/maker")
    glycast.pull_at(START)
    assert len(stored(patient)) == 1


@on_sqlite
def test_an_erased_guardians_login_is_forgotten(glycast, patient, vendors):
    wearing(vendors, "libre")
    guardian = glycast.add_user("follower")
    patient.post(f"{ME}/shares", json={"email": guardian.user.email, "scope": "manage"})
    link(guardian, "libre", f"/v1/patients/{patient.user.id}")
    erasure.erase(glycast.db, guardian.user)
    assert state(patient) == ("stopped", "withdrawn")


def test_two_workers_do_not_pull_one_link_and_an_erasure_meanwhile_harms_nobody(
    glycast, patient, vendors
):
    wearing(vendors, "dexcom")
    link(patient, "dexcom"), link(leaver := glycast.add_user(), "dexcom")
    second = Puller(glycast.db, glycast.settings)
    glycast.puller.step(), second.step()
    assert (len(glycast.puller.under_way), len(second.under_way)) == (2, 0)
    erasure.erase(glycast.db, leaver.user)
    glycast.pull_at(START)
    assert len(stored(patient)) == 1
