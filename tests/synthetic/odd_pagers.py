"""Pagers that no word, class or `rel` gives away, and those that only a script can work."""

from random import Random

from tests.synthetic.model import Board, Thread
from tests.synthetic.view import View

# Each pair is the way back and the way on.
_COUNTED = (("Previous {n} {things}", "Next {n} {things}"), ("The {n} {things} before", "Another {n} {things}"))
_IDIOMS = {
    "topics": (("Fresher talk", "Dig deeper"), ("Toward today", "Into the archive"), ("Climb up", "What else?")),
    "posts": (("What came before", "Keep reading"), ("Rewind", "Read on"), ("Catch up", "The story goes on")),
}


def odd_pager(view: View, style: str, owner: Board | Thread, steps: dict[str, tuple[int, str]]) -> str:
    """`steps` has the number and the address of the "previous" and the "next" page, where there is one."""
    controls = (_control(view, style, owner, step, page, address) for step, (page, address) in steps.items())
    return view.el("div.strip", " ".join(controls))


def _control(view: View, style: str, owner: Board | Thread, step: str, page: int, address: str) -> str:
    el, is_next = view.el, step == "next"
    match style:
        case "onclick":
            return el("span.button", view.say(step), onclick=f"showPage({owner.id}, {page})")
        case "javascript":
            return el("a", view.say(step), href=f"javascript:__doPostBack('list','Page${page}')")
        case "form":
            fields = el("input", type="hidden", name="to", value=page), el("button", view.say(step), type="submit")
            return el("form", *fields, method="post", action=view.href(view.addresses.page(owner)))
        case "image":
            return view.link(address, el("img", src=f"/static/b{3 + is_next}.gif"))
        case "font":
            return view.link(address, el(f"i.glyph.g{17 + is_next}"))
        case "svg":
            outline = "M4 2l6 6-6 6" if is_next else "M12 2l-6 6 6 6"
            return view.link(address, el("svg", el("path", d=outline), viewBox="0 0 16 16"))
    return view.link(address, _words(view, style, owner, is_next, page))


def _words(view: View, style: str, owner: Board | Thread, is_next: bool, page: int) -> str:
    if isinstance(owner, Board):
        things, size, total = "topics", view.traits.threads_per_page, len(view.content.paged_threads(owner))
    else:
        things, size, total = "posts", view.traits.posts_per_page, len(owner.posts)
    if style == "ranges":
        first = (page - 1) * size + 1
        return f"{first}-{max(first, min(total, page * size))}"
    pair = Random(f"{view.content.seed}/pager words").choice(_COUNTED if style == "counted" else _IDIOMS[things])
    return pair[is_next].format(n=size, things=things)
