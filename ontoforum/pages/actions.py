"""Links that do something, or show a form, and are therefore never requested."""

from __future__ import annotations

import re
from functools import lru_cache

from ontoforum.pages.urls import locator

VERBS = re.compile(
    r"""(?:do|new|add|create|send|make|post|quick|un|up|down|toggle)?[_-]?
    (?:log[_-]?(?:in|out|on|off)|sign[_-]?(?:in|out|up|off)|regist(?:er|ration)|reply|quote|vote|like|thanks?|react|rate
      |report|flag|edit|delete|remove|subscribe|subscription|watch|follow|ignore|bookmark|favou?rite|lock|approve|ban
      |mark[_-]?(?:as[_-]?|all[_-]?)?(?:un)?read|posting|compose|print|notify|lostpw|abmelden|anmelden|d[eé]connexion)
    [_-]?(?:thread|topic|post|page|view|reply|forums?|all|\d)?
    |(?:new|create|add|post)[_-]?(?:thread|topic|post|discussion|message)|send[_-]?(?:message|thread|mail|pm)""",
    re.IGNORECASE | re.VERBOSE,
)
# Parameters whose value says what to do, and those that only an action needs.
COMMANDS = frozenset(("action", "act", "do", "mode", "op", "cmd", "task", "func", "sa", "view", "a", "mod", "page"))
TOKENS = re.compile(r"csrf\w*|_?token|\w*nonce|\w*post_key|sesc|logouthash|replyto\w*|mark", re.IGNORECASE)
WRITING = frozenset(("post", "post2", "new", "create", "add"))
FIELDS = re.compile(r"[&;,]")
EXTENSION = re.compile(r"\.\w{2,5}$")


@lru_cache(maxsize=4096)
def is_action(url: str) -> bool:
    """Judged by whole segments and parameters, so that a thread called 'cannot-login' is no action.

    >>> is_action("http://a.test/posting.php?mode=reply&t=4"), is_action("http://a.test/t/cannot-login/4")
    (True, False)
    """
    path, _, query = locator(url).partition("?")
    fields = [field.partition("=") for field in FIELDS.split(query) if field]
    if fields and not fields[0][1] and "/" in fields[0][0]:
        path += "/" + fields.pop(0)[0]
    for name, _, value in fields:
        if TOKENS.fullmatch(name) or VERBS.fullmatch(name):
            return True
        if name.lower() in COMMANDS and (VERBS.fullmatch(value) or (name == "action" and value in WRITING)):
            return True
    segments = [EXTENSION.sub("", segment) for segment in path.split("/") if segment]
    return bool(segments) and (
        bool(VERBS.fullmatch(segments[-1]))
        or (len(segments) > 1 and segments[-1] in ("new", "create"))
        or (len(segments) > 1 and segments[-1].isdigit() and bool(VERBS.fullmatch(segments[-2])))
    )
