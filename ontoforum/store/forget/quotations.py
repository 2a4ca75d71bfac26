"""Taking the quotations of what was forgotten out of another post."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ontoforum.pages.content.redact import typed_quotes, without_quotes, without_typed_quotes
from ontoforum.store.content.tombstones import Forgotten


class Unquoted(NamedTuple):
    """A post's changed fields, and the texts of the quotations that went."""

    values: dict[str, Any]
    gone: list[str]


def unquoted(forgotten: Forgotten, post: Mapping[str, Any], thread_id: str) -> Unquoted:
    """For a post with `text`, `html`, `quotes` and `reply_to`. Its `links` and `concepts` are mended if it has them."""
    text, html, quotes = post["text"], post["html"], post["quotes"]
    values: dict[str, Any] = {}
    if marked := [quote for quote in quotes if forgotten.is_quoted(quote, thread_id, post["reply_to"])]:
        quotes = [quote for quote in quotes if quote not in marked]
        html = without_quotes(html, text, marked, quotes)
        values = {"quotes": quotes, "html": html}
    if typed := [quote for quote in typed_quotes(text) if forgotten.is_quoted(quote, thread_id, post["reply_to"])]:
        values = without_typed_quotes(html, text, typed, quotes)
        cut, left = "\n".join(quote["text"] for quote in typed), values["text"]
        if "links" in post:
            values["links"] = [it for it in post["links"] if it["text"] in left or it["text"] not in cut]
            values["concepts"] = [it for it in post["concepts"] if any(w in left for w in it.get("words", [""]))]
    return Unquoted(values, [quote["text"] for quote in (*marked, *typed)])
