"""One workload for any server: 90 days of readings, stored in three ways and read in three."""

import hashlib
import http.client
import json
import math
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

from glycast.domain.time import DAY, MINUTE, format_time, parse_time

STEP = 5 * MINUTE
PER_DAY = DAY // STEP
CONNECTIONS = 8
_SETTLE_SECONDS = 6

Reading = tuple[int, int]


class Connection:
    def __init__(self, address: str, headers: dict[str, str]) -> None:
        self._http = http.client.HTTPConnection(urlsplit(address).netloc, timeout=120)
        self._headers = headers | {"Content-Type": "application/json"}

    def timed(self, path: str, body: bytes | None = None) -> tuple[float, bytes]:
        started = time.perf_counter()
        self._http.request("POST" if body else "GET", path, body, self._headers)
        response = self._http.getresponse()
        content = response.read()
        if response.status != 200:
            raise RuntimeError(f"{path} answered {response.status}: {content[:200]!r}")
        return time.perf_counter() - started, content


class NightscoutRoutes:
    post_path = "/api/v1/entries"

    def __init__(self, address: str, secret: str) -> None:
        self.address = address
        self.headers = {"api-secret": hashlib.sha1(secret.encode()).hexdigest()}

    def body(self, readings: list[Reading]) -> object:
        """With the fields that xDrip+ sends."""
        return [
            {"device": "benchmark", "type": "sgv", "date": at * 1000, "sgv": mg_dl}
            | dict.fromkeys(("dateString", "sysTime"), format_time(at)[:-1] + ".000+0000")
            | dict.fromkeys(("filtered", "unfiltered"), mg_dl * 1000)
            | {"delta": 0.0, "direction": "Flat", "rssi": 100, "noise": 1}
            for at, mg_dl in readings
        ]

    def read(self, connection: Connection, wanted: list[Reading]) -> tuple[float, list[Reading]]:
        since = f"find[date][$gte]={wanted[0][0] * 1000}&count={2 * len(wanted)}"
        query = "count=1" if len(wanted) == 1 else since
        seconds, content = connection.timed(f"/api/v1/entries.json?{query}")
        return seconds, [(one["date"] // 1000, one["sgv"]) for one in json.loads(content)[::-1]]


class NativeRoutes:
    post_path = "/v1/patients/me/readings"

    def __init__(self, address: str, token: str) -> None:
        self.address, self.headers = address, {"Authorization": f"Bearer {token}"}

    def body(self, readings: list[Reading]) -> object:
        listed = [{"time": format_time(at), "value": mg_dl} for at, mg_dl in readings]
        return {"unit": "mg/dL", "readings": listed}

    def read(self, connection: Connection, wanted: list[Reading]) -> tuple[float, list[Reading]]:
        total, found, query = 0.0, [], f"from={format_time(wanted[0][0])}"
        while query:
            seconds, content = connection.timed(f"{self.post_path}?{query}")
            total, page = total + seconds, json.loads(content)
            found += [(parse_time(one["time"]), one["value"]) for one in page["readings"]]
            query = page["next"] and f"cursor={page['next']}"
        return total, found


Routes = NightscoutRoutes | NativeRoutes


def measure(routes: Routes) -> dict[str, float]:
    """Rates a second and median milliseconds. The account must hold no readings."""
    count, newest = 90 * PER_DAY, int(time.time()) - MINUTE
    readings = [
        (newest - (count - 1 - n) * STEP, round(135 + 60 * math.sin(n / 20) + 15 * math.sin(n / 7)))
        for n in range(count)
    ]
    first_end, second_end = 41 * PER_DAY, 41 * PER_DAY + 12_000
    figures = {
        "backfill, 288 a batch, /s": _backfill(routes, readings[:first_end], PER_DAY),
        "backfill, 1,000 a batch, /s": _backfill(routes, readings[first_end:second_end], 1000),
        "single posts, 8 connections, /s": _singly(routes, readings[second_end:]),
    }
    time.sleep(_SETTLE_SECONDS)
    return figures | {
        "latest reading, ms": _median_ms(routes, readings[-1:], 200),
        "last 24 hours, ms": _median_ms(routes, readings[-PER_DAY:], 100),
        "last 90 days, ms": _median_ms(routes, readings, 10),
    }


def _bodies(routes: Routes, readings: list[Reading], size: int) -> list[bytes]:
    batches = (readings[start : start + size] for start in range(0, len(readings), size))
    return [json.dumps(routes.body(batch), separators=(",", ":")).encode() for batch in batches]


def _post_all(routes: Routes, bodies: list[bytes]) -> float:
    connection = Connection(routes.address, routes.headers)
    return sum(connection.timed(routes.post_path, body)[0] for body in bodies)


def _backfill(routes: Routes, readings: list[Reading], size: int) -> float:
    return len(readings) / _post_all(routes, _bodies(routes, readings, size))


def _singly(routes: Routes, readings: list[Reading]) -> float:
    bodies, started = _bodies(routes, readings, 1), time.perf_counter()
    with ThreadPoolExecutor(CONNECTIONS) as pool:
        list(pool.map(lambda n: _post_all(routes, bodies[n::CONNECTIONS]), range(CONNECTIONS)))
    return len(bodies) / (time.perf_counter() - started)


def _median_ms(routes: Routes, wanted: list[Reading], repeats: int) -> float:
    connection, timings = Connection(routes.address, routes.headers), []
    for _ in range(1 + repeats):
        seconds, found = routes.read(connection, wanted)
        if found != wanted:
            raise RuntimeError(f"{routes.address} did not give back the readings that it was sent")
        timings.append(seconds)
    return 1000 * statistics.median(timings[1:])
