"""A reader's terminal, in a scratch folder, beside a running service."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from tests.manual.pages import ROOT
from tests.support.deployments import GLYCAST
from tests.support.servers import free_port

_ELSEWHERE = re.compile(r"\b\w+://(?!\$)[^\s'\"]*")
# A server gets a free port on loopback, and stays up behind the commands that follow it.
_GLYCAST = """#!/bin/bash
case $1 in serve | api) ;; *) exec {glycast} "$@" ;; esac
log=$(mktemp -p .)
{glycast} "$@" --host 127.0.0.1 --port 0 >"$log" 2>&1 &
until grep -q "Glycast is at" "$log"; do
    kill -0 $! || {{ cat "$log" >&2; exit 1; }}
    sleep 0.1
done
grep -v '^{{' "$log"
"""


class Terminal(ExitStack):
    def __init__(self, folder, env):
        super().__init__()
        self.folder, self.printed = folder, folder / ".printed"
        self._install()
        (folder / ".curlrc").write_text("fail-with-body\nsilent\nshow-error\n")
        (folder / ".variables").touch()
        self._variables = shlex.quote(str(folder / ".variables"))
        programs = [folder / ".venv" / "bin", Path(sys.executable).parent, os.environ["PATH"]]
        # Nothing listens there, so whatever tries to leave this machine fails.
        proxies = dict.fromkeys(("http_proxy", "https_proxy"), f"http://127.0.0.1:{free_port()}")
        self._env = {name: value for name, value in env.items() if "proxy" not in name.lower()}
        self._env |= proxies | {"no_proxy": "127.0.0.1", "HF_HUB_OFFLINE": "1"}
        self._env |= {"PATH": os.pathsep.join(map(str, programs)), "CURL_HOME": str(folder)}
        self._env |= {"OUTPUT": str(self.printed)}

    def _install(self):
        """A checkout in which `./run` finds the tests' own environment already installed."""
        for name in ("run", "pyproject.toml", "requirements.lock"):
            shutil.copy(ROOT / name, self.folder)
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        command = self.folder / ".venv" / "bin" / "glycast"
        command.parent.mkdir(parents=True)
        command.write_text(_GLYCAST.format(glycast=shlex.join(GLYCAST)))
        command.chmod(0o755)
        stamp = "cat pyproject.toml requirements.lock | cksum >.venv/installed-service"
        subprocess.run(stamp, shell=True, cwd=self.folder, check=True)

    def run(self, script, place):
        """Gives what it printed. Variables last from one script to the next."""
        script = re.sub(r"  +# .*", "", script)
        assert not _ELSEWHERE.findall(script), f"{place}: use $GLYCAST, or another variable"
        # -e lets a last line of `! a` or `a && b` fail unnoticed.
        lines = ["set -aeuo pipefail", f". {self._variables}", script, "test $? = 0"]
        script = "\n".join([*lines, f"export -p >{self._variables}"])
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        options = {"cwd": self.folder, "env": self._env, "text": True, "process_group": 0}
        shell = subprocess.Popen(["bash", "-c", script], **pipes, **options)
        self.callback(_end_group, shell.pid)
        printed, errors = shell.communicate(timeout=300)
        assert shell.returncode == 0, f"{place} failed:\n{printed}{errors}"
        return printed


def _end_group(leader):
    with suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)
