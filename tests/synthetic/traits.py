"""Everything that differs from one generated forum to the next."""

from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from random import Random
from typing import Any

from tests.synthetic.languages import LANGUAGES
from tests.synthetic.schemes import SCHEMES

LARGE = 1000  # From this many threads on, pages have the sizes of real ones.


def one_of(*values: Any) -> Any:
    """A trait drawn from these values; a repeated value is that much more likely. The first is the plain one."""
    return field(metadata={"values": values})


def one_in(times: int) -> Any:
    """A trait that a forum has once in so many times, and that a plain one lacks."""
    return one_of(True, *[False] * (times - 1))


@dataclass(frozen=True, kw_only=True)
class Traits:
    # Addresses
    urls: str = one_of(*SCHEMES)
    mount: str = one_of("/", "/", "/forum/", "/community/", "/talk/", "/club/bb/")
    threads_outside: bool = one_in(5)  # of the entry's path
    numbering: str = one_of("from-one", "from-one", "from-one", "from-one", "from-zero", "offset", "cursor")
    links: str = one_of("absolute", "rooted", "rooted", "relative", "base")
    first_page_alias: bool = one_in(3)  # pagers spell page one with its number
    short_links: bool = one_in(3)  # secondary links to a thread leave out its slug or board
    post_links: str = one_of("fragment", "page", "redirect")
    canonical: str = one_of("none", "link", "redirect")  # what a page does about its other URLs
    session_ids: str = one_of(*["none"] * 8, "fixed", "changing")

    # Page flipping
    pager: str = one_of("numbers", "numbers", "numbers-only", "neighbours", "next", "head", "noscript")
    pager_labels: str = one_of("words", "words", "arrows", "images")
    rel_next: bool = one_in(2)
    row_pagers: bool = one_in(2)  # listings link to the later pages of long threads
    past_end: str = one_of("missing", "repeat", "redirect", "empty", "endless")  # "endless" also links there
    posts_per_page: int = one_of(4, 5, 6, 8)
    threads_per_page: int = one_of(4, 5, 6, 8)

    # Markup
    markup: str = one_of("divs", "articles", "tables", "rows", "flat", "list", "qa", "nested")
    listing: str = one_of("table", "table", "divs", "list", "cards")
    opening: str = one_of("same", "same", "same", "same", "own", "repeated", "own-repeated")
    classes: str = one_of("meaningful", "meaningful", "meaningless", "none")
    landmarks: bool = one_in(2)  # <nav>, <main> and so on, rather than <div>
    paragraphs: str = one_of("p", "br")
    subjects: bool = one_in(3)  # every post has a "Re: title" heading

    # Language
    language: str = one_of("en", "en", *LANGUAGES)
    dates: str = one_of("dmy", "mdy", "ymd", "named", "named", "recent", "relative")
    date_markup: str = one_of("text", "text", "time", "title", "epoch")

    # Structure
    structure: str = one_of("flat", "categories", "nested", "nested", "single", "latest")
    threads: int = one_of(*range(20, 41))
    boards: int = one_of(3, 4, 5)  # not counting the lone and the empty one
    lone_board: bool = one_in(3)  # has one thread
    empty_board: bool = one_in(3)
    stickies: str = one_of("none", "first-page", "every-page", "twice")
    announcement: bool = one_in(4)  # one thread heads every board
    moved: bool = one_in(5)  # a stub points to a thread of another board
    neighbour: str = one_of("none", "none", "blog", "shop")
    sidebar: bool = one_in(3)  # of the latest threads
    counts: str = one_of("replies", "replies", "posts", "none")  # what listings advertise

    # Posts
    quotes: str = one_of("cite", "header", "box", "aside", "none")
    signatures: str = one_of("none", "marked", "dashes", "unmarked")
    join_dates: bool = one_in(2)
    edit_notes: bool = one_in(2)
    guests: bool = one_in(3)

    # Traps
    actions: bool = one_of(True, True, True, False)  # reply, quote, report, vote and subscribe links
    logout: bool = one_in(4)
    variants: bool = one_in(2)  # sorted, printable and restyled copies
    calendar: bool = one_in(3)
    next_topic: bool = one_in(3)
    any_path: bool = one_in(8)  # unknown paths answer 200, and a mistyped relative link leads ever deeper

    # Never drawn
    origin: str = "http://forum.test"
    now: datetime = datetime(2024, 6, 18, 15, 30, tzinfo=UTC)
    mean_posts: float = 4.0
    topic_words: tuple[str, ...] = ()
    topic_boards: tuple[int, ...] = (0,)  # places in `forum.boards`
    strays: int = 3  # threads on the topic in other boards
    habits: tuple[str, ...] | None = None  # all that the theme `likes`; by default the seed decides each


_DRAWN = {trait.name: trait.metadata["values"] for trait in fields(Traits) if trait.metadata}
CHOICES = {name: tuple(dict.fromkeys(values)) for name, values in _DRAWN.items()}
_PLAIN = {name: False if values[0] is True else values[0] for name, values in _DRAWN.items()} | {"habits": ()}
_OPEN_ENDED = {"mount", "threads", "boards", "posts_per_page", "threads_per_page"}


def draw_traits(seed: int, pinned: dict[str, Any]) -> Traits:
    """Each trait has its own random stream, so that pinning one leaves the unrelated ones as they were."""
    return _with_pins({name: Random(f"{seed}/{name}").choice(values) for name, values in _DRAWN.items()}, pinned)


def plain_traits(pinned: dict[str, Any]) -> Traits:
    return _with_pins(_PLAIN, pinned)


def _with_pins(others: dict[str, Any], pinned: dict[str, Any]) -> Traits:
    for name, value in pinned.items():
        if name in CHOICES and name not in _OPEN_ENDED and value not in CHOICES[name]:
            raise ValueError(f"{name} is one of {CHOICES[name]}, not {value!r}")
    return Traits(**others | _plausible(others | pinned, pinned) | pinned)


def _plausible(traits: dict[str, Any], pinned: dict[str, Any]) -> dict[str, Any]:
    """Replacements for the combinations that no real forum has."""
    changes: dict[str, Any] = {}
    scheme = SCHEMES[traits["urls"]]
    if scheme.always_offset:
        changes["numbering"] = "offset"
    elif traits["numbering"] == "cursor":
        changes["row_pagers"] = False
        if traits["pager"] not in ("next", "head"):
            changes |= {"numbering": "from-one"} if "pager" in pinned else {}
            changes |= {"pager": "next"}
    if pinned.get("threads_outside") and traits["mount"] == "/":
        changes["mount"] = "/forum/"
    elif traits["mount"] == "/" or not scheme.threads_can_move:
        changes["threads_outside"] = False
    if traits["markup"] == "qa":
        changes["opening"] = "own-repeated"
    if traits["dates"] == "mdy" and traits["language"] != "en":
        changes |= {"language": "en"} if "dates" in pinned else {"dates": "dmy"}
    if traits["dates"] in ("dmy", "mdy") and traits["language"] in ("zh", "ja"):
        changes["dates"] = "ymd"
    if traits["structure"] == "single":
        changes |= dict.fromkeys(("lone_board", "empty_board", "announcement", "moved"), False) | {"boards": 1}
    elif traits["threads"] < 12:
        changes["boards"] = 2
    elif traits["threads"] >= LARGE:
        changes["boards"] = min(40, 8 + traits["threads"] // 5000)
    if traits["threads"] >= LARGE:
        changes |= {"posts_per_page": 20, "threads_per_page": 25}
    return changes
