"""Small forums to crawl, and ways to look at what a crawl left behind."""

import sqlite3
import time
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

from ontoforum.store.content.page_cache import decompress
from tests.synthetic import Answer, generate

PLAIN = {
    "urls": "id",
    "mount": "/",
    "language": "en",
    "structure": "flat",
    "markup": "articles",
    "pager": "numbers",
    "numbering": "from-one",
    "links": "rooted",
    "session_ids": "none",
    "canonical": "none",
    "neighbour": "none",
    "any_path": False,
    "logout": False,
}
PASSWORD_FORM = """<html><title>Chess Club</title><body><h1>Members only</h1><p>You must be logged in to read this.</p>
<form method="post" action="/login"><input name="user"><input type="password" name="pass"></form></body></html>"""
CHALLENGE = """<html><title>Just a moment...</title><meta http-equiv="refresh" content="1; url=/solved">
<body><p>Checking your browser before you continue.</p>
<script>var x = new XMLHttpRequest(); x.open("GET", "/solved"); x.send();</script></body></html>"""


def small_forum(**traits):
    return generate(3, **PLAIN | {"threads": 12} | traits)


def is_thread(path):
    return path.startswith("/t/")


def text_file(body):
    return Answer(200, body, {"Content-Type": "text/plain"})


def cookie_file(folder, name, value, domain="127.0.0.1"):
    path = folder / "cookies.txt"
    path.write_text(f"# Netscape HTTP Cookie File\n#HttpOnly_{domain}\tFALSE\t/\tFALSE\t0\t{name}\t{value}\n")
    return path


def cached_pages(folder):
    (database,) = [path for path in (folder / "data").iterdir() if path.suffix in (".db", ".sqlite", ".sqlite3")]
    with closing(sqlite3.connect(database)) as connection:
        return [decompress(body) for (body,) in connection.execute("SELECT body FROM pages")]


def traces(folder, done):
    """All that a crawl has written: its log, its feed, the store's files and the pages in them."""
    files = [path.read_bytes() for path in (*(folder / "data").rglob("*"), folder / "out.jsonl") if path.is_file()]
    return b"\n".join([*files, *cached_pages(folder)]).decode("latin-1") + done.stdout + done.stderr


@contextmanager
def site(answer=lambda request: Answer(200, "<p>Hello"), tls=None):
    """A server, or a proxy, of any behaviour. Its `seen` has each request's method, path, headers, body and time."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            request = SimpleNamespace(
                method=self.command, path=self.path, headers=self.headers, body=body, at=time.monotonic()
            )
            seen.append(request)
            reply = answer(request)
            self.send_response(reply.status)
            for name, value in ({"Content-Type": "text/html; charset=utf-8"} | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body.encode() if isinstance(reply.body, str) else reply.body)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.handle_error = lambda *_: None  # the crawler hangs up on what it refuses
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            port = server.server_port
            yield SimpleNamespace(origin=f"http{'s' * bool(tls)}://127.0.0.1:{port}", port=port, seen=seen)
        finally:
            server.shutdown()


def forum_answer(forum, url):
    reply = forum.get(url)
    location = {"Location": reply.location} if reply.location else {}
    return Answer(reply.status, reply.body, {"Content-Type": reply.content_type, **location})
