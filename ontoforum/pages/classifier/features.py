"""The layout features from which a page's kind is judged. Each is scaled to about 0 to 1."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice, pairwise
from statistics import fmean

from ontoforum.pages.document import letters
from ontoforum.pages.layout.date_spans import When
from ontoforum.pages.layout.measures import Layout
from ontoforum.pages.layout.records import Record
from ontoforum.pages.links.groups import LinkGroup
from ontoforum.pages.links.row_counts import read_row_counts
from ontoforum.pages.outline import Element, between
from ontoforum.pages.posts.bylines import SOME_NOW
from ontoforum.pages.posts.extract import PostParts
from ontoforum.pages.posts.locate import Column
from ontoforum.pages.vocabulary import LATEST, REPLY_COUNT, THREAD_COUNT

DISCUSSION_SCHEMA = re.compile(r"DiscussionForumPosting|QAPage|SocialMediaPosting")
POST_NAMES = re.compile(r"post|message|msg|comment|question|answer|reply", re.IGNORECASE)
# What archives of mail put around a message.
MAIL_LABEL = re.compile(
    r"(?:from|subject|date|in.reply.to|references|follow-ups)(?=:?$)|(?:next|prev\w*) (?:message|in thread|by \w+)"
    r"|\[ ?(?:thread|date|subject) ?\]|(?:thread|date) (?:next|prev|index)",
    re.IGNORECASE,
)


def post_features(layout: Layout, columns: Sequence[Column], parts: Sequence[PostParts]) -> dict[str, float]:
    main = max(columns, key=lambda column: column.score, default=None)
    bodies = [record.pivot for column in columns for record in column.records]
    prose = sum(sum(layout.prose[body.first : body.last]) for body in bodies)
    # Embedded JSON may date the posts that the page does not.
    dated = max(main.dated if main else 0, _share([bool(part.when and not part.date_node) for part in parts]))
    whole = (dated * main.named * (1 - main.teasers)) if main else 0.0
    own_page = letters(layout.document.heading)[:25]
    subjects = (
        sum(
            own_page in letters(piece.text[:120]) for piece in layout.outline.pieces if len(piece.text) >= len(own_page)
        )
        if len(own_page) > 5
        else 0
    )
    return {
        "post_score": _scaled(main.score if main else 0, 60),
        "posts_whole": whole,
        "posts_dated": dated,
        "posts_named": main.named if main else 0,
        "posts_teasers": main.teasers if main else 0,
        "posts_many_whole": whole * (len(parts) > 1),
        "posts_anchored": _share([part.anchor is not None for part in parts]),
        "posts_permalinked": _share([part.link is not None for part in parts]),
        "posts_timed": _share([bool(part.when and part.when.has_time) for part in parts]),
        "posts_date_order": _direction(layout, [part.when for part in parts]),
        "posts_prose_share": prose / max(sum(layout.prose), 1),
        "posts_page_share": _page_share(layout, [record for column in columns for record in column.records]) * whole,
        "posts_length": _scaled(prose / max(len(bodies), 1), 500),
        "posts_in_margin": _share([layout.outline.in_margin(body) for body in bodies]),
        "posts_plain_text": _share([body.tag == "pre" for body in bodies]) * whole,
        "posts_called_so": _share([_is_called_post(body) for body in bodies]) * (main.named if main else 0),
        "title_repeats": _scaled(subjects, 6),
    }


def other_features(layout: Layout, columns: Sequence[Column], groups: Sequence[LinkGroup]) -> dict[str, float]:
    return _listing_features(layout, columns, groups) | _page_features(layout)


def _listing_features(layout: Layout, columns: Sequence[Column], groups: Sequence[LinkGroup]) -> dict[str, float]:
    if not groups:
        return {}
    top = groups[0]
    bodies = [record.pivot for column in columns for record in column.records]
    rows = top.rows[:30]
    titles = 1 - top.people
    latest = [next(iter(between(layout.date_spans, row.start, row.end)[-1:]), None) for row in rows]
    posts = max((column.dated * column.named * (1 - column.teasers) for column in columns), default=0)
    above = [body for body in bodies if body.end <= rows[0].start or top.in_margin]
    return {
        "list_score": _scaled(top.score, 100) * titles,
        "list_rows": _scaled(len(top.links), 30) * titles,
        "list_dated": top.dated * titles,
        "list_counted": top.counted * titles,
        "list_whole": top.dated * top.counted * titles * (not top.in_margin),
        "list_page_share": _page_share(layout, top.rows) * titles * max(top.dated, top.counted),
        "list_alone": _scaled(top.score, 100) * (1 - posts),
        "list_of_boards": _share([row.threads is not None for row in read_row_counts(layout, rows[:6])]) * titles,
        "list_with_latest": float(any(group.people > 0.5 and top.surrounds(group) for group in groups[1:6])) * titles,
        "list_of_names": 1 - titles,
        "list_in_margin": float(top.in_margin),
        "list_label_length": _scaled(fmean(len(link.label) for link in top.links), 40),
        "list_date_order": _direction(layout, [span.when if span else None for span in latest]),
        "list_below_posts": _share([body in above for body in bodies]) * posts,
    }


def _page_features(layout: Layout) -> dict[str, float]:
    document, pieces = layout.document, layout.outline.pieces
    labels = [piece.text for piece in pieces if len(piece.text) < 25 and not layout.outline.in_margin(piece.element)]
    types = " ".join(node.attributes.get("itemtype") or "" for node in document.tree.css("[itemtype]")[:40])
    fields = document.tree.css('input[type="text"], input[type="password"], input[type="email"], input[type="radio"]')
    return {
        "stamps": _scaled(len(layout.bylines), 40),
        "no_stamps": float(not layout.bylines),
        "link_text_share": _share([piece.element.link is not None for piece in pieces]),
        "form_fields": _scaled(len(fields), 12),
        "count_labels": _scaled(sum(map(_names_a_count, labels)), 30),
        "latest_labels": float(any(map(LATEST.search, set(labels)))),
        "mail_headers": _scaled(len({it[0].lower() for it in map(MAIL_LABEL.match, labels) if it}), 4),
        "discussion_schema": float(bool(DISCUSSION_SCHEMA.search(types + document.linked_data))),
    }


def _is_called_post(body: Element) -> bool:
    return any(POST_NAMES.search(part.names) for part in islice(body.lineage(), 3))


@lru_cache(maxsize=4096)
def _names_a_count(label: str) -> bool:
    return not label.isdecimal() and bool(REPLY_COUNT.search(label) or THREAD_COUNT.search(label))


def _page_share(layout: Layout, records: Sequence[Record]) -> float:
    pieces = layout.outline.pieces
    return sum(len(between(pieces, record.start, record.end)) for record in records) / max(len(pieces), 1)


def _direction(layout: Layout, dates: Sequence[When | None]) -> float:
    """From -1 if the dates run backwards to 1 if they run forwards."""
    moments = filter(None, (when.resolve(SOME_NOW, "dmy", layout.document.language) for when in dates if when))
    steps = [(left < right) - (left > right) for left, right in pairwise(moments)]
    return sum(steps) / (len(steps) + 1)


def _scaled(value: float, large: float) -> float:
    return min(math.log1p(value) / math.log1p(large), 1.3)


def _share(flags: Sequence[bool]) -> float:
    return sum(flags) / len(flags) if flags else 0.0
