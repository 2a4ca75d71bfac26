"""A webhook on loopback that keeps what it is sent."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/secret-path"
        self.answer = lambda match: (204, {})  # the status and the headers
        self.attempts, self.accepted, self.headers = [], [], []


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        match = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.attempts.append(match)
        self.server.headers.append(self.headers)
        status, headers = self.server.answer(match)
        if status < 300:
            self.server.accepted.append(match)
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def receiving():
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
