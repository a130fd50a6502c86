"""Dexcom Share and LibreLinkUp on loopback, as pydexcom's and pylibrelinkup's sources and
recorded answers show them. The first part of a path is the region that was asked."""

import hashlib
import json
import threading
import time
import uuid
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

_DEXCOM_APPS = {"jp": "d8665ade-9673-4e27-9ff6-92db4ce13d13"}
_DEXCOM_APP = "d89443d2-327c-4a6f-89e5-496bbb0317db"
_LOCKS_AT = 3


def _new_id():
    return str(uuid.uuid4())


@dataclass
class Wearer:
    name: str = "Test Wearer"
    # (time, mg/dL), oldest first. One that lies ahead is not given out yet.
    readings: list = field(default_factory=list)
    # Libre's coarser series, which lags behind its newest reading.
    history: list = field(default_factory=list)
    id: str = field(default_factory=_new_id)


@dataclass
class Account:
    password: str
    region: str
    wearers: list
    # What LibreLinkUp wants done first: tou, pp or verifyEmail.
    step: str | None = None
    logins: int = 0
    wrong_passwords: int = 0
    id: str = field(default_factory=_new_id)


class Vendors:
    def __init__(self):
        self.accounts, self.sessions, self.requests = {}, {}, 0
        # By vendor: an answer for every request, or "hang", or "dribble".
        self.failing = {}
        self.closing = threading.Event()

    def add(self, username, password, region, *wearers):
        self.accounts[username] = Account(password, region, list(wearers))
        return self.accounts[username]

    def answer(self, vendor, region, path, query, headers, body):
        if vendor == "dexcom":
            return self._dexcom(region, path.rpartition("/")[2], query, body)
        if headers.get("product") != "llu.android" or not headers.get("version"):
            return 403, {"status": 920, "data": {"minimumVersion": "4.16.0"}}
        if path == "llu/auth/login":
            return 200, self._libre_login(region, body)
        account = self.sessions.get(headers.get("authorization", "").removeprefix("Bearer "))
        if account is None:
            return 401, {"message": "invalid or expired jwt"}
        if headers.get("account-id") != hashlib.sha256(account.id.encode()).hexdigest():
            return 400, {"message": "RequiredHeaderMissing"}
        if region != account.region:
            return 200, {"status": 911}
        if path == "llu/connections":
            return 200, {"status": 0, "data": list(map(_connection, account.wearers))}
        for wearer in account.wearers:
            if path == f"llu/connections/{wearer.id}/graph":
                history = [_measurement(*one) for one in _within(wearer.history, 12 * 60)]
                data = {
                    "connection": _connection(wearer),
                    "activeSensors": [],
                    "graphData": history,
                }
                return 200, {"status": 0, "data": data}
        return 200, {"status": 4, "error": {"message": "couldNotLoadPatient"}}

    def _refusal(self, account, password):
        if account is None:
            return "wrong"
        account.logins += 1
        if account.wrong_passwords >= _LOCKS_AT:
            return "locked"
        account.wrong_passwords += password != account.password
        return "wrong" if password != account.password else None

    def _open_session(self, account):
        self.sessions[token := _new_id()] = account
        return token

    def _dexcom(self, region, operation, query, body):
        if operation == "ReadPublisherLatestGlucoseValues":
            if (account := self.sessions.get(query["sessionId"])) is None:
                return _fault("SessionIdNotFound", f"No session [SessionId = {query['sessionId']}]")
            found = _within(account.wearers[0].readings, int(query["minutes"]))[::-1]
            return 200, [_record(*one) for one in found[: int(query["maxCount"])]]
        if body["applicationId"] != _DEXCOM_APPS.get(region, _DEXCOM_APP):
            return _fault("ApplicationNotAuthenticated", "Unknown application")
        if by_name := operation == "AuthenticatePublisherAccount":
            account = self.accounts.get(body["accountName"])
        else:
            account = next(a for a in self.accounts.values() if a.id == body["accountId"])
        account = account if account and account.region == region else None
        match self._refusal(account, body["password"]):
            case "wrong":
                return _fault("AccountPasswordInvalid", "Publisher account password failed")
            case "locked":
                return _fault("SSO_AuthenticateMaxAttemptsExceeded", "Too many attempts")
        return 200, account.id if by_name else self._open_session(account)

    def _libre_login(self, region, body):
        account = self.accounts.get(body["email"])
        match self._refusal(account, body["password"]):
            case "wrong":
                return {"status": 2, "error": {"message": "notAuthenticated"}}
            case "locked":
                lock = {"failures": _LOCKS_AT, "interval": 60, "lockout": 300}
                return {"status": 429, "data": {"code": 60, "data": lock, "message": "locked"}}
        if region != account.region:
            return {"status": 0, "data": {"redirect": True, "region": account.region}}
        if account.step:
            return {"status": 4, "data": {"step": {"type": account.step}}}
        user = {"id": account.id, "emailDay": None, "system": {"messages": {}}}
        user |= dict.fromkeys(("created", "lastLogin", "dateOfBirth"), 0)
        user |= {name: {} for name in ("details", "programs", "practices", "devices", "consents")}
        data = {"user": user, "authTicket": {"token": self._open_session(account)}}
        return {
            "status": 0,
            "data": data | {"messages": {}, "notifications": {}, "invitations": None},
        }


def _within(readings, minutes):
    present = time.time()
    return [one for one in readings if present - 60 * minutes <= one[0] <= present]


def _fault(code, message):
    return 500, {"Code": code, "Message": message, "TypeName": "FaultException"}


def _record(at, mg_dl):
    stamp = f"Date({at}527"
    return {"WT": f"{stamp})", "ST": f"{stamp})", "DT": f"{stamp}-0400)"} | {
        "Value": mg_dl,
        "Trend": "Flat",
    }


def _clock(at):
    moment = datetime.fromtimestamp(at, UTC)
    return f"{moment.month}/{moment.day}/{moment.year} {moment.hour % 12 or 12}:{moment:%M:%S %p}"


def _measurement(at, mg_dl):
    """Of a phone two hours east of UTC, which shows mmol/L."""
    times = {"FactoryTimestamp": _clock(at), "Timestamp": _clock(at + 7200)}
    values = {"ValueInMgPerDl": mg_dl, "Value": round(mg_dl / 18, 1), "GlucoseUnits": 0}
    return times | values | {"type": 0, "MeasurementColor": 1, "isHigh": False, "isLow": False}


def _connection(wearer):
    newest = [_measurement(*one) for one in _within(wearer.readings, 10**6)[-1:]]
    first, _, last = wearer.name.partition(" ")
    is_low = newest and newest[0]["ValueInMgPerDl"] < 70
    return {
        "id": _new_id(),
        "patientId": wearer.id,
        "firstName": first,
        "lastName": last,
        "glucoseMeasurement": newest[0] | {"type": 1, "TrendArrow": 3} if newest else None,
        "glucoseAlarm": newest[0] | {"alarmType": 1} if is_low else None,
    }


@contextmanager
def vendor_mock(tls=None):
    """Gives the `Vendors`, whose `.url` is for GLYCAST_VENDOR_URL."""
    vendors = Vendors()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def respond(self):
            vendors.requests += 1
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            address = urlsplit(self.path)
            _, region, path = address.path.split("/", 2)
            vendor = "libre" if path.startswith("llu/") else "dexcom"
            failure = vendors.failing.get(vendor)
            if failure in ("hang", "dribble"):
                return self.stall(failure)
            asked = (dict(parse_qsl(address.query)), self.headers, json.loads(sent or "{}"))
            status, body, *headers = failure or vendors.answer(vendor, region, path, *asked)
            is_page = isinstance(body, bytes)
            content = body if is_page else json.dumps(body).encode()
            self.send_response(status)
            self.send_header("Content-Type", "text/html" if is_page else "application/json")
            for header in (("Content-Length", len(content)), *headers):
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content)

        def stall(self, how):
            self.close_connection = True
            if how == "dribble":
                self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n")
            while not vendors.closing.wait(0.02):
                self.wfile.write(b" " if how == "dribble" else b"")

        do_GET = do_POST = respond  # noqa: N815

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 256

        def handle_error(self, *_):
            """A client that gives up on a stalled answer breaks the pipe."""

    with Server(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, True, do_handshake_on_connect=False)
        vendors.url = f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield vendors
        finally:
            vendors.closing.set()
            server.shutdown()
