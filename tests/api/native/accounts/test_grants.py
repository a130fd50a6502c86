"""What a guardian makes is theirs, is on record, and ends with their share."""

import re

import pytest

from glycast.domain.time import DAY, HOUR, format_time, now
from glycast.services.accounts import endings
from tests.support.in_process import ME
from tests.support.notification_mock import notification_mock

ENTRIES = "/api/v1/entries.json"


def of(patient):
    return f"/v1/patients/{patient.user.id}"


def share(by, path, reader, **terms):
    return by.post(f"{path}/shares", json={"email": reader.user.email, **terms})


def holdings(client, path=ME):
    return {one["name"]: one for one in client.get(f"{path}/holdings").json()["holdings"]}


@pytest.fixture
def works(glycast):
    return lambda app: (
        glycast.anonymous().get(ENTRIES, headers={"api-secret": app["secret"]}).is_success
    )


@pytest.fixture
def guardian(glycast, patient):
    guardian = glycast.add_user("follower")
    guardian.share = share(patient, ME, guardian, scope="manage").json()
    guardian.app = guardian.post(f"{of(patient)}/uploaders", json={"name": "Phone"}).json()
    return guardian


@pytest.mark.slow
def test_a_guardians_secret_names_its_maker_and_its_use_is_on_record(patient, guardian, works):
    assert guardian.share["alerts"] and works(guardian.app)
    assert holdings(patient)["Phone"]["made_by"] == guardian.user.email
    logged = {
        (one["email"], one["action"]) for one in patient.get(f"{ME}/audit").json()["accesses"]
    }
    assert logged == {(guardian.user.email, name) for name in ("add_uploader", "use_uploader")}


@pytest.mark.slow
def test_whoever_ends_a_share_sees_what_goes_and_can_keep_an_uploader(
    glycast, patient, guardian, works
):
    doctor = glycast.add_user("clinician")
    share(guardian, of(patient), doctor)
    watch = guardian.post(f"{of(patient)}/uploaders", json={"name": "Watch", "read_only": True})
    path = f"{ME}/shares/{guardian.share['id']}"
    going = patient.get(f"{path}/holdings").json()["holdings"]
    assert {one["name"]: one["uploads"] for one in going} == {
        doctor.user.email: False,
        "Phone": True,
        "Watch": False,
    }
    keep = {"keep": guardian.app["id"]}
    own_path = path.replace(ME, of(patient))
    assert guardian.delete(own_path, params=keep).status_code == 403
    assert patient.delete(path, params=keep).status_code == 204
    assert (works(guardian.app), works(watch.json())) == (True, False)
    assert holdings(patient)["Phone"]["made_by"] == patient.user.email
    assert doctor.get(f"{of(patient)}/readings").status_code == 404


@pytest.mark.slow
def test_an_uploader_that_has_stopped_asks_for_attention_until_it_is_taken_over(
    patient, guardian, works, set_clock
):
    def needs_attention():
        return patient.get("/v1/session").json()["patients"][0]["uploads_stopped"]

    share(patient, ME, guardian, ends_at=format_time(now() + HOUR))
    assert not needs_attention()
    set_clock(now() + HOUR + 1)
    assert needs_attention() and not works(guardian.app)
    assert patient.put(f"{ME}/holdings/{guardian.app['id']}/maker").status_code == 204
    assert works(guardian.app) and not needs_attention()


@pytest.mark.slow
def test_nobody_widens_or_lengthens_their_own_access(glycast, patient):
    sitter, friend = glycast.add_user("follower"), glycast.add_user("follower")
    path, end = of(patient), format_time(now() + DAY)
    share(patient, ME, sitter, scope="manage", ends_at=end)
    assert share(sitter, path, sitter, scope="manage").json()["ends_at"] == end
    assert share(sitter, path, sitter, ends_at=None).status_code == 403
    assert share(sitter, path, friend, scope="manage").json()["ends_at"] == end
    assert share(friend, path, sitter, ends_at=None).status_code == 403
    own = holdings(patient)[sitter.user.email]["id"]
    assert friend.put(f"{path}/holdings/{own}/maker").status_code == 403
    sooner = format_time(now() + HOUR)
    share(patient, ME, sitter, ends_at=sooner)
    assert [one["ends_at"] for one in patient.get(f"{ME}/shares").json()["shares"]] == [sooner] * 2


def test_sharing_again_changes_only_the_terms_that_are_given(glycast, patient):
    follower = glycast.add_user("follower")
    terms = {"scope": "glucose", "ends_at": format_time(now() + DAY), "alerts": True}
    first = share(patient, ME, follower, **terms).json()
    assert share(patient, ME, follower).json() == first
    assert share(patient, ME, follower, ends_at=None).json() == first | {"ends_at": None}


@pytest.mark.slow
def test_a_childs_second_guardian_can_stop_the_first_and_keep_the_readings(glycast, works):
    first, second, friend = (glycast.add_user("follower") for _ in range(3))
    child = f"/v1/patients/{first.post('/v1/dependants', json={'name': 'Kit'}).json()['id']}"
    [founding] = first.get(f"{child}/shares").json()["shares"]
    share(first, child, friend, scope="manage"), share(first, child, second, scope="manage")
    kept, lost = (first.post(f"{child}/uploaders", json={"name": n}).json() for n in "ab")
    assert second.get(f"{child}/shares/{founding['id']}/holdings").json()["can_keep"]
    assert second.delete(f"{child}/shares/{founding['id']}", params={"keep": kept["id"]}).is_success
    assert [one.get(child).status_code for one in (first, friend, second)] == [404, 404, 200]
    assert (works(kept), works(lost)) == (True, False)


def test_a_second_child_of_one_name_is_refused_and_a_repeat_is_not(patient):
    def add(key):
        return patient.post(
            "/v1/dependants", json={"name": "Kit"}, headers={"Idempotency-Key": key}
        )

    assert add("first").json() == add("first").json()
    assert add("second").json()["detail"].startswith("name:")


@pytest.mark.slow
def test_a_follower_can_give_their_share_up(glycast, patient):
    follower = glycast.add_user("follower")
    share(patient, ME, follower, scope="glucose")
    assert follower.delete(f"{of(patient)}/own-share").status_code == 204
    assert patient.get(f"{ME}/shares").json()["shares"] == []


@pytest.mark.slow
@pytest.mark.parametrize("runs_out", [False, True])
def test_the_patient_hears_that_readings_stopped_and_the_follower_that_alerts_did(
    glycast, patient, guardian, set_clock, runs_out
):
    with notification_mock() as own, notification_mock() as theirs:
        patient.post("/v1/channels", json={"url": own.url})
        guardian.post("/v1/channels", json={"url": theirs.url})
        glycast.run_jobs()
        if runs_out:
            share(patient, ME, guardian, ends_at=format_time(now() + HOUR))
            set_clock(now() + HOUR + 1)
        else:
            patient.delete(f"{ME}/shares/{guardian.share['id']}")
        for _ in range(2):
            endings.follow_up_run_out(glycast.db)
            glycast.run_jobs()
    assert len(own.received) == len(theirs.received) == 2
    assert "Whoever set up Phone no longer has access" in own.received[-1]["message"]
    assert theirs.received[-1]["title"] == f"You no longer get alerts about {patient.user.email}"


@pytest.mark.slow
def test_a_secret_has_the_shape_that_loopfollow_takes_from_an_address(guardian):
    assert re.search(r"\?token=[^-\s]+-[0-9a-f]{16}$", guardian.app["follower_url"])
