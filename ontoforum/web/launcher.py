"""Crawls started from the page. Each is the `ontoforum crawl` command in a process of its own."""

import json
import os
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ontoforum.errors import UserError
from ontoforum.urls.normalize import host_of

PASSWORD_VARIABLE = "ONTOFORUM_SERVE_PASSWORD"
MOST_AT_ONCE = 4
LINES_KEPT = 30
SECONDS_TO_WIND_UP = 30


class Crawl:
    """One crawl's process, with its latest output and its report."""

    def __init__(self, number: int, url: str, options: Mapping[str, str], after_run: int, command: list[str]) -> None:
        self.number = number
        self.url = url
        self.options = options
        self.after_run = after_run  # its own run, once it has one, has a higher id
        self.was_stopped = False
        self.report: dict[str, Any] | None = None
        self.lines: deque[str] = deque(maxlen=LINES_KEPT)
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            env={name: value for name, value in os.environ.items() if name != PASSWORD_VARIABLE} | {"PYTHONUTF8": "1"},
            start_new_session=True,  # Ctrl-C is for the server. A second signal would cut the crawl's last commit.
        )
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    @property
    def is_running(self) -> bool:
        return self._listener.is_alive()

    @property
    def outcome(self) -> str:
        """How it ended, also if it left no report because it was stopped while starting or could not start."""
        return str(self.report["outcome"]) if self.report else "shutdown" if self.was_stopped else "failed"

    def stop(self) -> None:
        if self.is_running and not self.was_stopped:
            self.was_stopped = True
            self._process.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)

    def await_end(self) -> None:
        self._listener.join(SECONDS_TO_WIND_UP)
        self._process.kill()

    def _listen(self) -> None:
        with self._process as process:
            for line in process.stdout or ():
                with suppress(ValueError):
                    if line.startswith('{"url":'):
                        self.report = json.loads(line)
                        continue
                self.lines.append(line.rstrip())


class Launcher:
    """Starts crawls, one to a host and few at once, and keeps track of them."""

    def __init__(self, folder: Path, settings: Sequence[str]) -> None:
        self.crawls: dict[int, Crawl] = {}
        self._folder = folder
        self._settings = settings
        self._lock = threading.Lock()

    def start(self, url: str, options: Mapping[str, str], page_limit: int | None, after_run: int) -> Crawl:
        """Start a crawl, or raise UserError. `options` are those of the command, without their dashes."""
        settings = [*self._settings, *([f"CLOSESPIDER_PAGECOUNT={page_limit}"] if page_limit else [])]
        # Each value is joined to its option, and the URL follows "--", so none of them can be read as an option.
        words = [f"--{name}={value}" for name, value in options.items()] + [f"--set={pair}" for pair in settings]
        command = [sys.executable, "-m", "ontoforum", "crawl", "--json", f"--dir={self._folder}", *words, "--", url]
        with self._lock:
            running = self.running()
            if any(host_of(crawl.url) == host_of(url) for crawl in running):
                raise UserError(f"{host_of(url)} is being crawled already. Wait for that crawl, or stop it.")
            if len(running) >= MOST_AT_ONCE:
                raise UserError(f"{MOST_AT_ONCE} crawls are running already. Wait for one, or stop it.")
            crawl = Crawl(len(self.crawls) + 1, url, options, after_run, command)
            self.crawls = self.crawls | {crawl.number: crawl}  # a new dict, since pages read it without the lock
        return crawl

    def running(self) -> list[Crawl]:
        return [crawl for crawl in self.crawls.values() if crawl.is_running]

    def close(self) -> None:
        running = self.running()
        for crawl in running:
            crawl.stop()
        for crawl in running:
            crawl.await_end()
