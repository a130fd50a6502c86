"""The compose file's own commands, environment and health checks, as processes on loopback.

Only addresses and paths are changed. Each service has a data folder of its own, as on many hosts.
"""

import json
import os
import re
import shlex
import shutil
import signal
import ssl
import subprocess
import sys
from contextlib import ExitStack, closing, suppress
from graphlib import TopologicalSorter
from pathlib import Path

import httpx

from glycast.services.startup import connect
from glycast.settings import Settings
from tests.support import servers
from tests.support.requirements import require_program
from tests.support.servers import Program, free_port, wait_for

CHECKOUT = Path(__file__).parents[2]
CADDYFILE = CHECKOUT / "deploy" / "Caddyfile"


def compose_services(*options, **variables):
    """As compose itself reads the file, with no .env of the developer's."""
    command = [require_program("docker-compose"), "--env-file", os.devnull, *options]
    command += ["--file", CHECKOUT / "docker-compose.yml", "config", "--format", "json"]
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout.replace("$$", "$"))["services"]


class Stack(ExitStack):
    def __init__(self, folder, **variables):
        super().__init__()
        self.folder, self.secrets, self.programs = folder, folder / "secrets", {}
        self.ports = {inside: free_port() for inside in (443, 5432, 6379, 8000, 8081)}
        self.url = f"https://localhost:{self.ports[443]}"
        self._services = compose_services(GLYCAST_HOST=f"localhost:{self.ports[443]}", **variables)
        self._here = {
            "/secrets": str(self.secrets),
            "/opt/glycast": str(CHECKOUT / "deploy"),
            "/etc/caddy": str(folder),
            "/tmp/": "",
            "0.0.0.0": "127.0.0.1",
            "postgres:": "127.0.0.1:",
            "redis:": "127.0.0.1:",
        } | {str(inside): str(port) for inside, port in self.ports.items() if inside != 443}

    def up(self):
        self.secrets.mkdir()
        self._write_caddyfile()
        order = {name: service.get("depends_on", {}) for name, service in self._services.items()}
        for name in TopologicalSorter(order).static_order():
            for needed, terms in order[name].items():
                self._wait_until(needed, terms["condition"])
            self.programs[name] = self._program(name).start()
            self.callback(self._stop, name)
        for name, service in self._services.items():
            if "healthcheck" in service:
                self._wait_until(name, "service_healthy")
        wait_for(self._has_certificate)
        return self

    def is_healthy(self, name):
        kind, *command = map(self._localised, self._services[name]["healthcheck"]["test"])
        return self.execute(name, *command, shell=kind == "CMD-SHELL").returncode == 0

    def execute(self, name, *command, **options):
        """As `docker compose exec`."""
        options |= self.programs[name].options
        return subprocess.run(command, capture_output=True, text=True, **options)

    def compose(self, line, folder):
        """A line of `docker compose exec` or `cp`, typed in a folder. Gives what it printed."""
        line, _, source = line.partition(" < ")
        _, _, action, name, *command = (word for word in shlex.split(line) if word != "-T")
        if action == "cp":
            name, path = name.split(":")
            inside = self._localised(path).removeprefix("/data/")
            return shutil.copy(self.folder / name / inside, folder / command[0])
        # In its container, root reaches PostgreSQL by a socket that needs no password.
        login = {"PGHOST": "127.0.0.1", "PGPASSWORD": self.secret("postgres_password")}
        options = {"env": self.programs[name].options["env"] | login, "cwd": self.folder / name}
        typed = (folder / source).read_bytes() if source else b""
        return subprocess.check_output(
            list(map(self._localised, command)), input=typed, **options
        ).decode()

    def secret(self, name):
        return (self.secrets / name).read_text()

    def database(self):
        return closing(connect(Settings(database_url=self.secret("glycast_database_url"))))

    @property
    def authority(self):
        return self.folder / "caddy" / "caddy" / "pki" / "authorities" / "local" / "root.crt"

    def client(self, address="127.0.0.1", **options):
        trust = ssl.create_default_context(cafile=self.authority)
        transport = httpx.HTTPTransport(verify=trust, local_address=address)
        return httpx.Client(base_url=self.url, transport=transport, timeout=120, **options)

    def add_user(self, email, role="patient"):
        added = self.execute("api", "glycast", "user", "add", email, "--role", role, "--json")
        assert added.returncode == 0, added.stderr
        account = json.loads(added.stdout)
        client = self.client(headers={"Authorization": f"Bearer {account['token']}"})
        client.account, client.link = account, httpx.URL(account["password_link"]).path
        return client

    def _has_certificate(self):
        with suppress(httpx.TransportError), self.client() as client:
            return client.get("/healthz").is_success

    def _wait_until(self, name, condition):
        program = self.programs[name]
        if condition == "service_healthy":
            wait_for(lambda: not program.is_running() or self.is_healthy(name))
            assert program.is_running(), program.log.read_text()
        else:
            assert program.process.wait() == 0, program.log.read_text()

    def _stop(self, name):
        if name == "postgres":
            self.programs[name].process.send_signal(signal.SIGQUIT)
            self.programs[name].process.wait()
        self.programs[name].kill()

    def _localised(self, text):
        places = "|".join(map(re.escape, self._here))
        return re.sub(places, lambda found: self._here[found[0]], text)

    def _program(self, name):
        service, home = self._services[name], self.folder / name
        home.mkdir(exist_ok=True)
        command = list(map(self._localised, service["command"]))
        own = service.get("environment", {})
        paths = {key: self._localised(value) for key, value in own.items() if value[:1] == "/"}
        options = {"env": _image_environment(home) | own | paths, "cwd": home}
        if name == "postgres":
            options |= self._initialise_postgres(options["env"])
            command += ["-h", "127.0.0.1", "-k", ""]
        elif name == "redis":
            command += ["--bind", "127.0.0.1"]
        elif name == "caddy":
            require_program("wget")
            options["env"] |= {"XDG_DATA_HOME": str(home), "XDG_CONFIG_HOME": str(home)}
        return Program(command, self.folder / f"{name}.log", **options)

    def _initialise_postgres(self, env):
        """What the official image does at its first start."""
        folder, user = self.enter_context(servers.postgres_folder()), env["POSTGRES_USER"]
        (folder / "password").write_text(Path(env["POSTGRES_PASSWORD_FILE"]).read_text())
        options = ["--username", user, "--pwfile=password", "--auth=scram-sha-256"]
        servers.initdb(folder, *options, *env["POSTGRES_INITDB_ARGS"].split())
        create = f"CREATE DATABASE {user}".encode()
        single = [servers.postgres_programs() / "postgres", "--single", "-F", "-D", "data"]
        as_postgres = {"cwd": folder, "user": servers.POSTGRES_USER}
        subprocess.run(
            [*single, "postgres"], input=create, capture_output=True, check=True, **as_postgres
        )
        return as_postgres | {"env": env | {"PGDATA": "data", "PGPORT": str(self.ports[5432])}}

    def _write_caddyfile(self):
        offline = ["default_bind 127.0.0.1", "local_certs", "ocsp_stapling off"]
        offline += [f"http_port {free_port()}", f"https_port {self.ports[443]}"]
        text = self._localised(CADDYFILE.read_text()).replace(" a api ", " a 127.0.0.1 ")
        (self.folder / "Caddyfile").write_text(text.replace("{", "\n".join(["{", *offline]), 1))


def _image_environment(home):
    outside = {key: value for key, value in os.environ.items() if not key.startswith("GLYCAST_")}
    programs = [Path(sys.executable).parent, servers.postgres_programs(), os.environ["PATH"]]
    return outside | {
        "PATH": os.pathsep.join(map(str, programs)),
        "GLYCAST_DATA_DIR": str(home),
        # Uvicorn trusts a proxy on loopback unasked, which in a container Caddy is not.
        "FORWARDED_ALLOW_IPS": "",
    }
