"""Who may ask, and what a browser may do with the answer."""

import re
import secrets
import threading
import time
from dataclasses import dataclass, field
from ipaddress import ip_address

from flask import Response, abort, render_template, request

LOCAL_NAMES = ("127.0.0.1", "::1", "localhost")
POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}
HOST = re.compile(r"(?:\[([0-9a-f:.]+)]|([a-z0-9_.-]+))(?::\d+)?")
SECONDS_A_WRONG_GUESS = 0.5
_guessing = threading.Lock()


@dataclass(frozen=True, slots=True)
class Access:
    """The password, host names and form token that the server accepts."""

    password: str | None = None
    names: tuple[str, ...] = ()  # by which the server is reached, besides the local ones
    token: str = field(default_factory=secrets.token_urlsafe)  # in every form, where no other site can read it

    def answers_to(self, host_header: str) -> bool:
        """Whether a Host header is ours. Another name may be another site's, pointed here; an address cannot be."""
        parts = HOST.fullmatch(host_header.lower())
        if not parts:
            return False
        name = (parts[1] or parts[2]).removesuffix(".")
        return name in (*LOCAL_NAMES, *map(str.lower, self.names)) or (bool(self.password) and _is_address(name))


def admit(access: Access) -> Response | None:
    """The answer to a request that goes no further."""
    if not access.answers_to(request.headers.get("Host", "")):
        advice = "This server does not answer to that host name. Use its address, or start it with --allow-host NAME."
        return Response(advice, 400, mimetype="text/plain")
    if access.password and not _knows(access.password):
        challenge = {"WWW-Authenticate": 'Basic realm="ontoforum", charset="UTF-8"'}
        return Response("Give the server's password, with any user name.", 401, challenge, mimetype="text/plain")
    if request.method not in ("GET", "HEAD", "OPTIONS"):
        source = request.headers.get("Sec-Fetch-Site")
        if source in (None, "same-origin", "none") and _same(request.form.get("token", ""), access.token):
            return None
        # Over plain HTTP to another machine, browsers send only the origin.
        if source == "same-origin" or (source is None and request.origin == request.host_url.removesuffix("/")):
            return Response(render_template("resend.html"), 403)
        abort(403, "That form is another site's, so nothing was done.")
    return None


def harden(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _knows(password: str) -> bool:
    given = request.authorization
    if given is None or given.type != "basic":
        return False
    # One at a time, so that guessing in parallel gains nothing.
    with _guessing:
        if _same(given.password or "", password):
            return True
        time.sleep(SECONDS_A_WRONG_GUESS)
    return False


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode(errors="replace"))


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
