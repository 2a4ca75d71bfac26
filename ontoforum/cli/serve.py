"""ontoforum serve"""

import os
import signal
import socket
import sys
from contextlib import closing
from pathlib import Path

import click

from ontoforum.cli.support.common import dir_option
from ontoforum.errors import UserError

DEFAULT_PORT = 8000
THREADS = 8
# Seconds. At Python's own 0.005, counting in the background would hold up each row that a page reads for that long.
SWITCH_INTERVAL = 0.0002


@click.command()
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. Any other needs a password in ONTOFORUM_SERVE_PASSWORD.",
)
@click.option("--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True, help="0 is any free.")
@click.option("--allow-host", "names", multiple=True, metavar="NAME", help="A host name that the server is reached by.")
@click.option("--ontology", "ontologies", multiple=True, metavar="FILE", help="An ontology for the forms to offer.")
@click.option(
    "--archive",
    "archives",
    multiple=True,
    type=click.Path(exists=True, resolve_path=True),
    help="An archive for the import form to offer.",
)
@click.option("-s", "--set", "settings", multiple=True, metavar="NAME=VALUE", help="A setting for the page's crawls.")
@dir_option
def serve(
    host: str,
    port: int,
    names: tuple[str, ...],
    ontologies: tuple[str, ...],
    archives: tuple[str, ...],
    settings: tuple[str, ...],
    folder: Path,
) -> None:
    """Read, search and crawl in a web browser."""
    from waitress.server import create_server

    from ontoforum.ontology.readers.files import open_ontology
    from ontoforum.web.app import create_app, warm_up
    from ontoforum.web.guard import LOCAL_NAMES, Access
    from ontoforum.web.launcher import PASSWORD_VARIABLE
    from ontoforum.web.site import Site

    password = os.environ.get(PASSWORD_VARIABLE) or None
    if not password and (others := [name for name in (host, *names) if name not in LOCAL_NAMES]):
        raise UserError(
            f"Serving as {others[0]!r} would let others read the store and start crawls. "
            f"Set a password in the environment variable {PASSWORD_VARIABLE}, or stay on 127.0.0.1."
        )
    for pair in settings:
        if "=" not in pair[1:]:
            raise UserError(f"'{pair}' is no setting. Write it as -s NAME=VALUE.")
    offered = [open_ontology(name).source.path or name for name in ontologies]
    access = Access(password, (host, *names, *([socket.gethostname()] if password else [])))
    with closing(Site(folder, access, settings, offered, archives)) as site, _listen(host, port) as listener:
        sys.setswitchinterval(SWITCH_INTERVAL)
        app = create_app(site)
        warm_up(app)
        server = create_server(
            app, sockets=[listener], threads=THREADS, max_request_body_size=app.config["MAX_CONTENT_LENGTH"]
        )
        # Under nohup, a hangup stays ignored.
        hangup = [it for it in signal.Signals if it.name == "SIGHUP" and signal.getsignal(it) is signal.SIG_DFL]
        for ending in (signal.SIGINT, signal.SIGTERM, *hangup):
            signal.signal(ending, signal.default_int_handler)
        shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
        click.echo(f"Serving {folder} at http://{shown}:{listener.getsockname()[1]}/ (Ctrl-C stops it)")
        server.run()
        if site.launcher.running():
            click.echo("Stopping the crawls that were started here. The same crawl goes on from there.", err=True)


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise UserError(f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host.") from None
