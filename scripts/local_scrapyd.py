"""A Scrapyd on 127.0.0.1 with the project deployed, until Ctrl-C: python -m scripts.local_scrapyd"""

from __future__ import annotations

import os
import re
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import click

from ontoforum.cli.support.common import dir_option

CHECKOUT = Path(__file__).resolve().parents[1]
PATIENCE = 120  # seconds for the daemon to start, and for its jobs to stop


class LocalScrapyd:
    """A daemon that keeps its eggs, queue and logs in `folder`. With port 0 it takes a free one."""

    def __init__(self, folder: Path, port: int = 0, environment: Mapping[str, str] = os.environ, **options: object):
        self.folder, self.port, self.environment = folder, port, dict(environment)
        self.options = {"poll_interval": 0.2, **options}

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def start(self) -> Self:
        self.folder.mkdir(parents=True, exist_ok=True)
        lines = ["[scrapyd]", *(f"{name} = {value}" for name, value in self.options.items())]
        # Scrapyd reads the nearest scrapy.cfg, and that should not be the checkout's.
        (self.folder / "scrapy.cfg").write_text("\n".join(lines) + "\n")
        self.port = self.port or _free_port()
        address = {"SCRAPYD_BIND_ADDRESS": "127.0.0.1", "SCRAPYD_HTTP_PORT": str(self.port)}
        log = self.folder / "scrapyd.log"
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "scrapyd", "--pidfile="],
                cwd=self.folder,
                env=self.environment | address | {"PYTHONUNBUFFERED": "1"},
                stdout=output,
                stderr=output,
                start_new_session=True,  # one process group with its jobs
            )
        deadline = time.monotonic() + PATIENCE
        while not re.search(r"Site starting on \d+", said := log.read_text(errors="replace")):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.stop(signal.SIGKILL)
                cause = said.strip().rpartition("\n")[2]
                raise click.ClickException(f"Scrapyd did not start: {cause} Its log is {log}.")
            time.sleep(0.05)
        return self

    def deploy(self, *words: str, checkout: Path = CHECKOUT) -> None:
        """Run scrapyd-deploy in the checkout, with this daemon as a target of its own."""
        with TemporaryDirectory() as settings:
            login = "username = $SCRAPYD_USERNAME\npassword = $SCRAPYD_PASSWORD\n"
            target = f"[deploy:this]\nurl = {self.url}/\n{login if self.environment.get('SCRAPYD_USERNAME') else ''}"
            Path(settings, "scrapy.cfg").write_text(target)
            said = scrapyd_deploy(
                "this", *words, checkout=checkout, env=self.environment | {"XDG_CONFIG_HOME": settings}
            )
        if '"status": "ok"' not in said:  # its exit status is 0 even if the node refuses the egg
            raise click.ClickException(f"The project could not be deployed:\n{said}")

    def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        """End the daemon and its jobs."""
        deadline = time.monotonic() + PATIENCE / 4
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, how)
            self.process.wait()
            while how != signal.SIGKILL:
                os.killpg(self.process.pid, 0 if time.monotonic() < deadline else (how := signal.SIGKILL))
                time.sleep(0.05)

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()


def scrapyd_deploy(*words: str, checkout: Path = CHECKOUT, env: Mapping[str, str] | None = None) -> str:
    command = [sys.executable, "-m", "scrapyd_client.deploy", *words]
    return subprocess.run(
        command, cwd=checkout, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ).stdout


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=6800, show_default=True)
@dir_option
def main(port: int, folder: Path) -> None:
    """Run a Scrapyd on 127.0.0.1 with the project deployed, until Ctrl-C."""
    folder = folder.expanduser().resolve()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    environment = os.environ | {"ONTOFORUM_DIR": str(folder)}
    with suppress(KeyboardInterrupt), LocalScrapyd(folder / "scrapyd", port, environment) as daemon:
        daemon.deploy()
        click.echo(f"Scrapyd runs at {daemon.url}, with its store in {folder}. Ctrl-C stops it and its jobs.")
        click.echo(f"  curl {daemon.url}/schedule.json -d project=ontoforum -d spider=forum --data-urlencode url=URL")
        daemon.process.wait()
        raise click.ClickException(f"Scrapyd has stopped. Its log is {daemon.folder / 'scrapyd.log'}.")


if __name__ == "__main__":
    main()
