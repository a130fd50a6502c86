"""An in-process Glycast on a real port, for clients that bring their own HTTP."""

import socket
import threading
from contextlib import contextmanager

import uvicorn

from tests.support.servers import wait_for


@contextmanager
def served_on_loopback(app):
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            wait_for(lambda: server.started)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
