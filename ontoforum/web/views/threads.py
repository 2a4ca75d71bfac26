"""A thread as one conversation, and why it has its rank."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from flask import Blueprint, abort, render_template, request
from sqlalchemy import Row

from ontoforum.focus.scores import TITLE_WEIGHT
from ontoforum.learning.profile import Profile
from ontoforum.store.reports import browse
from ontoforum.topics.matcher import Matcher, TermHit
from ontoforum.web.paging import Paging
from ontoforum.web.site import connection, forum_or_404, site

blueprint = Blueprint("threads", __name__)

POSTS_A_PAGE = 100
CONCEPTS_SHOWN = 12


@dataclass(frozen=True, slots=True)
class Reasons:
    """The parts of a rank, which add up to it."""

    title: float
    text: float
    board: float


@blueprint.get("/threads/<thread_id>")
def thread(thread_id: str) -> str:
    row = browse.load_thread(connection(), thread_id)
    if row is None:
        abort(404, "The store holds no such thread.")
    forum = forum_or_404(row.forum_id)
    outline = browse.thread_outline(connection(), thread_id)
    ids, paging = [post.id for post in outline], Paging.asked(POSTS_A_PAGE)
    if (wanted := request.args.get("post")) in ids:
        paging = Paging(ids.index(wanted) // paging.size + 1, paging.size)
    posts = browse.load_posts(connection(), ids[paging.offset : paging.offset + paging.size])
    topic, topic_problem = site().topics.if_readable(forum.options)
    matcher = topic.matcher(forum.language) if topic else None
    key = Profile.from_dict(forum.profile).patterns.key(row.url, "thread")
    page_urls = browse.thread_page_urls(connection(), row, key)
    shown = {page: page_urls[page] for page in (1, *(post.page for post in posts)) if page in page_urls}
    cached = browse.cached_among(connection(), shown.values())
    return render_template(
        "thread.html",
        thread=row,
        forum=forum,
        posts=posts,
        outline={post.id: post for post in outline},
        shown_ids={post.id for post in posts},
        cached={page: cached[url].number for page, url in shown.items() if url in cached},
        marked=lambda text: _marked(text, matcher),
        concepts=_mentions(outline).most_common(CONCEPTS_SHOWN),
        reasons=_reasons(row, forum, matcher),
        topic_problem=topic_problem,
        paging=paging,
    )


def _marked(text: str, matcher: Matcher | None) -> Iterator[tuple[str, list[TermHit]]]:
    """The whole text in stretches, each with the concepts that it names."""
    done = 0
    for (start, end), hits in groupby(matcher.hits(text) if matcher else (), lambda hit: (hit.start, hit.end)):
        yield text[done:start], []
        yield text[start:end], list(hits)
        done = end
    yield text[done:], []


def _mentions(outline: Sequence[Row[Any]]) -> Counter[tuple[str, str]]:
    found: Counter[tuple[str, str]] = Counter()
    for post in outline:
        for concept in post.concepts if post.status == "live" else ():
            found[concept["iri"], concept["label"]] += concept["count"]
    return found


def _reasons(row: Row[Any], forum: Row[Any], matcher: Matcher | None) -> Reasons | None:
    if row.score is None or row.rank is None or matcher is None:
        return None
    found = matcher.match(row.title or "")
    title = min(found.total if forum.options.get("focus") == "average" else TITLE_WEIGHT * found.score, row.score)
    return Reasons(title, row.score - title, row.rank - row.score)
