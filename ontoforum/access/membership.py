"""The user's means of signing in, read from settings, files and the environment, and checked before the crawl."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from http.cookiejar import Cookie
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ontoforum.access.cookies import parse_cookies
from ontoforum.access.kept_cookies import KeptCookies
from ontoforum.errors import UserError
from ontoforum.seeds import clean_url
from ontoforum.textfiles import read_text
from ontoforum.urls.normalize import host_of, origin_of, same_site

MEMBERSHIP = "ONTOFORUM_MEMBERSHIP"  # the setting in which the middlewares find it
SECRETS = ("ONTOFORUM_USERNAME", "ONTOFORUM_PASSWORD", "ONTOFORUM_HTTP_AUTH")
CONSENT = re.compile(
    r"consent|adult|over_?(?:18|21)|(?<![a-z])age|nsfw|mature|agree|accept|disclaimer|terms|gdpr|privacy|"
    r"cookies?[-_]?(?:wall|notice|banner|law|policy)",
    re.IGNORECASE,
)
FLAGS = ("1", "true", "yes", "y", "on", "ok")


@dataclass(repr=False)
class Membership:
    """The cookies and passwords with which the user is a member of some sites."""

    sites: list[str] = field(default_factory=list)  # where the user is a member
    cookies: list[Cookie] = field(default_factory=list)
    login_url: str | None = None
    username: str = ""
    password: str = ""
    http_auth: dict[str, str] = field(default_factory=dict)  # "name:password" by origin
    kept: dict[str, KeptCookies] = field(default_factory=dict)  # by site, if the user has asked for that

    def has_login(self, url: str) -> bool:
        return self.site_of(url) is not None or origin_of(url) in self.http_auth

    def may_be_guest(self, site: str) -> bool:
        """Whether the cookies may be there to pass a gate, such as an age check, and hold no login at all."""
        own = cookies_of(site, self.cookies)
        are_flags = all((it.value or "").lower() in FLAGS for it in own)
        return not self.can_sign_in(site) and (are_flags or any(CONSENT.search(it.name) for it in own))

    def site_of(self, url: str) -> str | None:
        return next((site for site in self.sites if same_site(url, site)), None)

    def can_sign_in(self, url: str) -> bool:
        return self.login_url is not None and same_site(url, self.login_url)


def cookies_of(origin: str, cookies: Iterable[Cookie]) -> list[Cookie]:
    """Those that belong to this origin's site."""
    name = urlsplit(origin).hostname or ""
    domain = f"http://{name if '.' in name else name + '.local'}"
    return [cookie for cookie in cookies if same_site(f"http://{cookie.domain.removeprefix('.')}", domain)]


def read_membership(settings: Mapping[str, Any], seeds: Sequence[str], keep_in: Path | None = None) -> Membership:
    """`keep_in` is the data folder, if renewed cookies are to be kept there."""
    for name in SECRETS:
        if settings.get(name):
            raise UserError(
                f"{name} is given as a setting, where others may see it. Set it in the environment instead."
            )
    origins = list(dict.fromkeys(map(origin_of, seeds)))
    membership = Membership()
    path = settings.get("ONTOFORUM_COOKIES")
    exported = _read_cookies(str(path)) if path else []
    if login_url := settings.get("ONTOFORUM_LOGIN_URL"):
        _add_login(membership, clean_url(login_url), settings.get("ONTOFORUM_CREDENTIALS"), origins)
    elif settings.get("ONTOFORUM_CREDENTIALS"):
        raise UserError("ONTOFORUM_CREDENTIALS is of no use alone. Set ONTOFORUM_LOGIN_URL to the forum's login page.")
    _add_cookies(membership, exported, origins, keep_in)
    if path and not membership.sites:
        has_expired = any(cookies_of(origin, exported) for origin in origins)
        raise UserError(
            f"The cookie file {path} has {'only expired' if has_expired else 'no'} cookies for {host_of(origins[0])}. "
            "Sign in there with your browser, and export them again."
        )
    if http_auth := os.environ.get("ONTOFORUM_HTTP_AUTH"):
        if ":" not in http_auth or len(origins) > 1:
            raise UserError("ONTOFORUM_HTTP_AUTH is for the seeds of a single host. Set it to NAME:PASSWORD.")
        membership.http_auth = dict.fromkeys(origins, http_auth)
    return membership


def _read_cookies(path: str) -> list[Cookie]:
    if "=" in path and not os.path.exists(Path(path).expanduser()):  # noqa: PTH110 (Path raises on a long name)
        raise UserError("ONTOFORUM_COOKIES names a file, not the cookies themselves. Export them from your browser.")
    return parse_cookies(read_text(path, "cookie file"), path)


def _add_cookies(membership: Membership, exported: list[Cookie], origins: Sequence[str], keep_in: Path | None) -> None:
    """Only the seeds' sites get any, so that no redirect can make use of the rest of a browser's cookies."""
    for origin in origins:
        own = cookies_of(origin, exported)
        if keep_in and (own or membership.can_sign_in(origin)):
            kept = membership.kept[origin] = KeptCookies(keep_in, origin, own, membership.username)
            own = kept.load() or own
        if fresh := [cookie for cookie in own if not cookie.is_expired()]:
            membership.sites.append(origin)
            membership.cookies += fresh


def _add_login(membership: Membership, url: str, path: str | None, origins: Sequence[str]) -> None:
    sites = [origin for origin in origins if same_site(origin, url)]
    if not sites:
        raise UserError(
            f"The login page is on {host_of(url)}, which is not the forum's site. "
            "Sign in with your browser, and name its exported cookies in ONTOFORUM_COOKIES."
        )
    if path:
        lines = read_text(path, "credentials file").strip("\n").split("\n")
        if len(lines) != 2:
            raise UserError(f"The credentials file {path} must have two lines: the user name, then the password.")
    else:
        lines = [os.environ.get(name, "") for name in ("ONTOFORUM_USERNAME", "ONTOFORUM_PASSWORD")]
    if not all(lines):
        raise UserError(
            "ONTOFORUM_LOGIN_URL needs a user name and a password. Set ONTOFORUM_USERNAME and ONTOFORUM_PASSWORD "
            "in the environment, or name a file with these two lines in ONTOFORUM_CREDENTIALS."
        )
    membership.sites += sites
    membership.login_url, membership.username, membership.password = url, lines[0].strip(), lines[1]
