"""The heaviest things that one patient can ask within the stated limits.

Each load sets itself up and gives the work to be watched, which checks its own answers.
"""

import hashlib
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import httpx
import orjson

from glycast.domain.time import DAY, HOUR, MINUTE, format_time, now
from glycast.domain.users import Role
from glycast.services.accounts import logins, users
from glycast.storage.engine.bulk import insert_columns
from glycast.storage.timeline.readings import readings
from tests.support.deployments import finished_job
from tests.support.in_process import ME

FIVE_YEARS_OF_MINUTES = 1826 * 24 * 60
_JSON = {"Content-Type": "application/json"}
_PASSWORD = "quartz heron ladder violet"


class Neighbourhood(ExitStack):
    """A running service, and the patients who share it."""

    def __init__(self, deployment, history_minutes=FIVE_YEARS_OF_MINUTES):
        super().__init__()
        self.deployment, self.history_minutes = deployment, history_minutes
        self.db = self.enter_context(deployment.database())
        self._http = httpx.HTTPTransport()
        self._count, self._veteran = 0, None

    def new_patient(self):
        self._count += 1
        user, link = users.add(self.db, f"patient{self._count}@example.org", Role.PATIENT)
        headers = {"Authorization": f"Bearer {logins.issue_token(self.db, user, 'phone')[1]}"}
        client = httpx.Client(
            base_url=self.deployment.url, headers=headers, timeout=300, transport=self._http
        )
        client.user, client.link = user, f"/password/{link}"
        return client

    def with_history(self, minutes):
        patient, end = self.new_patient(), now() // MINUTE * MINUTE - DAY
        times = range(end - minutes * MINUTE, end, MINUTE)
        shared = {"patient_key": patient.user.key, "source": "api", "mg_dl": 120.0}
        for start in range(0, minutes, 100_000):
            with self.db.write(durable=False) as connection:
                insert_columns(connection, readings, shared, {"time": times[start:][:100_000]})
        return patient

    def veteran(self):
        self._veteran = self._veteran or self.with_history(self.history_minutes)
        return self._veteran


def _posting(client, path, body, status=200, headers=_JSON):
    content = orjson.dumps(body)

    def post():
        answer = client.post(path, content=content, headers=headers)
        assert answer.status_code == status, answer.text[:300]
        return answer.json()

    return post


def temporary_basals(place):
    patient, start = place.new_patient(), now() - 200 * DAY
    secret = patient.post(f"{ME}/uploaders", json={"name": "pump"}).json()["secret"]
    as_app = {"api-secret": hashlib.sha1(secret.encode()).hexdigest(), "Authorization": ""}
    rate = {"eventType": "Temp Basal", "duration": 5, "enteredBy": "loop"}
    basals = [
        rate | {"absolute": n % 20 / 10, "created_at": format_time(start + n * 5 * MINUTE)}
        for n in range(50_000)
    ]
    return _posting(patient, "/api/v1/treatments", basals, headers=_JSON | as_app)


def scattered_readings(place):
    times = (now() // MINUTE * MINUTE - 2 * DAY - n * 11 * HOUR + 31 for n in range(3900))
    batch = [{"time": format_time(time), "value": 200} for time in times]
    return _posting(place.veteran(), f"{ME}/readings", {"unit": "mg/dL", "readings": batch})


def unknown_fields(place):
    recipe = dict.fromkeys((f"{n:x}" for n in range(800_000)), 0)
    return _posting(place.new_patient(), f"{ME}/foods", recipe, 413)


def motion(place):
    upload = {"start": format_time(now() - DAY), "hz": 100}
    upload["samples"] = [[0.12, 9.81, -0.25, 0.01, -0.02, 0.03]] * 420_000
    return _posting(place.new_patient(), f"{ME}/motion", upload, 202)


def form_to_a_route_without_files(place):
    patient = place.new_patient()
    headers = {"Content-Type": "multipart/form-data; boundary=x"}

    def send():
        pieces = (bytes(2**20) for _ in range(300))
        # The refusal may close the connection before its answer has been read.
        with suppress(httpx.TransportError):
            answer = patient.patch(f"{ME}/meals/imports", content=pieces, headers=headers)
            assert answer.status_code == 413

    return send


def exports_at_once(place):
    patient = place.with_history(14 * 24 * 60)

    def export_all():
        with ThreadPoolExecutor(45) as pool:
            statuses = set(pool.map(lambda _: patient.get(f"{ME}/export").status_code, range(45)))
        assert 200 in statuses and statuses <= {200, 429}

    return export_all


def long_logs(place):
    patient, other = place.new_patient(), place.new_patient()
    text = "half a pepperoni pizza with a green salad. " * 20

    def log_all():
        ours = [patient.post(f"{ME}/logs", json={"text": f"{text}{n} grapes"}) for n in range(200)]
        finished_job(other, other.post(f"{ME}/logs", json={"text": "an apple"}).json()["job"])
        for answer in ours:
            assert patient.delete(f"{ME}/logs/{answer.json()['id']}").is_success

    return log_all


def meals_at_one_time(place):
    patient, at = place.new_patient(), format_time(now() - DAY)

    def batch(name):
        meals = [{"id": f"{name}{n}", "time": at, "carbs_g": 20} for n in range(10_000)]
        return _posting(patient, f"{ME}/meals", {"meals": meals})

    batch("first")()
    return batch("second")


def slow_channels(place):
    """Ten channels that answer a byte at a time, and twenty tests."""
    patient, ending = place.new_patient(), threading.Event()
    listener = place.enter_context(socket.create_server(("127.0.0.1", 0), backlog=256))
    place.callback(ending.set)

    def drip(connection):
        with connection, suppress(OSError):
            connection.sendall(b"HTTP/1.1 200 OK\r\nX-Slow: ")
            while not ending.wait(1):
                connection.sendall(b"x")

    def accept():
        with suppress(OSError):
            while True:
                threading.Thread(target=drip, args=[listener.accept()[0]], daemon=True).start()

    def test_them():
        for n in range(10):
            url = f"json://127.0.0.1:{listener.getsockname()[1]}/{n}"
            assert patient.post("/v1/channels", json={"url": url}).is_success
        for _ in range(20):
            assert patient.post(f"{ME}/alerts/test").status_code in (201, 429)
        ending.wait(2)

    threading.Thread(target=accept, daemon=True).start()
    return test_them


def clearing_files(place):
    """The command waits until the files are clear, and they hold someone else's five years."""
    place.veteran()
    email = place.new_patient().user.email

    def erase():
        assert place.deployment.command("user", "erase", email, "--yes").returncode == 0

    return erase


def erasure(place):
    patient = place.veteran()
    assert patient.post(patient.link, json={"password": _PASSWORD}).is_success
    login = {"email": patient.user.email, "password": _PASSWORD, "device": "phone"}
    token = patient.post("/v1/tokens", json=login).json()["token"]
    patient.headers["Authorization"] = f"Bearer {token}"

    def erase():
        assert patient.request("DELETE", ME, json={"password": _PASSWORD}).is_success
        assert patient.get(ME).status_code == 401

    return erase


# Erasure comes after the load that shares its patient.
LOADS = (
    temporary_basals,
    scattered_readings,
    unknown_fields,
    motion,
    form_to_a_route_without_files,
    exports_at_once,
    long_logs,
    meals_at_one_time,
    slow_channels,
    clearing_files,
    erasure,
)
