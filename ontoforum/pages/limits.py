"""Limits on a page, far above any real forum's. What exceeds them is refused before it can cost much."""

import re

MOST_BYTES = 20 * 1024 * 1024
MOST_TAGS = 300_000
MOST_LINKS = 20_000
DEEPEST_NESTING = 5000  # tags that a sloppy theme never closes count too
USUAL_FILE_SIZE = 25 * 2**20  # of an attachment or a picture
USUAL_TOTAL_SIZE = 10 * 2**30  # of a forum's files
LARGEST_FILE = 500 * 2**20  # a file is one value in the database, and those end near 1 GB

# Only these stay open until they are closed; the parser closes a <p> or an <li> by itself.
NESTING_TAGS = re.compile(
    r"<(/?)(?!(?:p|li|br|hr|img|input|meta|link|option|td|th|tr|dd|dt|a|area|col|source|wbr|path|use|param|embed)[\s/>])"
    r"([a-z]+:?)",
    re.IGNORECASE,
)
COMMENT = re.compile(r"<!--\[if (?:(?!<!--|-->).)*+-->", re.DOTALL)  # the conditional kind, which Word fills with tags
FEW_TAGS = 10_000  # however these are nested, parsing them is quick


class TooLarge(ValueError):
    """A page exceeds a limit, which the message names."""


def check_size(page: str | bytes) -> None:
    if len(page) > MOST_BYTES:
        raise TooLarge(f"the page has more than {MOST_BYTES // 1024**2} MB")


def check_markup(html: str) -> None:
    """Raise TooLarge for markup beyond the limits. Call it before parsing, whose time is quadratic in the nesting."""
    check_size(html)
    tags = html.count("<")
    if tags > MOST_TAGS:
        raise TooLarge(f"the page has more than {MOST_TAGS:,} tags")
    if tags <= FEW_TAGS:
        return
    if html.count("href") + html.count("HREF") > MOST_LINKS:
        raise TooLarge(f"the page has more than {MOST_LINKS:,} links")
    opened: list[str] = []
    for closes, name in NESTING_TAGS.findall(COMMENT.sub("", html)):
        if not closes:
            opened.append(name)
        else:
            # Word leaves its own tags open, such as <w:LsdException>, and the end of what holds them closes them all.
            while opened and opened[-1].endswith(":") and not name.endswith(":"):
                opened.pop()
            del opened[-1:]
        if len(opened) > DEEPEST_NESTING:
            raise TooLarge(f"the page is nested more than {DEEPEST_NESTING:,} deep")
