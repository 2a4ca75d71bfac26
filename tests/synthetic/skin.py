"""A forum's theme: which class names its elements get."""

from hashlib import blake2s
from html import escape
from random import Random

from tests.synthetic.traits import Traits

_SYNONYMS = {
    "post": ("post", "post", "message", "comment", "msg"),
    "thread": ("thread", "topic", "discussion"),
    "board": ("forum", "board", "node"),
    "author": ("author", "user", "poster", "member"),
    "body": ("body", "content", "text"),
    "head": ("head", "header", "meta", "top"),
    "date": ("date", "time", "when", "created"),
    "signature": ("signature", "sig"),
    "pager": ("pagination", "pager", "pages", "paging"),
    "actions": ("actions", "buttons", "controls", "tools"),
    "crumbs": ("breadcrumb", "crumbs", "trail"),
    "row": ("row", "item"),
    "title": ("title", "subject"),
}
_VOID = {"img", "hr", "br", "input", "meta", "link", "base"}
_LANDMARKS = {"header", "nav", "main", "aside", "footer", "section"}


class Skin:
    def __init__(self, seed: int, traits: Traits) -> None:
        rng = Random(f"{seed}/skin")
        self._seed, self._traits = seed, traits
        self._words = {word: rng.choice(synonyms) for word, synonyms in _SYNONYMS.items()}
        self._joint = rng.choice(("-", "-", "_", "__", "", "camel"))
        self._names: dict[str, str] = {}
        self._habits: dict[str, bool] = {}

    def likes(self, habit: str) -> bool:
        """One of the small choices of a theme's author, too minor to be a trait."""
        if self._traits.habits is not None:
            return habit in self._traits.habits
        if habit not in self._habits:
            self._habits[habit] = Random(f"{self._seed}/{habit}").random() < 0.5
        return self._habits[habit]

    def class_name(self, role: str) -> str:
        if role not in self._names:
            first, *rest = words = [self._words.get(word, word) for word in role.split("-")]
            if self._traits.classes == "meaningless":
                digest = blake2s(f"{self._seed}/{role}".encode(), digest_size=3).digest()
                self._names[role] = "x" + digest.hex()
            elif self._joint == "camel":
                self._names[role] = first + "".join(map(str.title, rest))
            else:
                self._names[role] = self._joint.join(words)
        return self._names[role]

    def element(self, selector: str, *children: str, **attributes: object) -> str:
        """`element("div.post.odd", markup, data_id=3)`: roles become classes, and None leaves an attribute out."""
        tag, *roles = selector.split(".")
        if tag in _LANDMARKS and not self._traits.landmarks:
            tag = "div"
        opening = tag
        if roles and self._traits.classes != "none":
            opening += f' class="{" ".join(map(self.class_name, roles))}"'
        for name, value in attributes.items():
            if value is not None:
                opening += f' {name.replace("_", "-")}="{escape(str(value))}"'
        return f"<{opening}>" if tag in _VOID else f"<{opening}>{''.join(children)}</{tag}>"
