"""The inside of a post: its words, quotations, edit note and signature."""

from html import escape

from tests.synthetic.model import Block, Post, Quote, Thread
from tests.synthetic.view import View


def body(view: View, thread: Thread, post: Post, **attributes: object) -> str:
    el, style = view.el, view.traits.signatures
    signature = escape(post.member.signature) if post.member in view.content.signers else ""
    parts = list(post.parts)
    if signature and style == "unmarked":
        parts.append(Block("paragraph", "", signature))
    inside, after = _parts(view, thread, parts), ""
    if post.edited:
        note = view.say("edited", escape(post.author), escape(view.dates.full(post.edited)))
        after = el("div.edit-note", el("em", note))
    if view.skin.likes("edit notes inside"):
        inside, after = inside + after, ""
    if signature and style == "dashes":
        rule = "_________________" if view.skin.likes("underscores") else "-- "
        inside += f"<br>{rule}<br>{signature}"
    elif signature and style == "marked":
        # Where no class name says what it is, a rule sets it apart.
        rule = "" if view.traits.classes == "meaningful" else "<hr>"
        after += el("div.signature", rule, signature)
    return el("div.post-body", inside, **attributes) + after


def _parts(view: View, thread: Thread, parts: list[Block | Quote]) -> str:
    el, markup, after_words = view.el, [], False
    for part in parts:
        is_words = isinstance(part, Block) and part.kind == "paragraph"
        if isinstance(part, Quote):
            markup.append(_quote(view, thread, part))
        elif part.kind == "list":
            markup.append(el("ul", *(el("li", escape(line)) for line in part.text.split("\n"))))
        elif part.kind == "code":
            markup.append(el("pre.code", el("code", escape(part.text))))
        else:
            words = part.html or escape(part.text).replace("\n", "<br>")
            markup.append(el("p", words) if view.traits.paragraphs == "p" else "<br>\n<br>\n" * after_words + words)
        after_words = is_words
    return "\n".join(markup)


def _quote(view: View, thread: Thread, quote: Quote) -> str:
    el, name = view.el, escape(quote.author or "")
    words = _parts(view, thread, [*filter(None, [quote.inner]), Block("paragraph", quote.text)])
    credit = view.say("wrote", name) if name else ""
    position = next((place for place, post in enumerate(thread.posts, 1) if post.id == quote.post_id), None)
    if position and view.skin.likes("quotes link back"):
        credit += " " + view.link(view.addresses.post(thread, position), view.image("source"))
    match view.traits.quotes:
        case "header":
            return el("div.quote-head", credit or view.say("quote")) + el("blockquote.quote-body", words)
        case "box":
            cell = el("td.quote-body", el("div", el("strong", credit)) if credit else "", el("div", words))
            return el("div.quote", el("div.small", view.say("quote"), ":"), el("table", el("tr", cell), border=1))
        case "aside":
            title = el("div.quote-title", view.image("avatar"), f" {name}:") if name else ""
            return el("aside.quote", title, el("blockquote", words))
    return el("blockquote.quote", el("cite", credit) if credit else "", words)
