"""Open Food Facts' product API on loopback, as its version 2 answers."""

import gzip
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


def recorded_products(folder):
    """By barcode, from a folder of its answers and a slice of its export."""
    with gzip.open(folder / "products.jsonl.gz") as lines:
        products = [json.loads(line) for line in lines]
    answers = [json.loads(path.read_bytes()) for path in sorted(folder.glob("go_*.json"))]
    products += [answer["product"] for answer in answers if answer.get("product")]
    return {product["code"]: product for product in products}


@contextmanager
def open_food_facts_mock(products):
    """`.url` is its address, `.requests` each path with its headers, `.is_down` makes it fail."""
    # It pads a code with zeros before it looks for it.
    by_number = {int(code): product for code, product in products.items()}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append((self.path, dict(self.headers)))
            address = urlsplit(self.path)
            code = address.path.removeprefix("/api/v2/product/")
            if server.is_down:
                return self.answer(503, b"<html>Page temporarily unavailable</html>")
            if (product := by_number.get(int(code))) is None:
                missing = {"code": code, "status": 0, "status_verbose": "product not found"}
                return self.answer(404, json.dumps(missing).encode())
            fields = parse_qs(address.query)["fields"][0].split(",")
            shown = {name: product[name] for name in fields if name in product}
            found = {"code": code, "status": 1, "status_verbose": "product found", "product": shown}
            return self.answer(200, json.dumps(found).encode())

        def answer(self, status, body):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.is_down = [], False
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
