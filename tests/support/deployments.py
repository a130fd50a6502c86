"""The service as real processes, in both ways of running it."""

import json
import os
import signal
import subprocess
import sys
from contextlib import closing, suppress

import httpx

from glycast.domain.jobs import BROKERED_QUEUES, LIVE_QUEUES
from glycast.services.startup import connect
from glycast.settings import Settings
from tests.support.servers import free_port, is_listening, wait_for

GLYCAST = [sys.executable, "-P", "-m", "glycast"]


class Deployment:
    """Embedded, unless the settings name Redis: then each part is a process of its own."""

    def __init__(self, folder, **settings):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = folder / "service.log"
        self.settings = {"data_dir": folder / "data", "open_food_facts_url": "off", **settings}
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("GLYCAST_")}
        self.env = inherited | {f"GLYCAST_{k.upper()}": str(v) for k, v in self.settings.items()}
        self.processes = []

    def start(self, *options):
        if "redis_url" not in self.settings:
            return self._listen("serve", *options)
        self.start_api(*options).spawn("beat")
        self.spawn("worker", *LIVE_QUEUES)
        self.spawn("worker", *BROKERED_QUEUES)
        return self

    def start_api(self, *options):
        return self._listen("api", *options)

    def _listen(self, command, *options):
        self.spawn(command, "--port", str(self.port), *options)
        wait_for(lambda: is_listening(self.port) or self.processes[0].poll() is not None)
        assert self.processes[0].poll() is None, self.log.read_text()
        return self

    def spawn(self, *arguments):
        with self.log.open("a") as log:
            options = {"env": self.env, "stdout": log, "stderr": log, "process_group": 0}
            self.processes.append(subprocess.Popen([*GLYCAST, *arguments], **options))

    def command(self, *arguments):
        return subprocess.run([*GLYCAST, *arguments], env=self.env, capture_output=True, text=True)

    def database(self):
        return closing(connect(Settings(**self.settings)))

    def add_user(self, email="patient@example.org", role="patient"):
        """A logged-in client, with `.account` as the command printed it."""
        added = self.command("user", "add", email, "--role", role, "--json")
        assert added.returncode == 0, added.stderr
        account = json.loads(added.stdout)
        headers = {"Authorization": f"Bearer {account['token']}"}
        client = httpx.Client(base_url=self.url, headers=headers, timeout=60)
        client.account, client.link = account, httpx.URL(account["password_link"]).path
        return client

    def kill(self):
        """`kill -9` for every process, children included."""
        for process in self.processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        self.processes.clear()


def finished_job(client, job_id):
    def if_finished():
        job = client.get(f"/v1/jobs/{job_id}").json()
        return job if job["status"] in ("done", "failed") else None

    return wait_for(if_finished, seconds=300)
