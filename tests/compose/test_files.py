"""The compose file, the Dockerfile and the Caddyfile, as their own tools read them."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from glycast.domain.jobs import Queue
from glycast.settings import Settings
from tests.compose.stack import CADDYFILE, CHECKOUT, compose_services
from tests.manual.pages import PAGES
from tests.support.requirements import require_program

ONE_SHOT = {"secrets", "migrate"}


def test_only_caddy_publishes_a_port_and_only_glycast_reaches_storage():
    services = compose_services("--profile", "llm")
    assert [name for name, service in services.items() if "ports" in service] == ["caddy"]
    assert services["postgres"]["networks"].keys() == {"storage"}
    assert services["redis"]["networks"].keys() == {"storage"}
    assert "storage" not in services["caddy"]["networks"] | services["llm"]["networks"]


def test_whatever_stays_up_is_checked_and_restarted():
    for name, service in compose_services("--profile", "llm").items():
        if name not in ONE_SHOT:
            assert service["restart"] == "unless-stopped" and service["healthcheck"]["test"], name


def test_every_queue_has_one_worker_and_the_llm_is_optional():
    services = compose_services()
    commands = [service["command"] for service in services.values()]
    served = [queue for c in commands if c[:2] == ["glycast", "worker"] for queue in c[2:]]
    assert sorted(served) == sorted(Queue)
    assert "llm" not in services


def test_every_setting_can_be_given_in_the_env_file():
    fixed = {"data_dir", "database_url", "redis_url", "public_url", "health_file"}
    # The key is made with the passwords, and the addresses are changed only by tests.
    fixed |= {"vendor_key", "vendor_url", "fcm_url"}
    given = {f"GLYCAST_{name.upper()}": "x" for name in Settings.model_fields.keys() - fixed}
    environment = compose_services(GLYCAST_HOST="cgm.example.org", **given)["api"]["environment"]
    assert given.items() <= environment.items()
    assert environment["GLYCAST_PUBLIC_URL"] == "https://cgm.example.org"


@pytest.mark.slow
def test_the_manual_names_only_options_and_services_that_compose_has():
    lines = [
        line for page in PAGES for line in page.code if re.match("docker compose (up|pull)", line)
    ]
    assert lines
    for _, _, action, *words in map(str.split, lines):
        usage = subprocess.check_output(
            [require_program("docker-compose"), action, "--help"], text=True
        )
        assert {word.partition("=")[0] for word in words} <= {
            *re.findall(r"--[\w-]+", usage),
            *compose_services(),
        }


def test_the_dockerfile_passes_its_linter():
    subprocess.run(
        [Path(sys.executable).with_name("hadolint"), "Dockerfile"], cwd=CHECKOUT, check=True
    )


def test_caddy_accepts_its_file_and_serves_the_named_host(tmp_path):
    def caddy(action, host):
        env = {"GLYCAST_HOST": host, "HOME": str(tmp_path)}
        command = [require_program("caddy"), action, "--config", CADDYFILE]
        return subprocess.run(command, env=env, capture_output=True, check=True).stdout

    caddy("validate", "localhost")
    servers = json.loads(caddy("adapt", "cgm.example.org"))["apps"]["http"]["servers"].values()
    [public] = [server for server in servers if server["listen"] == [":443"]]
    assert public["routes"][0]["match"] == [{"host": ["cgm.example.org"]}]


def test_secrets_are_private_made_once_and_each_sites_own(tmp_path):
    def made_in(folder):
        folder.mkdir(exist_ok=True)
        script = CHECKOUT / "deploy" / "make_secrets.py"
        subprocess.run([sys.executable, script, folder, "db:1", "broker:2"], check=True)
        assert {file.stat().st_mode & 0o777 for file in folder.iterdir()} == {0o600}
        return {file.read_text() for file in folder.iterdir()}

    first = made_in(tmp_path / "one")
    assert made_in(tmp_path / "one") == first
    assert len(first | made_in(tmp_path / "another")) == 12
