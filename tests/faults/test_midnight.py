"""A night as it really goes, with separate workers: the clock runs through midnight by itself."""

import pytest

from glycast.domain.time import DAY, MINUTE, format_time, utc_midnight
from glycast.domain.users import Role
from glycast.storage.accounts import users
from tests.faults.phones import Phone
from tests.support.in_process import ME
from tests.support.servers import wait_for
from tests.support.uploads import simulated_days

pytestmark = pytest.mark.training


def upload(phone, readings):
    listed = [{"time": format_time(time), "value": value} for time, value in readings]
    phone.ask("POST", f"{ME}/readings", json={"unit": "mg/dL", "readings": listed})


def trainings(phone):
    return phone.ask("GET", f"{ME}/trainings").json()["trainings"]


@pytest.mark.parametrize("site", ["at_scale"], indirect=True)
def test_each_patient_is_trained_after_midnight_and_status_tells_how_it_went(site):
    midnight = utc_midnight(site.clock.now()) + 2 * DAY
    site.clock.set(midnight - 30 * MINUTE)
    regular, newcomer, unlucky = phones = [Phone(site, name) for name in ("a", "b", "c")]
    admin, record = Phone(site, "admin", Role.ADMIN), simulated_days(21, midnight - 90 * MINUTE)
    for phone in phones:
        upload(phone, record[-12:] if phone is newcomer else record)

    def set_zone(name):
        def change(db):
            with db.write() as connection:
                users.change(connection, unlucky.user.key, timezone=name)

        site.with_database(change)

    def night():
        return admin.ask("GET", "/v1/status").json()

    # As if its name had gone from the zone database in an upgrade.
    set_zone("Pacific/Gone")
    site.clock.set(midnight - 6)
    wait_for(lambda: trainings(regular) or site.clock.now() > midnight + MINUTE)
    assert site.clock.now() >= midnight

    wait_for(lambda: night()["training"]["finished"] == 2, seconds=300)
    wait_for(lambda: night()["training"]["failed"], seconds=300)

    status = night()
    outcomes = {"finished": 2, "promoted": 1, "too_little_data": 1, "failed": 1}
    assert status["night"] == format_time(midnight)[:10]
    assert status["training"] == {"waiting": 0, "running": 0, **outcomes}
    assert {one["queue"]: one["failed"] for one in status["queues"]}["training"] == 1
    assert regular.ask("GET", f"{ME}/model").json()["kind"] == "personal"
    set_zone("UTC")
    (failed,) = trainings(unlucky)
    assert failed["status"] == "failed" and "Gone" not in failed["error"]
    assert unlucky.ask("GET", f"{ME}/model").json()["kind"] == "general"
