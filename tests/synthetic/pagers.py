"""The ways from one page of a board or thread to the next."""

from dataclasses import dataclass
from html import unescape

from tests.synthetic.model import Board, Thread
from tests.synthetic.odd_pagers import odd_pager
from tests.synthetic.view import View

_ARROWS = {"previous": ("«", "‹"), "next": ("»", "›")}


@dataclass(frozen=True)
class Pager:
    view: View
    owner: Board | Thread
    page: int
    last: int

    def _address(self, page: int) -> str:
        return self.view.addresses.page(self.owner, page, spell_first=self.view.traits.first_page_alias)

    def _steps(self) -> dict[str, int]:
        steps = {"previous": self.page - 1} if self.page > 1 else {}
        if self.page < self.last or (self.view.traits.past_end == "endless" and self.last > 1):
            steps["next"] = self.page + 1
        return steps

    @property
    def _odd_style(self) -> str | None:
        return self.view.traits.odd_pager("boards" if isinstance(self.owner, Board) else "threads")

    def head(self) -> str:
        view = self.view
        if self._odd_style:
            return ""
        if view.traits.pager != "head" and not (view.traits.rel_next and view.skin.likes("rel in head")):
            return ""
        steps = self._steps().items()
        return "".join(view.el("link", rel=step[:4], href=view.href(self._address(page))) for step, page in steps)

    def body(self) -> str:
        view, style = self.view, self.view.traits.pager
        if self.last == 1:
            return ""
        if self._odd_style:
            steps = {step: (page, self._address(page)) for step, page in self._steps().items()}
            return odd_pager(view, self._odd_style, self.owner, steps)
        if style == "head":
            return view.el("div.loading-spinner")
        steps = {step: [self._step(step, page)] for step, page in self._steps().items() if style != "numbers-only"}
        items = [*steps.get("previous", ()), *self._numbers(), *steps.get("next", ())]
        if view.skin.likes("page of") and style != "next":
            items.insert(0, view.el("span.pager-info", view.say("page_of", self.page, self.last)))
        if view.skin.likes("pager as list"):
            pager = view.el("nav", view.el("ul.pager", *(view.el("li", item) for item in items)))
        else:
            pager = view.el("div.pager", " ".join(items))
        return f"<noscript>{pager}</noscript>" if style == "noscript" else pager

    def _step(self, step: str, page: int) -> str:
        view, label = self.view, step_label(self.view, step)
        return view.link(self._address(page), label, step[:4], rel=step[:4] if view.traits.rel_next else None)

    def _numbers(self) -> list[str]:
        view, style = self.view, self.view.traits.pager
        if style == "next":
            return []
        reach, ends = (1, ()) if style == "neighbours" else (2, (1, self.last))
        pages = sorted({*ends, *range(max(1, self.page - reach), min(self.last, self.page + reach) + 1)})
        items = []
        for before, page in zip([pages[0], *pages], pages, strict=False):
            if page - before > 1 and not view.traits.long_board:
                items.append(view.el("span.gap", "…"))
            is_plain = page == self.page and not view.skin.likes("linked current page")
            role = "current" if page == self.page else ""
            number = str(page)
            items.append(
                view.el("strong.current", number) if is_plain else view.link(self._address(page), number, role)
            )
        return items


def step_label(view: View, step: str) -> str:
    """What a pager's link to the "previous" or "next" page shows."""
    return {
        "words": view.say(step),
        "arrows": _ARROWS[step][view.skin.likes("thin arrows")],
        "images": view.image(f"arrow-{'right' if step == 'next' else 'left'}", unescape(view.say(step))),
    }[view.traits.pager_labels]


def row_pager(view: View, thread: Thread) -> str:
    """The page numbers beside a long thread's title in a listing."""
    last = view.content.thread_pages(thread.number)
    if last == 1 or not view.traits.row_pagers:
        return ""
    pages = sorted({*range(1, min(last, 3) + 1), last})
    spell_first = view.traits.first_page_alias
    links = (view.link(view.addresses.page(thread, page, spell_first=spell_first), str(page)) for page in pages)
    return " " + view.el("span.thread-pager", " ".join(links))
