"""Everything that differs from one generated forum to the next."""

from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from random import Random
from typing import Any

from tests.synthetic.languages import LANGUAGES
from tests.synthetic.schemes import SCHEMES

LARGE = 1000  # From this many threads on, pages have the sizes of real ones.
BESIDE_LONG_BOARD = 20  # threads in the other boards


def one_of(*values: Any) -> Any:
    """A trait drawn from these values; a repeated value is that much more likely. The first is the plain one."""
    return field(metadata={"values": values})


def one_in(times: int) -> Any:
    """A trait that a forum has once in so many times, and that a plain one lacks."""
    return one_of(True, *[False] * (times - 1))


def hostile(absent: Any, *values: Any) -> Any:
    """A trait that misleads crawlers. Only a hostile forum draws it, and then as one of its few."""
    return field(default=absent, metadata={"hostile": values})


def extra(absent: Any, *values: Any) -> Any:
    """A harmless trait that every hostile forum draws, and no other."""
    return field(default=absent, metadata={"extra": values})


SCRIPT_PAGERS = ("onclick", "javascript", "form")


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

    # Hostile
    pager_words: str = hostile("known", "counted", "idioms", "ranges")  # "Next 5 topics", "Keep reading", "6-10"
    icon_pager: str = hostile("none", "image", "font", "svg")
    script_pager: str = hostile("none", *SCRIPT_PAGERS)
    next_thread: str = hostile("none", "label-url", "label-parameter", "rel-url", "rel-parameter")
    hidden_boards: str = hostile("none", "in-text", "other-url")  # sub-boards that only their parent links to
    portal: str = hostile("none", "home", "inside")  # a news page at the site's root, or beside the entry
    bare_lists: bool = hostile(False, True)
    one_row: str = hostile("none", "entry", "boards")  # a single board, or boards of a single thread
    odd_titles: bool = hostile(False, True)
    wrong_counts: str = hostile("none", "high", "stale", "rounded")
    tags: bool = hostile(False, True)
    message_pages: str = hostile("none", "only", "with-whole-view")  # a page for each message, listed as trees
    unlisted: int = hostile(0, 1, 2, 3)  # threads that only the sitemap has

    # Beside the hostile ones
    odd_pagers_in: str = extra("both", "both", "both", "boards", "threads")  # where the three hostile pagers are
    counts_include_children: bool = extra(False, False, True)
    post_numbers: str = extra("theme", "theme", "shown", "hidden")  # "#17"
    sitemap: str = extra("none", "none", "none", "none", "plain", "index")

    # Never drawn
    no_account_links: bool = False  # to sign in, register or sign out
    post_ids: bool = True  # without them a post has no anchor, and nothing links to it
    long_board: int = 0  # pages of the first board, under a pager like "1 2 3 1002 Next"
    origin: str = "http://forum.test"
    now: datetime = datetime(2024, 6, 18, 15, 30, tzinfo=UTC)
    mean_posts: float = 4.0
    topic_words: tuple[str, ...] = ()
    topic_boards: tuple[int, ...] = (0,)  # places in `forum.boards`
    strays: int = 3  # threads on the topic in other boards
    habits: tuple[str, ...] | None = None  # all that the theme `likes`; by default the seed decides each

    @property
    def hostile(self) -> dict[str, Any]:
        """The hostile traits that this forum has."""
        return {name: getattr(self, name) for name in HOSTILE if getattr(self, name) != _ABSENT[name]}

    def odd_pager(self, place: str) -> str | None:
        """The value of the hostile pager that "boards" or "threads" have. A script outranks icons, and icons words."""
        styles = [self.hostile.get(name) for name in _PAGERS] if self.odd_pagers_in in ("both", place) else []
        return next(filter(None, styles), None)


def _declared(kind: str) -> dict[str, tuple[Any, ...]]:
    return {trait.name: trait.metadata[kind] for trait in fields(Traits) if kind in trait.metadata}


_DRAWN, HOSTILE, _EXTRA = _declared("values"), _declared("hostile"), _declared("extra")
_ABSENT = {trait.name: trait.default for trait in fields(Traits) if trait.name not in _DRAWN}
_PAGERS = ("script_pager", "icon_pager", "pager_words")
_EXCLUSIVE = (
    (*_PAGERS, "long_board", "message_pages"),
    *(("message_pages", other) for other in ("bare_lists", "tags", "next_thread", "wrong_counts")),
    ("bare_lists", "wrong_counts"),
    ("bare_lists", "tags"),
    ("one_row", "hidden_boards"),
    ("one_row", "long_board"),
    ("script_pager", "next_thread"),
)
CHOICES = {name: tuple(dict.fromkeys(values)) for name, values in _DRAWN.items()}
_PLAIN = {name: False if values[0] is True else values[0] for name, values in _DRAWN.items()} | {"habits": ()}
_OPEN_ENDED = {"mount", "threads", "boards", "posts_per_page", "threads_per_page", "unlisted"}
_ALLOWED = CHOICES | {
    name: tuple(dict.fromkeys((_ABSENT[name], *values))) for name, values in (HOSTILE | _EXTRA).items()
}


def draw_traits(seed: int, pinned: dict[str, Any]) -> Traits:
    """Each trait has its own random stream, so that pinning one leaves the unrelated ones as they were."""
    return _with_pins(_draw(seed, _DRAWN), pinned)


def draw_hostile_traits(seed: int, pinned: dict[str, Any]) -> Traits:
    """Ordinary traits, and one to three hostile ones besides those that are pinned."""
    rng, names = Random(f"{seed}/hostile"), []
    wanted = rng.randint(1, 3)
    for name in rng.sample(list(HOSTILE), len(HOSTILE)):
        if len(names) < wanted and name not in pinned and not _clashes(name, [*names, *filter(pinned.get, pinned)]):
            names.append(name)
    return _with_pins(_draw(seed, _DRAWN | _EXTRA | {name: HOSTILE[name] for name in names}), pinned)


def _clashes(name: str, others: list[str]) -> bool:
    """Whether one trait would hide the other."""
    return any(name in group and other in group for group in _EXCLUSIVE for other in others)


def _draw(seed: int, choices: dict[str, tuple[Any, ...]]) -> dict[str, Any]:
    return {name: Random(f"{seed}/{name}").choice(values) for name, values in choices.items()}


def plain_traits(pinned: dict[str, Any]) -> Traits:
    return _with_pins(_PLAIN, pinned)


def _with_pins(others: dict[str, Any], pinned: dict[str, Any]) -> Traits:
    for name, value in pinned.items():
        if name in _ALLOWED and name not in _OPEN_ENDED and value not in _ALLOWED[name]:
            raise ValueError(f"{name} is one of {_ALLOWED[name]}, not {value!r}")
    needs = _needs(Traits(**others | pinned))
    others = others | needs
    # The sizes that a hostile trait needs stand, where those of a small or large forum would replace them.
    sizes = {name: value for name, value in needs.items() if name in _OPEN_ENDED}
    return Traits(**others | _plausible(others | pinned, pinned) | sizes | pinned)


def _needs(traits: Traits) -> dict[str, Any]:
    """The ordinary traits without which the hostile ones would not show."""
    needs: dict[str, Any] = {}
    has = traits.hostile
    if traits.odd_pager("threads"):
        needs["row_pagers"] = False
    if "script_pager" in has or "next_thread" in has:
        needs["next_topic"] = False
    if "hidden_boards" in has:
        needs |= {"structure": "nested", "boards": max(4, traits.boards)}
    if traits.portal == "home" and traits.mount == "/":
        needs["mount"] = "/forum/"
    if traits.bare_lists:
        needs |= {"counts": "none", "row_pagers": False}
    if "wrong_counts" in has and traits.counts == "none":
        needs["counts"] = "replies"
    if "one_row" in has:
        needs |= dict.fromkeys(("lone_board", "empty_board", "announcement", "moved"), False)
        needs |= {"structure": "flat", "boards": 1 if traits.one_row == "entry" else 6}
    if "message_pages" in has:
        needs |= {"markup": "divs", "opening": "same", "post_links": "fragment", "row_pagers": False, "moved": False}
        needs |= {"next_topic": False, "posts_per_page": 1 if traits.message_pages == "only" else 10_000}
    if traits.unlisted and traits.sitemap == "none":
        needs["sitemap"] = "plain"
    if traits.long_board:
        needs |= {"structure": "flat", "boards": 3, "pager": "numbers", "stickies": "none", "mean_posts": 1.2}
        needs |= {"threads_per_page": traits.threads_per_page, "posts_per_page": traits.posts_per_page}
        needs["threads"] = traits.long_board * traits.threads_per_page + BESIDE_LONG_BOARD
        needs["numbering"] = "from-one" if traits.numbering == "cursor" else traits.numbering
    return needs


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
