"""AAPS dismisses its alarms whenever it receives a fresh reading."""

import pytest

from glycast.domain.time import now
from tests.api.nightscout.apps import new_app, post, sgv
from tests.api.nightscout.test_real_clients import subscribed
from tests.services.alerts.steps import ON_SQLITE
from tests.support.served import served_on_loopback


@ON_SQLITE
@pytest.mark.slow
def test_an_alarm_is_sent_again_after_each_reading(glycast, patient, monkeypatch):
    monkeypatch.setattr("glycast.services.nightscout.feeds._AFTER_READING_SECONDS", 0.5)
    app = new_app(glycast, patient)
    with (
        served_on_loopback(glycast.app) as url,
        subscribed(url, "/alarm", app.issued["secret"]) as (_, _, heard),
    ):
        post(app, "entries", sgv(now() - 300, 65))
        glycast.run_jobs()
        # The first may overtake its reading, which goes by another socket.
        assert heard()[0] == "alarm"
        post(app, "entries", sgv(now(), 64))
        glycast.run_jobs()
        assert heard()[0] == "alarm"
    [alert] = patient.get("/v1/patients/me/alerts").json()["alerts"]
    assert alert["times_sent"] == 1
