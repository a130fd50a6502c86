"""The compose file's services behind a real Caddy, over TLS. They share one stack."""

import asyncio
import re
import ssl
import tempfile

import aiohttp
import pytest
import socketio

from glycast.domain.time import now
from tests.compose.leaks import leaks, make_mistakes, use_everything
from tests.end_to_end.test_live_alerts import events, next_named
from tests.end_to_end.test_main_job import check_main_job
from tests.manual.pages import PAGES
from tests.support.filled import MARKER
from tests.support.in_process import ME
from tests.support.servers import Program, wait_for
from tests.support.uploads import upload

GIB = 2**30


@pytest.fixture(scope="module")
def patient(stack):
    return stack.add_user("patient@example.org")


def test_the_main_job_over_tls(stack, shared_data):
    client = stack.add_user("main@example.org")
    assert client.account["password_link"].startswith(f"{stack.url}/")
    assert "max-age" in client.get("/readyz").headers["Strict-Transport-Security"]
    check_main_job(stack, client, shared_data)


def test_events_arrive_while_their_stream_is_open(patient):
    with patient.stream("GET", f"{ME}/stream") as response:
        stream = events(response)
        next_named(stream, "delivery")
        upload(patient, [(now(), 49)])
        assert next_named(stream, "alert")["kind"] == "urgent_low"


@pytest.mark.parametrize(("transport", "carbs"), [("polling", 20), ("websocket", 70)])
def test_socket_io_passes(stack, patient, transport, carbs):
    secret = patient.post(f"{ME}/uploaders", json={"name": transport}).json()["secret"]
    meal = {"eventType": "Meal Bolus", "carbs": carbs, "date": (now() - 60 * carbs) * 1000}
    trust = ssl.create_default_context(cafile=stack.authority)

    # The threaded client reads and writes one TLS socket at once, which is not safe.
    async def first_heard():
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(ssl=trust)) as session:
            options = {"reconnection": False, "http_session": session, "handle_sigint": False}
            client, heard = socketio.AsyncClient(**options), asyncio.Queue()
            client.on("create", heard.put, "/storage")
            await client.connect(
                stack.url, namespaces=["/storage"], transports=[transport], wait_timeout=60
            )
            assert (await client.call("subscribe", {"accessToken": secret}, "/storage"))["success"]
            await session.post(f"{stack.url}/api/v1/treatments?token={secret}", json=[meal])
            event = await asyncio.wait_for(heard.get(), 60)
            # A polite goodbye would wait out the poll that is under way.
            await client.eio.disconnect(abort=True)
            return event

    assert asyncio.run(first_heard())["doc"]["carbs"] == carbs


def test_a_whole_gibibyte_reaches_the_api(patient):
    """One byte more than an import may hold, which the API can tell only once it has them all."""
    with tempfile.TemporaryFile() as file:
        file.truncate(GIB + 1)
        answer = patient.post(f"{ME}/imports", files={"file": ("export.csv", file)})
    assert answer.status_code == 413
    assert answer.json()["detail"].startswith("file: is over 1 GiB")


def test_the_login_limit_counts_each_clients_true_address(stack):
    def log_in(client, claimed):
        return client.post("/v1/tokens", json={}, headers={"X-Forwarded-For": claimed}).status_code

    with stack.client("127.0.0.2") as eager, stack.client("127.0.0.3") as neighbour:
        # Twice the limit, in case a new minute begins.
        assert any(log_in(eager, f"192.0.2.{n}") == 429 for n in range(250))
        assert log_in(neighbour, "127.0.0.2") == 422
    with stack.client("127.0.0.4") as proxy:
        assert any(log_in(proxy, f"192.0.2.{n}, 198.51.100.1") == 429 for n in range(250))
        assert log_in(proxy, "198.51.100.2") == 422


def test_the_manuals_commands_work_in_the_services(stack, patient, tmp_path):
    lines = [
        line for page in PAGES for line in page.code if re.match("docker compose (exec|cp) ", line)
    ]
    printed = ""
    for line in lines:
        if "restore" in line:
            patient.patch(ME, json={"name": "Changed since"}).raise_for_status()
        printed += str(stack.compose(line, tmp_path))
    assert f"{stack.url}/password/" in printed and "ALTER ROLE" in printed
    assert (tmp_path / "root.crt").read_bytes() == stack.authority.read_bytes()
    assert patient.get(ME).json()["name"] is None
    assert not list(stack.folder.glob("*/*.backup"))


def test_no_word_or_secret_of_a_user_reaches_a_log_a_metric_or_the_broker(stack, patient):
    passwords = [stack.secret("postgres_password"), stack.secret("redis_password")]
    watch = ["redis-cli", "-p", stack.ports[6379], "--no-auth-warning", "-a", passwords[1]]
    broker = Program([*watch, "monitor"], stack.folder / "broker.log").start()
    stack.callback(broker.kill)
    secrets, metrics = use_everything(stack)
    fail_each_part_under_a_user(stack, patient)

    logs = {file.stem: file.read_text() for file in stack.folder.glob("*.log")}
    assert "glycast.run_job" in logs["broker"] and '"status": 503' in logs["api"]
    assert "incomplete response" in logs["caddy"] and "glycast_request_seconds" in metrics
    secrets += [*passwords, patient.account["token"]]
    assert leaks(secrets, "\n".join([metrics, *logs.values()])) == []


def fail_each_part_under_a_user(stack, patient):
    with stack.database() as db, db.read() as connection:
        connection.exec_driver_sql(
            "ALTER TABLE users ADD CONSTRAINT broken CHECK (false) NOT VALID"
        )
        assert patient.patch(ME, json={"name": MARKER}).status_code == 500
        connection.exec_driver_sql("ALTER TABLE users DROP CONSTRAINT broken")

    stack.programs["postgres"].kill()
    assert 503 in make_mistakes(patient)
    assert not stack.is_healthy("api")
    stack.programs["postgres"].start()
    wait_for(lambda: stack.is_healthy("api") or restart_if_ended(stack.programs["postgres"]))

    with patient.stream("GET", f"{ME}/stream?{MARKER}"):
        stack.programs["api"].kill()
        answer = patient.get(f"/password/{MARKER}?token={MARKER}", headers={"api-secret": MARKER})
    assert (answer.status_code, answer.headers["Retry-After"]) == (503, "5")
    stack.programs["api"].start()
    wait_for(lambda: patient.get("/readyz").is_success)


def restart_if_ended(program):
    if not program.is_running():
        program.start()


def test_embedded_leaks_nothing_either(embedded):
    embedded.env["GLYCAST_NOTIFY_NETWORKS"] = "127.0.0.1/32"
    secrets, metrics = use_everything(embedded.start())
    assert '"route": "/v1/tokens"' in embedded.log.read_text()
    assert leaks(secrets, metrics + embedded.log.read_text()) == []


def test_the_search_for_leaks_sees_through_base64():
    lines = ['"body": "W1sienFtYXJrZXJ6cSJdLCB7fV0="', "/ZQMARKERZQ", "W1siYW5vdGhlciJdLCB7fV0="]
    assert leaks([MARKER], "\n".join(lines)) == lines[:2]
