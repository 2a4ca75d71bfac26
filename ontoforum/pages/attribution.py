"""Names in running text: who a quotation is credited to, and who a byline names."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from ontoforum.pages.dates import find_dates
from ontoforum.pages.document import fold_spaces
from ontoforum.pages.vocabulary import BY, BYLINE_FILLER, QUOTE, QUOTED_FROM, WROTE, Stems

LONGEST_CREDIT = 150
LONGEST_NAME = 40
ORNAMENTS = " :：,;»«›‹•·|↑→—–()（）\u200e\u200f"
DATE_MARK = "\0"
# A mail address, also as archives disguise it.
ADDRESS = re.compile(r"[\w.+=-]+(?:@| at |_at_| @ )(?:[\w-]+(?:\.|…| dot )[\w. -]*|x{4,}|hidden)")
AFTER_MAIL_NAME = re.compile(rf" ?<(?: ?{ADDRESS.pattern} ?>?)?$| \($| [\[(](?:mailto:)?{ADDRESS.pattern}[\])]$")

# Latin and Cyrillic words need their edges; the others are written without spaces.
EDGE_BEFORE, EDGE_AFTER = r"(?<![a-zà-ӿ])", r"(?![a-zà-ӿ])"
NAME_THEN_VERB = re.compile(rf"(?P<name>.{{1,110}}?) ?{EDGE_BEFORE}{WROTE}{EDGE_AFTER}(?P<rest>.*)", re.IGNORECASE)
LEAD_THEN_NAME = re.compile(rf"(?:{QUOTED_FROM}{EDGE_AFTER}|{QUOTE} ?[:：(])[ :：]*(?P<name>.*)", re.IGNORECASE)
VERB_THEN_NAME = re.compile(rf"{WROTE} (?P<name>[^:]{{1,40}}):", re.IGNORECASE)
CREDIT_WORDS = Stems(f"{WROTE}|{QUOTED_FROM}|{QUOTE}")
# "My doctor said:" is the author speaking.
SPEAKER = re.compile(
    r"(?:my|our|his|her|their|as|and|but|then|i|he|she|they|you|it|we|the [a-z]+|mein\w*|mon|ma|mi)\b(?![_.-])"
)
STARTS_WITH_BY = re.compile(rf"\W*{BY}[ :：]", re.IGNORECASE)
BARE_LABEL = re.compile(rf"{QUOTE} ?[:：]?", re.IGNORECASE)
# A small word with a capital may begin a name, as in "Le Chef".
LEADING_WORDS = re.compile(
    rf"^(?:(?:{BY}|{BYLINE_FILLER})(?: ?[:：] ?|$)|(?:{BY}|(?-i:{BYLINE_FILLER})|(?=\w{{5}}){BYLINE_FILLER}) )+",
    re.IGNORECASE,
)
TRAILING_WORDS = re.compile(rf"(?:(?: |^)(?:{WROTE}|{BYLINE_FILLER}|-))+$", re.IGNORECASE)
DATE_AND_ITS_WORDS = re.compile(rf"(?:(?:^| ){BYLINE_FILLER} )?[ (]*{DATE_MARK}[ ),]*", re.IGNORECASE)


def is_credit(text: str) -> bool:
    """Whether a line does nothing but introduce a quotation.

    >>> is_credit("Ann wrote:"), is_credit("My doctor said it would pass")
    (True, False)
    """
    return _read_credit(text) is not None


def credited_name(text: str) -> str | None:
    """The name in a line that is known to introduce a quotation."""
    name = _read_credit(text)
    return (bare_name(text) if name is None else name).removeprefix("@").strip() or None


def name_in(node: LexborNode, label: str = "") -> str | None:
    """The first name among an element's texts, or the first after the `label` among them."""
    for part in node.traverse(include_text=True):
        text = fold_spaces(part.text_content) if part.tag == "-text" else ""
        if label:
            _, found, text = text.partition(label)
            label = "" if found else label
        if text:
            name = name_of(text, linked=node.tag == "a" or (part.parent is not None and part.parent.tag == "a"))
            if name and name[0] != "#":
                return name
    return None


@lru_cache(maxsize=2048)
def name_of(text: str, linked: bool) -> str:
    """The name in a byline's text. A link's text counts as it stands, even if it looks like a small word."""
    return text if linked and not STARTS_WITH_BY.match(text) and not find_dates(text) else bare_name(text)


@lru_cache(maxsize=2048)
def bare_name(text: str) -> str:
    """What is left of a byline without its date and its small words; nothing if that is too long for a name.

    >>> bare_name("Posted by Ann Lee on 3 May 2021 »")
    'Ann Lee'
    """
    if len(text) > LONGEST_CREDIT:
        return ""
    if " " not in text and ":" not in text and "：" not in text and not find_dates(text):
        return text.strip(ORNAMENTS.replace("(", "").replace(")", ""))[: LONGEST_NAME + 20]
    for part in DATE_AND_ITS_WORDS.split(_dates_marked(text)):
        name = TRAILING_WORDS.sub("", LEADING_WORDS.sub("", _trimmed(part)))
        if name := _trimmed(name):
            return name if len(name) <= LONGEST_NAME else ""
    return ""


def _trimmed(text: str) -> str:
    trimmed = AFTER_MAIL_NAME.sub("", text.rstrip()).strip(ORNAMENTS)
    if len(trimmed) > 2 and trimmed[0] == trimmed[-1] == '"':
        return trimmed[1:-1]
    return trimmed + ")" if trimmed.count("(") > trimmed.count(")") and f"{trimmed})" in text else trimmed


@lru_cache(maxsize=2048)
def _read_credit(text: str) -> str | None:
    """The name, which may be empty, or None if the line is no credit."""
    if len(text) > LONGEST_CREDIT or not CREDIT_WORDS.occur_in(text):
        return None
    if BARE_LABEL.fullmatch(text):
        return ""
    if found := LEAD_THEN_NAME.match(text):
        name = bare_name(found["name"].partition(" @ ")[0])
        return name if len(name.split()) <= 4 and (name or len(found["name"]) < 40) else None
    line = DATE_AND_ITS_WORDS.sub(" ", _dates_marked(text)).strip()
    dated = line != text
    if found := VERB_THEN_NAME.fullmatch(line):
        return _trimmed(found["name"]) if dated else None
    found = NAME_THEN_VERB.fullmatch(line)
    if not found or not (dated or ":" in found["rest"] or "：" in found["rest"] or not found["rest"]):
        return None
    name = _trimmed(found["name"])
    says_more = len(_trimmed(found["rest"])) > (12 if dated else 0) and not found["rest"].startswith(" in ")
    return (
        None
        if says_more or len(name.split()) > (5 if dated else 3) or SPEAKER.match(name[:1].lower() + name[1:])
        else name
    )


def _dates_marked(text: str) -> str:
    for date in reversed(find_dates(text)):
        if not date.weak:
            text = text[: date.start] + DATE_MARK + text[date.end :]
    return text
