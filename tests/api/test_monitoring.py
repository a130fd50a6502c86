import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy.exc import OperationalError

from glycast.domain.time import now
from tests.support.in_process import ME
from tests.support.uploads import ending_now, upload


def test_metrics_show_ingest_queue_age_and_forecast_coverage(glycast, patient, set_clock):
    set_clock(now())
    upload(patient, ending_now([120] * 10))
    glycast.run_jobs()
    patient.post(f"{ME}/trainings")
    set_clock(now() + 90)
    families = text_string_to_metric_families(glycast.add_user("admin").get("/metrics").text)
    figures = {(s.name, *s.labels.values()): s.value for one in families for s in one.samples}
    assert figures["glycast_queue_age_seconds", "training"] == 90
    assert figures["glycast_last_hour", "readings"] == 10
    assert figures["glycast_last_hour", "forecasts_made"] == 3
    assert figures["glycast_last_hour", "forecasts_refused"] == 3
    route = "/v1/patients/{patient_id}/readings"
    assert figures["glycast_request_seconds_count", "POST", route, "200"] >= 1


def test_without_its_database_the_api_is_alive_but_not_ready(glycast, monkeypatch):
    def refuse():
        raise OperationalError(None, None, Exception("down"))

    client = glycast.anonymous()
    assert client.get("/readyz").status_code == 200
    monkeypatch.setattr(glycast.db.engine, "connect", refuse)
    assert [client.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_a_database_that_can_be_read_but_has_no_room_is_not_ready(glycast):
    with glycast.db.read() as connection:
        connection.exec_driver_sql("VACUUM")
        connection.exec_driver_sql("PRAGMA max_page_count = 1")
    assert glycast.anonymous().get("/readyz").status_code == 503
