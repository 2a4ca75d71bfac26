"""The small pieces that every page is written with: links, labels, dates and names."""

from dataclasses import dataclass
from datetime import datetime
from html import escape

from tests.synthetic.addresses import Addresses, with_query
from tests.synthetic.content import Content
from tests.synthetic.dates import Dates
from tests.synthetic.model import Post
from tests.synthetic.skin import Skin
from tests.synthetic.traits import Traits


@dataclass
class View:
    """Made anew for each request, since links depend on where the reader stands."""

    traits: Traits
    content: Content
    addresses: Addresses
    skin: Skin
    dates: Dates
    origin: str
    path: str
    session_id: str | None

    def __post_init__(self) -> None:
        self.el = self.skin.element

    def say(self, label: str, *markup: object) -> str:
        return escape(self.content.prose.language.labels[label], quote=False).format(*markup)

    def href(self, address: str) -> str:
        address, mark, fragment = address.partition("#")
        if self.session_id:
            address = with_query(address, sid=self.session_id)
        address += mark + fragment
        style = self.traits.links
        if style == "absolute":
            return self.origin + address
        folder = self.traits.mount if style == "base" else self.path[: self.path.rfind("/") + 1]
        if style != "rooted" and address.startswith(folder):
            rest = address.removeprefix(folder)
            return rest if style == "base" and rest[:1].isalnum() else f"./{rest}"
        return address

    def link(self, address: str, markup: str, role: str = "", **attributes: object) -> str:
        return self.el(f"a.{role}" if role else "a", markup, href=self.href(address), **attributes)

    def tool(self, name: str, label: str = "", **parameters: object) -> str:
        rel = "nofollow" if self.skin.likes("nofollow") else None
        return self.link(self.addresses.tool(name, **parameters), self.say(label or name), "button", rel=rel)

    def image(self, name: str, alt: str = "") -> str:
        return self.el("img", src=f"/static/{name}.png", alt=alt)

    def author(self, post: Post, **attributes: object) -> str:
        if post.member is None:
            return self.el("span.author-name.guest", escape(post.author), **attributes)
        return self.link(self.addresses.member(post.member), escape(post.author), "author-name", **attributes)

    def date(self, date: datetime, **attributes: object) -> str:
        text = escape(self.dates.shown(date, self.content.now))
        match self.traits.date_markup:
            case "time":
                return self.el("time.date", text, datetime=date.isoformat(timespec="seconds"), **attributes)
            case "title":
                return self.el("span.date", text, title=self.dates.full(date))
            case "epoch":
                return self.el("span.date", text, data_timestamp=int(date.timestamp()))
        return self.el("span.date", text) if self.skin.likes("wrapped dates") else text

    def menu(self, role: str, items: list[str]) -> str:
        if self.skin.likes(f"{role} as list"):
            return self.el(f"ul.{role}", *(self.el("li", item) for item in items))
        return self.el(f"div.{role}", " | ".join(items))
