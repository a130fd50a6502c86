import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.json = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(self)
        # The last reply is given for ever.
        reply = self.server.replies[min(len(self.server.requests), len(self.server.replies)) - 1]
        with suppress(ConnectionError):
            reply(self) if callable(reply) else self.complete(reply)

    def complete(self, answer):
        content = answer if isinstance(answer, str) else json.dumps(answer)
        self.send(200, json.dumps({"choices": [{"message": {"content": content}}]}).encode())

    def send(self, status, body=b"", headers=()):
        self.send_response(status)
        for name, value in dict(headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint():
    """A mock LLM. Each of its `replies` is an answer, or a function that handles the request."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.requests, server.replies = [], []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
