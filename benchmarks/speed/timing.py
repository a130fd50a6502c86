"""Timing requests, jobs and commands. An answer that is not the expected one gives no figure."""

import http.client
import json
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import count

import httpx
import psutil

from benchmarks.speed.figures import SIZES, number
from benchmarks.speed.targets import TARGETS
from tests.faults.surroundings import forget_peak, peak_mb
from tests.support.deployments import GLYCAST

_HANG_SECONDS = 180
_REPEATS_FOR_A_TARGET = 8


class Caller:
    """One kept-alive connection. httpx only encodes: its sending outlasts the quickest answers."""

    def __init__(self, url, headers=None, user=None):
        self.url, self.headers, self.user = url, headers or {}, user
        self._http = http.client.HTTPConnection(url.partition("//")[2], timeout=_HANG_SECONDS)
        self._last_used = 0

    def encode(self, route, id="", email="", patient="me", **content):
        method, path = route.split(",")[0].split()
        path = path.format(p=f"/v1/patients/{patient}", id=id, email=email)
        return httpx.Request(method, self.url + path, headers=self.headers, **content)

    def open(self, request):
        # Servers close a connection that has been idle for five seconds.
        if time.monotonic() - self._last_used > 3:
            self._http.close()
            self._http.connect()
        body = request.stream if "multipart" in request.headers.get("content-type", "") else None
        target, headers = request.url.raw_path.decode(), dict(request.headers)
        started = time.perf_counter()
        self._http.request(request.method, target, body or request.read(), headers)
        return started, self._http.getresponse()

    def send(self, request):
        """The seconds until the answer's last byte, and the answer."""
        started, response = self.open(request)
        body = response.read()
        seconds, self._last_used = time.perf_counter() - started, time.monotonic()
        assert response.status < 300, f"{request.url.path}: {response.status} {body[:300]}"
        is_json = body and "json" in response.getheader("content-type", "")
        return seconds, json.loads(body) if is_json else body

    def ask(self, route, **request):
        return self.send(self.encode(route, **request))[1]


def check(answer, expected):
    """A dict gives some fields, a number a list's length, and bytes a part of the body."""
    if isinstance(expected, dict):
        for name, value in expected.items():
            check(answer[name], value)
    elif callable(expected):
        assert expected(answer), f"unexpected: {answer!r:.300}"
    elif isinstance(expected, bytes) and expected:
        assert expected in answer, f"no {expected} in {answer!r:.300}"
    else:
        found = len(answer) if isinstance(answer, list) and type(expected) is int else answer
        assert found == expected, f"{found!r:.300} is not {expected!r:.300}"


def until(condition):
    """Looks often at first, then seldom enough to leave the cores to the work."""
    started = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - started
        assert waited < _HANG_SECONDS, "gave up waiting"
        time.sleep(max(0.004, waited / 50))
    return value


class Run:
    """One feature at one size on one database."""

    def __init__(self, site, feature, size, options, figures):
        self.site, self.size, self.options, self._figures = site, size, options, figures
        self._title, self._given, self._taken = f"{site.database} {feature} {size}", (None, ""), {}
        self.is_first_size = size == min(options.sizes, key=SIZES.index)

    def __enter__(self):
        self._started, self._guard = time.monotonic(), self._figures.guard(self._title)
        self._guard.__enter__()
        return self

    def __exit__(self, *error):
        lines = (f"  {number(f.ms):>7} ms {f.peak_mb:5.0f} MB  {n}" for n, f in self._taken.items())
        title = f"{self._title}: {time.monotonic() - self._started:.0f} s"
        print(title, *lines, sep="\n", file=sys.stderr, flush=True)
        return self._guard.__exit__(*error)

    def meets_peers(self, size):
        """A peer is run once, whatever the number of databases."""
        return self.site.database == self.options.databases[0] and self.size == size

    def given(self, unit, *amounts):
        """This size's amount, which the figures that follow are labelled with."""
        self._given = amounts[SIZES.index(self.size)], unit
        return self._given[0]

    def rounds(self, least=1, repeats=1):
        deadline = time.monotonic() + repeats * self.options.seconds
        for n in count():
            yield n
            if n + 1 >= least and time.monotonic() > deadline:
                return

    def record(self, name, seconds=None, megabytes=0, peer=None):
        figure = self._figures.by_name[name][peer or self.site.database, self.size]
        figure.amount, figure.amount_unit = self._given
        figure.seconds += [seconds] if seconds else []
        figure.peak_mb = max(figure.peak_mb, megabytes)
        self._taken[f"{name} ({peer})" if peer else name] = figure

    def call(self, caller, route, expected=b"", **request):
        """`route` is also the figure's name; words after a comma tell one use from another."""
        encoded, api = caller.encode(route, **request), self.site.api_pid
        forget_peak(api)
        seconds, answer = caller.send(encoded)
        check(answer, expected)
        self.record(route, seconds, peak_mb(api))
        return answer

    def repeat(self, caller, route, expected=b"", among=("me",), **request):
        is_target = any(target[:2] == (route, self.size) for target in TARGETS)
        with self._figures.guard(f"{self._title} {route}"):
            for n in self.rounds(*(4, _REPEATS_FOR_A_TARGET) if is_target else ()):
                self.call(caller, route, expected, patient=among[n % len(among)], **request)

    @contextmanager
    def working(self, name, queue, with_cpu=False):
        """Times a block that waits for a queue's worker. The memory is its and the API's."""
        api, before = self.site.api_pid, self.site.workers(queue)
        for pid in (api, *before):
            forget_peak(pid)
        spent, started = cpu_seconds(before), time.perf_counter()
        yield
        seconds, workers = time.perf_counter() - started, self.site.workers(queue)
        self.record(name, seconds, sum(map(peak_mb, (api, *workers))))
        if with_cpu:
            self.record(f"{name}, CPU", cpu_seconds(workers) - spent * (workers == before))

    def finish(self, caller, receipt, expected=bool):
        def if_finished():
            job = caller.ask("GET /v1/jobs/{id}", id=receipt["job"])
            return job if job["status"] in ("done", "failed") else None

        job = until(if_finished)
        check(job, {"error": None, "result": expected})
        return job["result"]

    def command(self, name, *arguments, on=None, expected=b""):
        """`name` holds the command's first words."""
        words, env = (
            [*GLYCAST, *name.split()[1:], *map(str, arguments)],
            (on or self.site.service).env,
        )
        with tempfile.TemporaryFile() as output:
            started, megabytes = time.perf_counter(), 0
            with subprocess.Popen(words, env=env, stdout=output, stderr=output) as process:
                while process.poll() is None:
                    megabytes = max(megabytes, peak_mb(process.pid))
                    time.sleep(0.005)
            seconds = time.perf_counter() - started
            output.seek(0)
            printed = output.read()
        assert process.returncode == 0 and expected in printed, printed[-500:]
        self.record(name, seconds, megabytes)
        return printed

    def beside(self, name, peer, script, *arguments):
        """For a script that ends by printing its own comparison."""
        words = [sys.executable, "-m", f"benchmarks.{script}", *map(str, arguments)]
        with self._figures.guard(name):
            printed = subprocess.check_output(words, timeout=_HANG_SECONDS)
            self._given, both = (None, ""), json.loads(printed.splitlines()[-1])
            self.record(name, both["ours"])
            self.record(name, both["peer"], peer=peer)


def cpu_seconds(pids):
    return sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in pids)
