"""Google's and Apple's push services on loopback, as their documentation describes them."""

import json
import socketserver
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs

import jwt
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.events import DataReceived, RequestReceived, StreamEnded

_ACCESS_TOKEN = "access-token"


@contextmanager
def fcm_service():
    """`.settings` point Glycast at it. It knows the device tokens in `.devices`."""
    key = rsa.generate_private_key(65537, 2048)

    def answer(path, headers, content):
        if path == "/token":
            [assertion] = parse_qs(content.decode())["assertion"]
            claims = jwt.decode(assertion, key.public_key(), ["RS256"], audience=f"{url}/token")
            assert claims["scope"].endswith("/firebase.messaging")
            return 200, {"access_token": _ACCESS_TOKEN, "expires_in": 3599}
        assert path == "/v1/projects/clinic/messages:send"
        if headers["Authorization"] != f"Bearer {_ACCESS_TOKEN}":
            return 401, {}
        message = json.loads(content)["message"]
        if not all(isinstance(value, str) for value in message["data"].values()):
            return 400, {}
        if message["token"] not in server.devices:
            return 404, {"error": {"details": [{"errorCode": "UNREGISTERED"}]}}
        server.received.append(message)
        return 200, {"name": "projects/clinic/messages/1"}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            content = self.rfile.read(int(self.headers["Content-Length"]))
            status, body = answer(self.path, self.headers, content)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with _serving(HTTPServer(("127.0.0.1", 0), Handler)) as (server, url):
        account = {"project_id": "clinic", "client_email": "push@example.org"}
        account |= {"private_key": _pem(key), "token_uri": f"{url}/token"}
        server.settings = {"fcm_url": url, "fcm_credentials": json.dumps(account)}
        yield server


@contextmanager
def apns_service():
    """The same for Apple's, which speaks only HTTP/2."""
    key = ec.generate_private_key(ec.SECP256R1())

    def answer(headers, content):
        token = headers["authorization"].removeprefix("bearer ")
        jwt.decode(token, key.public_key(), ["ES256"], {"require": ["iat"]}, issuer="TEAM")
        assert jwt.get_unverified_header(token)["kid"] == "KEY"
        assert headers["apns-topic"] == "org.example.app"
        if headers[":path"].removeprefix("/3/device/") not in server.devices:
            return 410, b'{"reason": "Unregistered"}'
        server.received.append(json.loads(content) | {"headers": headers})
        return 200, b""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            connection = H2Connection(H2Configuration(client_side=False, header_encoding="ascii"))
            connection.initiate_connection()
            headers, content = {}, b""
            while chunk := self.request.recv(65536):
                for event in connection.receive_data(chunk):
                    if isinstance(event, RequestReceived):
                        headers = dict(event.headers)
                    elif isinstance(event, DataReceived):
                        content += event.data
                    elif isinstance(event, StreamEnded):
                        status, body = answer(headers, content)
                        connection.send_headers(event.stream_id, [(":status", str(status))])
                        connection.send_data(event.stream_id, body, end_stream=True)
                self.request.sendall(connection.data_to_send())

    with _serving(socketserver.TCPServer(("127.0.0.1", 0), Handler)) as (server, url):
        server.settings = {"apns_url": url, "apns_key": _pem(key), "apns_key_id": "KEY"}
        server.settings |= {"apns_team_id": "TEAM", "apns_topic": "org.example.app"}
        yield server


@contextmanager
def _serving(server):
    server.received, server.devices = [], set()
    with server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server, f"http://127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def _pem(key):
    return key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()
