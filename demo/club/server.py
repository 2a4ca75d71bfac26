# mypy: disable-error-code="import-untyped"
"""The server process: builds the database, serves the site, and obeys `DemoForum` until its input ends."""

import json
import shutil
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from threading import Thread
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import django
from django.conf import settings
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.management import call_command
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application

from demo.club.settings import settings_for


def _recording(site: WSGIApplication, requests: list[str]) -> WSGIApplication:
    def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        query = environ["QUERY_STRING"]
        requests.append(environ["PATH_INFO"] + (f"?{query}" if query else ""))
        return site(environ, start_response)

    return application


def _start_server(requests: list[str]) -> str:
    # Without this, each response on a kept connection waits for a delayed acknowledgement.
    handler = type("Handler", (WSGIRequestHandler,), {"disable_nagle_algorithm": True})
    server = ThreadedWSGIServer(("127.0.0.1", 0), handler)
    server.set_app(_recording(StaticFilesHandler(get_wsgi_application()), requests))
    Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def _obey(orders: dict[str, Callable[..., Any]]) -> None:
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        try:
            answer = {"result": orders[name](*arguments)}
        except LookupError as error:
            answer = {"error": str(error)}
        print(json.dumps(answer), flush=True)


def main(folder: Path) -> None:
    database = folder / "forum.sqlite3"
    database.unlink(missing_ok=True)
    shutil.rmtree(folder / "media", ignore_errors=True)
    settings.configure(**settings_for(database))
    django.setup()
    call_command("migrate", run_syncdb=True, verbosity=0, skip_checks=True)

    from demo.club import content  # Models can only be imported once Django is set up.

    content.fill()
    requests: list[str] = []
    origin = _start_server(requests)
    _obey(
        {
            "urls": lambda: {name: origin + path for name, path in content.paths().items()},
            "requests": requests.copy,
            "posts": content.posts,
            "add_reply": content.add_reply,
            "add_thread": content.add_thread,
        }
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
