"""The cookies that a forum has renewed, kept from one run to the next in a file that only the user can read."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterable, Sequence
from http.cookiejar import Cookie
from pathlib import Path

from ontoforum.access.cookies import parse_cookies
from ontoforum.errors import UserError

FOLDER_NAME = "cookies"


class KeptCookies:
    """One site's file. Its name depends on the login that the user gave, so that a new login is never overruled."""

    def __init__(self, data_folder: Path, origin: str, exported: Sequence[Cookie], username: str) -> None:
        login = [username, *sorted(f"{it.name}={it.value}" for it in exported)]
        self._site = _digest(origin)
        self.path = data_folder.expanduser() / FOLDER_NAME / f"{self._site}-{_digest(*login)}.json"
        self._written = ""

    def load(self) -> list[Cookie] | None:
        """None if nothing usable is kept."""
        try:
            return parse_cookies(self.path.read_text(encoding="utf-8"), str(self.path))
        except (OSError, UnicodeError, UserError):
            return None

    def save(self, cookies: Iterable[Cookie]) -> None:
        """Replace the file in one step, as the forum may not take the older cookies back."""
        text = json.dumps([_entry(cookie) for cookie in cookies])
        if text == self._written:
            return
        folder = self.path.parent
        folder.mkdir(0o700, parents=True, exist_ok=True)
        handle, name = tempfile.mkstemp(dir=folder, prefix=self._site)  # with mode 600
        with os.fdopen(handle, "w", encoding="utf-8") as file:
            file.write(text)
        Path(name).replace(self.path)
        for outdated in set() if self._written else set(folder.glob(f"{self._site}*")) - {self.path}:
            outdated.unlink(missing_ok=True)
        self._written = text


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]


def _entry(cookie: Cookie) -> dict[str, object]:
    """As a browser extension would export it."""
    return {
        "name": cookie.name,
        "value": cookie.value or "",
        "domain": cookie.domain,
        "hostOnly": not cookie.domain_specified,
        "path": cookie.path,
        "secure": cookie.secure,
        "expires": cookie.expires,
    }
