"""A notification service on loopback."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def notification_mock(host="127.0.0.1"):
    """`.url` is its Apprise address, `.received` what it took, `.status` what it answers.

    `.arrivals` has each message again, after its monotonic time and its path.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if server.status == 200:
                server.arrivals.append((time.monotonic(), self.path, message))
                server.received.append(message)
            self.send_response(server.status)
            self.send_header("Location", server.redirect_to)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((host, 0), Handler) as server:
        server.received, server.status, server.redirect_to = [], 200, ""
        server.arrivals = []
        server.url = f"json://{host}:{server.server_port}/secret-path"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
