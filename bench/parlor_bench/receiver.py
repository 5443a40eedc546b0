"""A receiver of webhooks on loopback, which can be made to hang."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Receiver(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.well = threading.Event()
        self.accepted: set[str] = set()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: Receiver

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        if self.server.well.is_set():
            self.server.accepted.add(self.headers["webhook-id"])
            self.wfile.write(b"HTTP/1.1 204 No Content\r\n\r\n")
        else:
            self.server.well.wait()
            self.close_connection = True


@contextmanager
def receiving(*, well: bool) -> Iterator[Receiver]:
    with Receiver() as receiver:
        if well:
            receiver.well.set()
        threading.Thread(target=receiver.serve_forever).start()
        try:
            yield receiver
        finally:
            receiver.well.set()
            receiver.shutdown()
