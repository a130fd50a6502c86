"""`glycast serve` and `glycast demo`, as an operator meets them."""

import re
import ssl
import subprocess
import sys

import httpx
import psutil
import pytest
import trustme

from tests.support.deployments import GLYCAST
from tests.support.in_process import ME
from tests.support.servers import is_listening, wait_for
from tests.support.uploads import ending_now, upload


def answers_over_tls(port, **trust):
    context = ssl.create_default_context(**trust)
    try:
        return httpx.get(f"https://127.0.0.1:{port}/healthz", verify=context).is_success
    except httpx.ConnectError:
        return False


def test_it_serves_https_with_a_private_certificate_and_stops_cleanly(embedded):
    embedded.start("--tls-name", "127.0.0.1")
    [authority] = embedded.settings["data_dir"].glob("tls/*/glycast-ca.crt")
    assert answers_over_tls(embedded.port, cafile=authority)
    assert not answers_over_tls(embedded.port)
    link = embedded.add_user().account["password_link"]
    assert link.startswith(f"https://127.0.0.1:{embedded.port}/")

    [server] = embedded.processes
    workers = wait_for(psutil.Process(server.pid).children)
    server.terminate()
    assert server.wait() == 0
    assert not any(worker.is_running() for worker in workers)


def test_a_renewed_certificate_is_served_without_a_restart(embedded, tmp_path):
    def issue():
        authority = trustme.CA()
        issued = authority.issue_cert("127.0.0.1", "*.example.org", "cgm.example.org")
        issued.private_key_pem.write_to_path(tmp_path / "key.pem")
        issued.cert_chain_pems[0].write_to_path(tmp_path / "chain.pem")
        return authority.cert_pem.bytes().decode()

    first = issue()
    embedded.start("--tls-cert", tmp_path / "chain.pem", "--tls-key", tmp_path / "key.pem")
    assert answers_over_tls(embedded.port, cadata=first)
    link = embedded.add_user().account["password_link"]
    assert link.startswith(f"https://cgm.example.org:{embedded.port}/")
    renewed = issue()
    wait_for(lambda: answers_over_tls(embedded.port, cadata=renewed))


def test_the_api_process_never_loads_the_heavy_libraries(embedded):
    patient = embedded.start().add_user()
    upload(patient, ending_now([120] * 12))
    assert patient.get(f"{ME}/forecast").is_success
    assert patient.post(f"{ME}/logs", json={"text": "an apple"}).is_success
    loaded = {part.path for part in psutil.Process(embedded.processes[0].pid).memory_maps()}
    assert any("/ai_edge_litert/" in path for path in loaded)
    assert not [path for path in loaded if re.search("/(torch|whisper|onnxruntime|pandas)/", path)]


@pytest.mark.parametrize(
    ("setting", "value", "cause"),
    [
        ("DATABASE_URL", "mysql://user:hunter2@127.0.0.1/glycast", "postgresql://"),
        ("DATABASE_URL", "postgresql://user:hunter2@127.0.0.1:{port}/glycast", "cannot be opened"),
        ("FOOD_TABLE", "missing.zip", "no file"),
        ("NOTIFY_NETWORKS", "everything", "GLYCAST_NOTIFY_NETWORKS"),
    ],
)
def test_a_wrong_setting_stops_it_with_the_cause(embedded, setting, value, cause):
    embedded.env[f"GLYCAST_{setting}"] = value.format(port=embedded.port)
    refused = embedded.command("serve", "--port", "0")
    assert refused.returncode == 1
    assert cause in refused.stderr
    assert "Traceback" not in refused.stderr
    assert "hunter2" not in refused.stderr


def test_help_imports_no_framework():
    command = [sys.executable, "-X", "importtime", *GLYCAST[1:], "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "glycast.cli" in imported
    assert not re.search(r"\| +(numpy|sqlalchemy|pydantic|fastapi)$", imported, re.MULTILINE)


def test_the_demo_is_alive_and_leaves_the_real_data_alone(embedded, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    embedded.env |= {
        "TMPDIR": str(scratch),
        "GLYCAST_DATABASE_URL": f"sqlite:///{tmp_path}/real.db",
    }
    embedded.spawn("demo", "--port", str(embedded.port))
    token = wait_for(lambda: re.search(r"patient +\S+#login=(\S+)", embedded.log.read_text()))[1]
    assert is_listening(embedded.port)
    headers = {"Authorization": f"Bearer {token}"}
    patient = httpx.Client(base_url=embedded.url, headers=headers, timeout=60)
    assert patient.get(ME).json()["name"].startswith("Simulated")
    wait_for(lambda: patient.get(f"{ME}/forecast").json()["model"]["kind"] == "personal")
    embedded.processes[0].terminate()
    assert embedded.processes[0].wait() == 0
    assert not list(scratch.glob("glycast*"))
    assert not (tmp_path / "real.db").exists()
