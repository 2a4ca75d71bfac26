"""Serves a generated forum over HTTP, on a free port of the loopback interface."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from tests.synthetic.forum import Forum


@dataclass(frozen=True)
class Answer:
    """What a hook sends in place of the forum's reply."""

    status: int = 200
    body: str | bytes = ""
    headers: dict[str, str] = field(default_factory=dict)
    cut: bool = False  # close the connection halfway through the body


# Gets the request's path with its query, and its headers. With None, the forum answers.
Hook = Callable[[str, Message], Answer | None]


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, forum: Forum, hook: Hook | None) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.forum, self.hook = forum, hook
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.requests: list[str] = []  # unlike the forum's log, with those that the hook answered

    def answer(self, path: str, headers: Message) -> Answer:
        self.requests.append(path)
        if self.hook and (answer := self.hook(path, headers)):
            return answer
        reply = self.forum.get(self.origin + path)
        location = {"Location": reply.location} if reply.location else {}
        return Answer(reply.status, reply.body, {"Content-Type": reply.content_type, **location})

    def handle_error(self, request, client_address) -> None:
        # Crawlers under test are killed in mid-request.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        answer = self.server.answer(self.path, self.headers)
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        self.send_response(answer.status)
        defaults = {"Content-Type": "text/html; charset=utf-8", "Content-Length": str(len(body) or int(answer.cut))}
        for name, value in (defaults | answer.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if answer.cut else body)
        self.close_connection |= answer.cut

    def date_time_string(self, timestamp: float | None = None) -> str:
        return super().date_time_string(self.server.forum.now.timestamp())

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def serve(forum: Forum, hook: Hook | None = None) -> Iterator[Server]:
    """While the block runs, `forum.origin` and every URL of the forum's truth point to the server."""
    with Server(forum, hook) as server:
        origin, forum.origin = forum.origin, server.origin
        thread = Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True)
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
            forum.origin = origin
