"""How a forum uses its words, by which a person's name is told from the subject and from an ordinary word."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from ontoforum.pseudonyms.cues import spoken_of
from ontoforum.pseudonyms.given_names import GIVEN_NAMES
from ontoforum.pseudonyms.logins import owners_in
from ontoforum.pseudonyms.spelling import WORD, key_of

SEVERAL = 3  # authors
SHARE_OF_TITLES = 0.02
USES_AN_ADDRESS = 4  # a word with fewer uses for each time that it is addressed is a person
POSTS_COUNTED = 20_000  # enough to tell, and it bounds the memory
_PUNCTUATION = ",.;:!?()[]\"'“”‘’"


class Usage:
    """Counts who writes each word, and how."""

    def __init__(self, about: str = "") -> None:
        """`about` is what the forum calls itself: its name and its host."""
        self._about = key_of(about)
        self._posts = self._threads = 0
        self._uses: Counter[str] = Counter()  # in posts
        self._addressed: Counter[str] = Counter()
        self._titles: Counter[str] = Counter()
        # For each word, up to SEVERAL authors.
        self._writers: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)
        self._in_lower_case: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)
        self._in_titles: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)

    def add(self, author: str, text: str, title: str | None, greeted: Iterable[str]) -> None:
        """Count a post. Only an opening post has a `title`."""
        if self._posts >= POSTS_COUNTED:
            return
        self._posts += 1
        pieces = (piece.strip(_PUNCTUATION) for piece in set(text.split()))
        words = [word for word in pieces if word.replace("_", "").isalnum()]  # those in no path, URL or address
        keys = {word: word.lower() if word.isascii() and word.isalnum() else key_of(word) for word in words}
        used = {*keys.values(), *map(key_of, owners_in(text))}
        if title is not None:
            self._threads += 1
            parts = [key_of(word) for word in WORD.findall(title)]
            in_title = {"".join(parts[at : at + length]) for at in range(len(parts)) for length in (1, 2, 3)}
            self._titles.update(in_title)
            _note(self._in_titles, in_title, author)
            used |= in_title
        self._uses.update(used)
        self._addressed.update({key_of(it) for name in (*greeted, *spoken_of(text)) for it in (name, *name.split())})
        _note(self._writers, used, author)
        _note(self._in_lower_case, (key for word, key in keys.items() if word.islower()), author)

    def is_subject(self, key: str) -> bool:
        """Whether it is what the forum is about: in many members' titles, or in its own name and their posts."""
        is_titled = _by_several(self._in_titles, key) and self._titles[key] >= SHARE_OF_TITLES * self._threads
        return (is_titled or (len(key) > 3 and key in self._about)) and self.is_shared(key)

    def is_shared(self, key: str) -> bool:
        """Whether several members write it, and seldom as they would a person's name."""
        is_personal = key in GIVEN_NAMES or self._addressed[key] * USES_AN_ADDRESS > self._uses[key]
        return _by_several(self._writers, key) and not is_personal

    def is_plain(self, key: str) -> bool:
        """Whether it is shared, and in lower case."""
        return _by_several(self._in_lower_case, key) and self.is_shared(key)


def _note(authors: defaultdict[str, tuple[str, ...]], keys: Iterable[str], author: str) -> None:
    for key in keys:
        if len(known := authors[key]) < SEVERAL and author not in known:
            authors[key] = (*known, author)


def _by_several(authors: dict[str, tuple[str, ...]], key: str) -> bool:
    return len(authors.get(key, ())) >= SEVERAL
