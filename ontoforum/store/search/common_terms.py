"""The terms that are too common for a quick search to score.

BM25 needs to know how many posts have each term, and SQLite counts them anew for each query. The commonest terms take
longest to count, and weigh least.
"""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import Connection, select

from ontoforum.query.tokens import words_of
from ontoforum.query.tree import Term
from ontoforum.store.index.sqlite_keywords import LISTED_PREFIX
from ontoforum.store.schema import posts

COMMON_SHARE = 1 / 4  # of the posts
MOST_COUNTED = 2_000_000  # entries of the index, which take about 50 ms
# Times as long. A longer prefix's list is first merged from those of its words, and weights need a second pass.
MERGING, WEIGHTING = 3, 3
SAMPLED = 100


def too_common(connection: Connection, terms: Sequence[Term], size: int, is_weighted: bool) -> list[Term]:
    """The common ones among the terms, if scoring them would take long in a store of this size."""
    sample = connection.scalars(select(posts.c.text).where(posts.c.number.in_(range(1, size, size // SAMPLED + 1))))
    texts = [words_of(text) for text in sample]
    holders = Counter(word for words in texts for word in set(words))
    many, entries = COMMON_SHARE * len(texts), {}
    for term in terms:
        if any(holders[word] <= many for word in (term.words[:-1] if term.prefix else term.words)):
            continue  # which settles nearly all of an ontology's terms at once
        if (count := sum(bool(term.starts_in(words)) for words in texts)) > many:
            if term.prefix and len(term.words[-1]) > LISTED_PREFIX:
                count = MERGING * sum(held for word, held in holders.items() if word.startswith(term.words[-1]))
            entries[term] = size * count / len(texts)
    return list(entries) if sum(entries.values()) * (WEIGHTING if is_weighted else 1) > MOST_COUNTED else []
