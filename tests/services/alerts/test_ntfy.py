"""Against ntfy's own server."""

import json

import httpx
import pytest

from glycast.domain.time import now
from tests.services.alerts.steps import ON_SQLITE, alerts
from tests.support.in_process import ME
from tests.support.requirements import require_program
from tests.support.served import served_on_loopback
from tests.support.servers import Program, free_port, is_listening, wait_for
from tests.support.uploads import upload

pytestmark = [pytest.mark.process, ON_SQLITE]
DAILY_MESSAGES = 3


@pytest.fixture
def ntfy(tmp_path):
    """Its host and port. Like the public one, it takes only so many messages a day."""
    port, config = free_port(), tmp_path / "ntfy.yml"
    config.write_text(
        f"listen-http: 127.0.0.1:{port}\nvisitor-message-daily-limit: {DAILY_MESSAGES}\n"
    )
    server = Program([require_program("ntfy"), "serve", "--config", config]).start()
    try:
        wait_for(lambda: is_listening(port))
        yield f"127.0.0.1:{port}"
    finally:
        server.kill()


def test_an_urgent_low_arrives_loudest_with_a_button_that_acknowledges_it(glycast, patient, ntfy):
    with served_on_loopback(glycast.app) as site:
        patient.post(f"{site}/v1/channels", json={"url": f"ntfy://{ntfy}/topic"})
        glycast.run_jobs()
        upload(patient, [(now(), 45)])
        glycast.run_jobs()
        polled = httpx.get(f"http://{ntfy}/topic/json?poll=1").text
        greeting, low = map(json.loads, polled.splitlines())
        assert (greeting["title"], low["title"], low["priority"]) == ("Test alert", "Urgent low", 5)
        [button] = low["actions"]
        assert (button["action"], button["label"]) == ("http", "Acknowledge")
        assert button["url"].startswith(site)
        assert httpx.request(button.get("method", "POST"), button["url"]).status_code == 204
    assert alerts(patient)[0]["acknowledged_by"] == patient.user.email


def test_a_day_that_is_used_up_shows_as_a_channel_that_fails(glycast, patient, ntfy):
    patient.post("/v1/channels", json={"url": f"ntfy://{ntfy}/topic"})
    for _ in range(DAILY_MESSAGES):
        assert patient.get("/v1/channels").json()["channels"][0]["error"] is None
        glycast.run_jobs()
        patient.post(f"{ME}/alerts/test")
    glycast.run_jobs()
    assert "refused" in patient.get("/v1/channels").json()["channels"][0]["error"]
    assert "No channel is known to work" in patient.get(f"{ME}/alerts").json()["warning"]
