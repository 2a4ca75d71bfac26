"""Cookies as browsers export them: cookies.txt, or JSON. No message here ever shows a line of the file.

The standard library's MozillaCookieJar reads no JSON, and quotes a bad line, secret and all, in its error.
"""

import json
import re
import time
from collections.abc import Mapping
from http.cookiejar import Cookie
from typing import Any

from ontoforum.errors import UserError

NAME = re.compile(r"[^\x00-\x20\x7f;=]+")
VALUE = re.compile(r"[^\x00-\x1f\x7f;]*")
DOMAIN = re.compile(r"\.?[\w-]+(?:\.[\w-]+)*|\[[0-9a-f:]+\]", re.ASCII)
FIELDS = ("domain", "subdomains", "path", "secure", "expires", "name", "value")
ADVICE = "Export it again from your browser, as cookies.txt or as JSON."


def parse_cookies(text: str, source: str) -> list[Cookie]:
    """The cookies of a browser's export. Unusable entries are left out: it may hold a thousand from other sites."""
    entries = _json_entries(text, source) if text.lstrip().startswith(("[", "{")) else _text_entries(text)
    cookies = [cookie for entry in entries if (cookie := _cookie(entry))]
    if not cookies:
        raise UserError(f"The cookie file {source} holds no cookie with a name and a domain. {ADVICE}")
    return cookies


def _json_entries(text: str, source: str) -> list[Mapping[str, Any]]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        place = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise UserError(f"The cookie file {source} is not valid JSON{place}. {ADVICE}") from None
    entries = data.get("cookies", [data]) if isinstance(data, dict) else data
    return [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []


def _text_entries(text: str) -> list[Mapping[str, Any]]:
    entries: list[Mapping[str, Any]] = []
    for line in text.split("\n"):
        line = line.strip().removeprefix("#HttpOnly_")
        # Pasting turns tabs into spaces, and editors drop the tab before an empty value.
        cells = line.split("\t", 6) if "\t" in line else line.split(None, 6)
        if len(cells) >= 6 and not line.startswith("#"):
            entry = dict(zip(FIELDS, [*map(str.strip, cells), ""], strict=False))
            entries.append({**entry, "hostOnly": not _is_true(entry["subdomains"])})
    return entries


def _cookie(entry: Mapping[str, Any]) -> Cookie | None:
    name, value, domain = entry.get("name"), entry.get("value", ""), str(entry.get("domain") or "").lower()
    if not (isinstance(name, str) and isinstance(value, str) and (name + value).isprintable()):
        return None
    if not (NAME.fullmatch(name) and VALUE.fullmatch(value) and DOMAIN.fullmatch(domain)):
        return None
    host = domain.removeprefix(".")
    is_shared = not _is_true(entry.get("hostOnly", host == domain)) and "." in host and not host[-1].isdigit()
    return Cookie(
        version=0,
        name=name,
        value=value,
        port=None,
        port_specified=False,
        # The standard library's jar knows a name without a dot as name.local.
        domain=f".{host}" if is_shared else host if "." in host else f"{host}.local",
        domain_specified=is_shared,
        domain_initial_dot=is_shared,
        path=str(entry.get("path") or "/"),
        path_specified=True,
        secure=_is_true(entry.get("secure")),
        expires=_expiry(entry.get("expirationDate") or entry.get("expires") or entry.get("expiry")),
        discard=False,
        comment=None,
        comment_url=None,
        rest={},
    )


def _is_true(flag: Any) -> bool:
    return str(flag).lower() == "true"


def _expiry(value: Any) -> int | None:
    """None for a session's cookie, which is written as 0 or -1."""
    try:
        seconds = int(float(value))
    except (TypeError, ValueError, OverflowError):
        return None
    is_milliseconds = seconds > 100 * time.time()
    return None if seconds <= 0 else seconds // 1000 if is_milliseconds else seconds
