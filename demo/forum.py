"""Starts, questions, changes and stops the demo forum."""

import json
import subprocess
import sys
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from threading import Lock
from typing import Any, Self

MEMBER_NAME = "demo_member"
MEMBER_PASSWORD = "not-a-secret"

_PROJECT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class DemoPost:
    board: str
    title: str
    position: int
    author: str
    date: datetime
    text: str  # the author's own words
    members_only: bool


class DemoForum:
    """`with DemoForum(folder) as forum:` serves a newly built forum on a free port of 127.0.0.1.

    The server takes its orders through a pipe, so the site has no URL that a real forum would lack,
    and it ends by itself if this process is killed.
    """

    member_name = MEMBER_NAME
    member_password = MEMBER_PASSWORD

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder).resolve()
        self._log = self.folder / "server.log"
        self._lock = Lock()

    def __enter__(self) -> Self:
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._log.open("wb") as log:
            self._server = subprocess.Popen(
                [sys.executable, "-m", "demo.club.server", str(self.folder)],
                cwd=_PROJECT,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,  # Ctrl-C is for the caller, which then stops the server.
            )
        try:
            urls = self._call("urls")
        except BaseException:
            self.__exit__()
            raise
        self.home: str = urls["home"]
        self.entry: str = urls["entry"]
        self.deep_url: str = urls["deep"]
        self.login_url: str = urls["login"]
        self.members_url: str = urls["members"]
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.terminate()
        self._server.communicate()

    def posts(self) -> list[DemoPost]:
        """Every post in the database, thread by thread."""
        return [DemoPost(**row | {"date": datetime.fromisoformat(row["date"])}) for row in self._call("posts")]

    def requests(self) -> list[str]:
        """The paths asked for so far, with their queries, in order."""
        return list(self._call("requests"))

    def add_reply(self, title: str, author: str, text: str) -> None:
        """Answer a thread now. The text is Markdown, and an unknown author becomes a member."""
        self._call("add_reply", title, author, text)

    def add_thread(self, board: str, title: str, author: str, text: str) -> None:
        self._call("add_thread", board, title, author, text)

    def _call(self, *order: str) -> Any:
        orders, answers = self._server.stdin, self._server.stdout
        assert orders is not None
        assert answers is not None
        with self._lock:
            if self._server.poll() is None:
                print(json.dumps(order), file=orders, flush=True)
            line = answers.readline()
        if not line:
            raise RuntimeError(f"The demo forum has stopped:\n{self._log.read_text(errors='replace')}")
        answer = json.loads(line)
        if "error" in answer:
            raise LookupError(answer["error"])
        return answer["result"]
