"""Mailing lists and threaded boards, which have a page for each message and list them as trees."""

from html import escape

from tests.synthetic.bodies import body
from tests.synthetic.frame import forum_page
from tests.synthetic.model import Post, Thread
from tests.synthetic.view import View


def message_page(view: View, thread: Thread, position: int) -> str:
    el, post = view.el, thread.posts[position - 1]
    byline = el("p.post-head", view.say("by", view.author(post)), ", ", view.date(post.date))
    if parent := _parent(thread, post):
        byline += el("p.post-parent", "↑ ", view.link(view.addresses.message(parent), escape(parent.author)))
    main = el("div.post", byline, body(view, thread, post), id=f"p{post.id}") + message_trees(view, [thread], post)
    return forum_page(view, _subject(view, thread, post), main, trail=thread.board.lineage)


def message_trees(view: View, threads: list[Thread], current: Post | None = None) -> str:
    return view.el("ul.thread-list", *(_branch(view, thread, thread.posts[0], current) for thread in threads))


def _branch(view: View, thread: Thread, post: Post, current: Post | None) -> str:
    el, subject = view.el, escape(_subject(view, thread, post))
    line = el("strong", subject) if post is current else view.link(view.addresses.message(post), subject, "thread-link")
    line += f" - {el('b', escape(post.author))}, {view.date(post.date)}"
    if post is thread.posts[0] and view.traits.message_pages == "with-whole-view":
        line += " " + view.link(view.addresses.page(thread), view.image("b7"))
    answers = [_branch(view, thread, other, current) for other in thread.posts if _parent(thread, other) is post]
    return el("li", line, el("ul.children", *answers) if answers else "")


def _parent(thread: Thread, post: Post) -> Post | None:
    opening = thread.posts[0]
    return None if post is opening else next((other for other in thread.posts if other.id == post.reply_to), opening)


def _subject(view: View, thread: Thread, post: Post) -> str:
    prefix = "" if post is thread.posts[0] else f"{view.content.prose.language.labels['re']} "
    return prefix + thread.title
