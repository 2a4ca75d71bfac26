"""Seeded forums that vary as real ones do, with the truth about what they hold.

forum = generate(7, urls="slug", pager="next")
reply = forum.get(forum.entry)
"""

from tests.synthetic.forum import Forum, Request, generate, generate_hostile, generate_plain
from tests.synthetic.model import Board, Post, Quote, Thread
from tests.synthetic.prose import MARKER
from tests.synthetic.routing import Reply
from tests.synthetic.server import Answer, Server, serve
from tests.synthetic.traits import CHOICES, HOSTILE, Traits

__all__ = [
    "CHOICES",
    "HOSTILE",
    "MARKER",
    "Answer",
    "Board",
    "Forum",
    "Post",
    "Quote",
    "Reply",
    "Request",
    "Server",
    "Thread",
    "Traits",
    "generate",
    "generate_hostile",
    "generate_plain",
    "serve",
]
