"""Tags, which list the same threads again across boards."""

from html import escape
from random import Random

from tests.synthetic.model import Thread
from tests.synthetic.prose import slugify
from tests.synthetic.view import View

_TAGS = 14


def _tags_of(view: View, number: int) -> list[str]:
    rng = Random(f"{view.content.seed}/tags")
    names = [view.content.prose.name(rng).lower() for _ in range(_TAGS)]
    rng = Random(f"{view.content.seed}/tags/{number}")
    return list(dict.fromkeys(rng.choices(names, [1 / (place + 1) for place in range(_TAGS)], k=rng.randint(1, 4))))


def tag_links(view: View, thread: Thread) -> str:
    if not view.traits.tags:
        return ""
    links = (view.link(view.addresses.tag(slugify(tag)), escape(tag), "tag") for tag in _tags_of(view, thread.number))
    return view.el("div.tag-list", " ".join(links))


def tagged(view: View, slug: str) -> list[Thread]:
    threads = view.content.latest(len(view.content.activity))
    return [thread for thread in threads if slug in map(slugify, _tags_of(view, thread.number))]
