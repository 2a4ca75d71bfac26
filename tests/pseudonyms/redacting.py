"""Pseudonyms for a forum that is given as names and posts, with no store."""

import re

from ontoforum.pseudonyms.keys import pseudonym
from ontoforum.pseudonyms.lists import WordLists
from ontoforum.pseudonyms.posts import Pseudonyms

KEY = b"k" * 16
POST = {"forum_id": "f", "url": "http://f.test/t/1", "author": "Zed", "position": 1, "text": "", "html": ""}
POST |= dict.fromkeys(("title", "board", "date_text", "poll"))
POST |= {name: [] for name in ("quotes", "links", "files", "mentions", "concepts")}


def pseudonyms_of(members=(), posts=(), mode="strict", name=None, **lists):
    pseudonyms = Pseudonyms(KEY, mode, WordLists.of(**lists))
    roster = pseudonyms.add_forum("f", "http://f.test/", name, "en")
    roster.add_members(members)
    for post in posts:
        roster.add_post(POST | post)
    return pseudonyms


def hidden_text(pseudonyms, text, **post):
    return pseudonyms.applied_to(POST | post | {"text": text})["text"]


def expected(pattern):
    """The text with the pseudonym of each {name}."""
    return re.sub(r"\{(.*?)\}", lambda name: pseudonym(KEY, "f", name[1]), pattern)
