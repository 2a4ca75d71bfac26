"""How well a crawl's posts agree with what a generated forum holds."""

from collections import Counter
from datetime import UTC, datetime, timedelta

from ontoforum.pages.document import letters

STRUCTURAL = ("thread missed", "thread invented", "positions")


def mistakes(forum, items):
    """Each way in which the items differ from the truth, as a kind and an example."""
    found = []
    threads = {}
    for item in items:
        threads.setdefault(item["thread_id"], []).append(item)
    by_title = {}
    for posts in threads.values():
        by_title.setdefault(letters(posts[0]["title"]), []).append(sorted(posts, key=lambda post: post["position"]))
    for thread in forum.threads:
        twins = by_title.get(letters(thread.title), [])
        opening = letters(thread.posts[0].text)
        posts = min(twins, key=lambda posts: letters(posts[0]["text"]) != opening, default=None)
        if posts is None:
            found.append(("thread missed", thread.url))
            continue
        twins.remove(posts)
        if [post["position"] for post in posts] != list(range(1, len(thread.posts) + 1)):
            found.append(("positions", f"{thread.url}: {len(posts)} posts for {len(thread.posts)}"))
            continue
        for item, post in zip(posts, thread.posts, strict=True):
            found += [
                (kind, f"{item['url']}: {example}") for kind, example in _post_mistakes(forum, thread, item, post)
            ]
    return found + [("thread invented", posts[0]["url"]) for twins in by_title.values() for posts in twins]


def lost_or_doubled(forum, items):
    """The mistakes by which a thread or a post is missing, invented or held twice."""
    return [mistake for mistake in mistakes(forum, items) if mistake[0] in STRUCTURAL]


def count_mistakes(forum, items):
    return Counter(kind for kind, _ in mistakes(forum, items))


def _post_mistakes(forum, thread, item, post):
    words = "".join(
        line.lstrip("-0123456789. ") if line[:1] in "-123456789" else line for line in item["text"].split("\n")
    )
    if letters(post.text) not in (letters(item["text"]), letters(words)):
        yield "text", f"{item['text'][:60]!r}..{item['text'][-90:]!r} for {post.text[:30]!r}..{post.text[-40:]!r}"
    if item["author"] != post.author:
        yield "author", f"{item['author']!r} for {post.author!r}"
    if not _is_same_time(item["date"], post.date):
        yield "date", f"{item['date']} ({item['date_text']}) for {post.date}"
    if thread.board.name != item["board"] and forum.traits.structure != "single":
        yield "board", f"{item['board']!r} for {thread.board.name!r}"
    quoted = letters(" ".join(quote["text"] for quote in item["quotes"]))
    if any(letters(quote.text) not in quoted for quote in post.quotes) or bool(item["quotes"]) != bool(post.quotes):
        yield "quotes", f"{item['quotes']} for {post.quotes}"[:300]


def _is_same_time(given, truth):
    """As precise as the date claims to be, and a unit more for those that were counted back from now."""
    if not given:
        return False
    slack = {4: timedelta(days=731), 7: timedelta(days=62)}.get(len(given), timedelta(hours=49))
    moment = datetime.fromisoformat(f"{given}-01-01"[:10] if len(given) < 10 else given)
    return abs(moment.replace(tzinfo=moment.tzinfo or UTC) - truth) <= slack
