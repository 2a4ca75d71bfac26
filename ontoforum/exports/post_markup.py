"""A stored post as markup that is safe to show: as its author wrote it, with no script and nothing remote."""

import re
from collections.abc import Callable, Iterator, Mapping
from enum import Enum, auto
from html import escape, unescape
from itertools import groupby
from typing import Any

import nh3
from selectolax.lexbor import LexborHTMLParser, LexborNode

from ontoforum.pages.attribution import is_credit
from ontoforum.pages.content.boilerplate import is_boilerplate, is_unseen
from ontoforum.pages.content.quotations import BOXES, LONGEST_CREDIT, QUOTE_NAMES
from ontoforum.pages.content.references import DECORATION
from ontoforum.pages.document import absolute_url, fold_spaces, text_of
from ontoforum.pages.limits import TooLarge, check_markup
from ontoforum.pages.outline import HEADINGS
from ontoforum.urls.normalize import address

# Given a URL of the forum's, the address of our own copy, or None if there is none.
Local = Callable[[str], str | None]

SHOWN_PICTURE = re.compile(r"data:image/(?:png|jpeg|gif|webp|avif);base64,")
_TAGS = {
    *("a", "abbr", "b", "bdi", "blockquote", "br", "cite", "code", "dd", "del", "details", "div", "dl", "dt", "em"),
    *("figcaption", "figure", "h4", "hr", "i", "img", "ins", "kbd", "li", "ol", "p", "pre", "q", "rp", "rt", "ruby"),
    *("s", "samp", "small", "span", "strike", "strong", "sub", "summary", "sup", "tt", "u", "ul", "var"),
    *("table", "caption", "tbody", "td", "tfoot", "th", "thead", "tr"),
}
_RENAMED = dict.fromkeys(HEADINGS, "h4") | dict.fromkeys(
    ("address", "article", "aside", "center", "fieldset", "footer", "header", "legend", "section"), "div"
)
_UNSHOWN = {"button", "embed", "iframe", "math", "noscript", "object", "script", "select", "style", "svg", "textarea"}
_CLEANER = nh3.Cleaner(
    tags=_TAGS,
    clean_content_tags=_UNSHOWN,
    attributes={"a": {"href"}, "img": {"src", "alt"}, "ol": {"start"}, "td": {"colspan", "rowspan"}, "*": {"dir"}},
    allowed_classes={"a": {"absent"}, "img": {"smiley"}, "pre": {"mail"}, "ul": {"files"}, "table": {"poll"}},
    set_tag_attribute_values={"img": {"loading": "lazy"}},
    url_schemes={"http", "https", "data"},  # `_Writer` lets only pictures have the last
    link_rel="nofollow noopener noreferrer",
)
_DEEPEST = 100  # below this, only the text is kept
_TAG = re.compile(r'(<(?:[^>"]|"[^"]*")*>)')  # as nh3 writes them
_QUOTE_MARK = re.compile(r" {0,3}> ?")
_SMILEY_TEXT = re.compile(r"\W{1,8}|:[\w+-]+:|[:;8]\S{1,2}")
_INLINE = {"b", "em", "font", "i", "small", "span", "strong"}
_RUN_TOGETHER = re.compile(r"[\w:)↑][\w(↑]")


class _Within(Enum):
    """Where in a post a node is."""

    BODY = auto()
    QUOTATION = auto()
    HEADING = auto()  # of a quotation


def post_markup(
    post: Mapping[str, Any],
    file_address: Local = lambda _: None,
    page_address: Local = lambda _: None,
    marked: Callable[[str], str] | None = None,
    is_picture: Callable[[str], bool] = lambda _: True,
) -> str:
    """The sanitised body of a post, which needs the fields `url`, `text`, `html`, `files` and `poll`.

    `file_address` leads pictures and attachments to their local copies, and `page_address` the links to other posts.
    `marked` turns each run of text into trusted markup, as for highlighting. A local copy that fails `is_picture` is
    only linked to.

    The classes are `a.absent` (a file that is not held), `img.smiley`, `pre.mail`, `ul.files` and `table.poll`.
    """
    writer = _Writer(post, file_address, page_address, is_picture)
    markup = _CLEANER.clean(writer.body() + _poll(post["poll"]) + writer.other_files())
    if marked is None:
        return markup
    return "".join(part if place % 2 else marked(unescape(part)) for place, part in enumerate(_TAG.split(markup)))


class _Writer:
    """Writes a post's markup anew in plain elements. Every address in it is one that this class has chosen."""

    def __init__(
        self, post: Mapping[str, Any], file_address: Local, page_address: Local, is_picture: Callable[[str], bool]
    ) -> None:
        self._post = post
        self._file_address = file_address
        self._page_address = page_address
        self._is_picture = is_picture
        self._shown: set[str] = set()
        self._length = 0

    def body(self) -> str:
        try:
            check_markup(self._post["html"])
            body = LexborHTMLParser(f"<body>{self._post['html']}").body
        except TooLarge:
            body = None
        if body is None or not self._post["html"].strip():
            return escape(self._post["text"]).replace("\n", "<br>")
        self._length = len(text_of(body))
        block = body.css_first("pre:not([class])")
        if block is not None and block.css_first("code, img") is None and len(text_of(block)) == self._length:
            return _mail(block.text().strip("\n").splitlines())
        return self._children(body, 0, _Within.BODY)

    def other_files(self) -> str:
        """The attachments that stood outside the body."""
        items = []
        for file in self._post["files"]:
            if address(file["url"]) not in self._shown:
                name = file["name"] or file["kind"]
                is_picture = file["kind"] == "image"
                items.append(self._picture(file["url"], name) if is_picture else self._file(file["url"], name))
        return f'<ul class="files"><li>{"</li><li>".join(items)}</li></ul>' if items else ""

    def _children(self, parent: LexborNode, depth: int, within: _Within) -> str:
        parts = [self._node(node, depth + 1, within) for node in parent.iter(include_text=True)]
        return _spaced(parts) if within is _Within.HEADING else "".join(parts)

    def _node(self, node: LexborNode, depth: int, within: _Within) -> str:
        tag = node.tag or "-"
        if tag == "-text" or depth > _DEEPEST:
            return escape(node.text())
        if tag[0] == "-":
            return ""
        attributes = node.attributes
        names = attributes.get("class") or ""
        if tag in ("video", "audio", "iframe"):
            source = node.css_first("[src]")
            return self._file(self._absolute(source.attributes["src"]), tag) if source is not None else ""
        if tag in _UNSHOWN or is_unseen(node, attributes, names) or is_boilerplate(node, tag):
            return ""
        if tag == "img":
            return self._image(node)
        if tag in ("br", "hr"):
            return f"<{tag}>"
        if tag == "a":
            return self._link(node, self._children(node, depth, within), within)
        if tag in BOXES and within is _Within.BODY and self._is_quote_box(node, names):
            inner = self._children(node, depth, _Within.QUOTATION)
            return f"<blockquote>{f'<table>{inner}</table>' if tag == 'table' else inner}</blockquote>"
        if tag == "blockquote":
            within = _Within.QUOTATION
        elif within is not _Within.HEADING and _is_heading(node, names, within):
            tag = "cite" if within is _Within.QUOTATION and tag in _INLINE else tag  # which has a line of its own
            within = _Within.HEADING
        inner = self._children(node, depth, within)
        if tag == "code" and node.css_first("br") is not None and node.parent and node.parent.tag != "pre":
            return f"<pre><code>{inner}</code></pre>"
        tag = _RENAMED.get(tag, tag)
        kept = "".join(f' {name}="{escape(value or "")}"' for name, value in attributes.items() if name.isalpha())
        return f"<{tag}{kept}>{inner}</{tag}>" if tag in _TAGS else inner

    def _is_quote_box(self, node: LexborNode, names: str) -> bool:
        """Whether only a class marks the box as a quotation. The heading above one has no need of a box."""
        text = text_of(node)
        if not QUOTE_NAMES.search(names) or node.css_first("blockquote") is not None or len(text) == self._length:
            return False
        return bool(text) and not _heads_a_quotation(node) and not text.endswith(":")

    def _link(self, node: LexborNode, inner: str, within: _Within) -> str:
        url = self._absolute(node.attributes.get("href"))
        if url and within is _Within.HEADING and not text_of(node) and (own := self._page_address(url)):
            return f'<a href="{escape(own)}">↑</a>'  # the forum draws an icon there
        if not url or not inner.strip():
            return inner
        self._shown.add(address(url))
        if inner.startswith("<a "):
            return inner  # links do not nest
        return f'<a href="{escape(self._file_address(url) or self._page_address(url) or url)}">{inner}</a>'

    def _image(self, node: LexborNode) -> str:
        attributes = node.attributes
        source, alt = attributes.get("data-src") or attributes.get("src") or "", fold_spaces(attributes.get("alt"))
        if SHOWN_PICTURE.match(source):
            return f'<img src="{escape(source)}" alt="{escape(alt)}">'
        url = self._absolute(source)
        if _SMILEY_TEXT.fullmatch(alt) or DECORATION.search(f"{attributes.get('class')} {source[:300]}"):
            local = self._own_picture(url)
            return f'<img class="smiley" src="{escape(local)}" alt="{escape(alt)}">' if local else escape(alt)
        # A thumbnail that is not held may link to a picture that is.
        full = self._absolute(node.parent.attributes.get("href")) if node.parent is not None else None
        is_picture = any(file["url"] == full and file["kind"] == "image" for file in self._post["files"])
        return self._picture(full if is_picture and not self._own_picture(url) else url, alt)

    def _own_picture(self, url: str | None) -> str | None:
        local = url and self._file_address(url)
        return local if local and self._is_picture(local) else None

    def _picture(self, url: str | None, alt: str) -> str:
        if url and (local := self._own_picture(url)):
            self._shown.add(address(url))
            return f'<img src="{escape(local)}" alt="{escape(alt)}">'
        return self._file(url, f"picture: {alt}" if alt else "picture")

    def _file(self, url: str | None, name: str) -> str:
        if not url:
            return f"[{escape(name)}]"
        self._shown.add(address(url))
        if local := self._file_address(url):
            return f'<a href="{escape(local)}">{escape(name)}</a>'
        return f'<a class="absent" href="{escape(url)}">[{escape(name)}]</a>'

    def _absolute(self, href: str | None) -> str | None:
        return absolute_url(self._post["url"] or "", href or None)


def _is_heading(node: LexborNode, names: str, within: _Within) -> bool:
    """Whether the element says who is quoted: by its class, or in a quotation by its tag or its words."""
    if QUOTE_NAMES.search(names) and _heads_a_quotation(node):
        return True
    if within is not _Within.QUOTATION:
        return False
    is_first = node.prev is None or (node.prev.prev is None and not node.prev.text().strip())
    return node.tag == "cite" or (is_first and len(text := text_of(node)) <= LONGEST_CREDIT and is_credit(text))


def _spaced(parts: list[str]) -> str:
    """The parts of a heading, with spaces where only the forum's styles kept its name, date and link apart."""
    markup, last = "", ""
    for part in parts:
        text = unescape(_TAG.sub("", part))
        markup += " " * bool(_RUN_TOGETHER.fullmatch(last + text[:1])) + part
        last = text[-1:] or last
    return markup


def _heads_a_quotation(box: LexborNode) -> bool:
    names = (box.attributes.get("class") or "").lower()
    return "head" in names or "title" in names


def _mail(lines: list[str], depth: int = 0) -> str:
    """Plain text, with the lines that start with ">" as quotations."""

    def parts() -> Iterator[str]:
        for is_quoted, run in groupby(lines, lambda line: depth < _DEEPEST and bool(_QUOTE_MARK.match(line))):
            if is_quoted:
                yield f"<blockquote>{_mail([_QUOTE_MARK.sub('', line, 1) for line in run], depth + 1)}</blockquote>"
            elif text := "\n".join(run).strip("\n"):
                yield f'<pre class="mail">{escape(text)}</pre>'

    return "".join(parts())


def _poll(poll: Mapping[str, Any] | None) -> str:
    if not poll:
        return ""
    rows = "".join(
        f"<tr><td>{escape(option['text'] or '')}</td><td>{'' if option['votes'] is None else option['votes']}</td></tr>"
        for option in poll["options"]
    )
    return f'<table class="poll"><caption>{escape(poll["question"] or "")}</caption>{rows}</table>'
