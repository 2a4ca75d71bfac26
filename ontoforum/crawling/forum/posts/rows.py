"""From a page's posts to the rows that are stored: their ids, and their fields by the forum's conventions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

from ontoforum.learning.conventions import Conventions
from ontoforum.learning.profile import stable_id
from ontoforum.pages.content.references import body_fields
from ontoforum.pages.content.text import compose
from ontoforum.pages.placeholders import is_placeholder
from ontoforum.pages.posts.extract import Post
from ontoforum.store.content.posts import PostRow


def post_rows(
    thread_id: str, posts: Sequence[Post], conventions: Conventions, is_first_page: bool = True
) -> list[PostRow]:
    """The rows, without their concepts. Ids come from what the page alone shows, so that no learning changes them."""
    rows: list[PostRow] = []
    times: Counter[str] = Counter()
    for post in posts:
        by_content = f"{post.author}\0{post.date[:16] if post.is_timed and post.date else post.text}"
        own = post.key or by_content
        times[own] += 1
        own += f"\0{times[own]}" if times[own] > 1 else ""
        answered = post.answers or next((quote.source for quote in post.quotes if quote.source), None)
        reply_to = rows[post.parent].id if post.parent is not None else answered and stable_id(thread_id, answered)
        author = conventions.author(post.author)
        # A poll above the posts is shown on every page, and belongs to the opening post.
        has_poll = is_first_page or post is not posts[0] or "poll" in post.html.lower()
        row = PostRow(
            stable_id(thread_id, own),
            stable_id(thread_id, own, by_content),
            reply_to,
            post.url,
            author,
            post.date,
            post.date_text,
            html=post.html,
            concepts=[],
            files=[asdict(file) for file in post.files],
            poll=asdict(post.poll) if post.poll and has_poll else None,
            shown_author=post.author,
            key=post.key,
            is_timed=post.is_timed,
            is_placeholder=not (post.quotes or post.files) and is_placeholder(post.text, post.html),
            **body_fields(compose(post.lines, conventions.boilerplate, author)),
        )
        rows.append(row)
    return rows
