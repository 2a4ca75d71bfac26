"""What a post points to: links, files, people, and the post that it answers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ontoforum.pages.attribution import LONGEST_NAME
from ontoforum.pages.content.boilerplate import is_signature
from ontoforum.pages.content.quotations import POST_NUMBER, QUOTE_NAMES
from ontoforum.pages.content.text import Body
from ontoforum.pages.document import Document, absolute_url, fold_spaces, letters, text_of
from ontoforum.pages.layout.name_spans import leads_to_profile
from ontoforum.pages.vocabulary import IN_REPLY_TO
from ontoforum.urls.normalize import host_of, locator, without_session

BARE_URL = re.compile(r"""https?://[^\s<>"]*[^\s<>".,;:!?)\]']""", re.IGNORECASE)
HANDLE = re.compile(r"(?<![\w.+/@-])@([^\W\d]\w*(?:[.-]\w+)*)(?![\w(/@])")
PICTURE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|bmp|svg)$", re.IGNORECASE)
FILE_NAME = re.compile(r"[^/\\:]+\.(?!html?$|php$|aspx?$|com$|org$|net$)[a-z\d]?[a-z][a-z\d]{0,3}", re.IGNORECASE)
STATED_SIZE = re.compile(r"\s\(\d[^()]{0,20}\)$")  # after a file's name
DOWNLOAD = re.compile(r"attach|download|upload", re.IGNORECASE)
DECORATION = re.compile(r"smil|emoj|emot|icon|avatar|spacer", re.IGNORECASE)
SMALLEST_PICTURE = 33  # pixels
ATTACHMENT_BOXES = ':is(div, dl, ul, section, fieldset, table, td)[class*="attach" i]'
FARTHEST = 5  # elements between a body and the box of its post


@dataclass(frozen=True, slots=True)
class File:
    """An attachment, or a picture or recording that a post shows."""

    url: str
    name: str | None
    kind: Literal["attachment", "image", "video", "audio"]


def body_fields(body: Body) -> dict[str, Any]:
    """The fields of a post that follow from its body. Of the mentions, these are the linked ones."""
    links: dict[str, str] = {}
    mentions: list[str] = []
    for link in body.links:
        is_member = link.is_local and leads_to_profile(locator(link.url or "")) and "/" not in link.label
        is_mention = link.label.startswith("@") or "mention" in link.classes.lower() or is_member
        if is_mention and letters(link.label) and len(link.label) <= LONGEST_NAME:
            mentions.append(link.label.removeprefix("@").strip())
        elif link.url and link.label and not link.href.startswith("#"):
            links.setdefault(without_session(link.url) if link.is_local else link.url, link.label)
    labels = "\n".join([link.label for link in body.links])
    if "://" in body.prose:
        links |= {url: url for url in BARE_URL.findall(body.prose) if url not in labels and url not in links}
    return {
        "text": body.text,
        "quotes": [
            {"author": it.author, "text": it.text, "offset": it.offset, "depth": it.depth} for it in body.quotes
        ],
        "links": [{"url": url, "text": label} for url, label in links.items()],
        "mentions": list(dict.fromkeys(filter(None, mentions))),
    }


def typed_mentions(text: str, names: Iterable[str | None]) -> list[str]:
    """Those of the names that the text addresses with "@", in full or by their beginning. Other such words are code."""
    handles = [letters(handle) for handle in HANDLE.findall(text)] if "@" in text else []
    known = {letters(name): name for name in names if name} if handles else {}
    fitting = ([handle] if handle in known else [it for it in known if it.startswith(handle)] for handle in handles)
    return [
        known[found[0]] for handle, found in zip(handles, fitting, strict=True) if len(found) == 1 and len(handle) > 1
    ]


def files_of(document: Document, bodies: Sequence[LexborNode]) -> list[tuple[File, ...]]:
    """The files in each body, and in the boxes of attachments that belong to its post."""
    boxes = [[body] for body in bodies]
    for place, box in _with_owners(document.tree.css(ATTACHMENT_BOXES), bodies):
        boxes[place].append(box)
    return [_files_in(own, document.base) for own in boxes]


def files_in_markup(markup: str, base: str) -> tuple[File, ...]:
    body = LexborHTMLParser(f"<body>{markup}").body
    return () if body is None else _files_in([body], base)


def _files_in(boxes: Sequence[LexborNode], base: str) -> tuple[File, ...]:
    """The files in a body, which comes first, and in its boxes of attachments."""
    files: dict[str, File] = {}
    for box in boxes:
        for node in box.css("img, a[href], video, audio"):
            file = _file_of(node, base, is_attached=box is not boxes[0])
            if file and not _is_apart(node, box) and (file.url not in files or file.kind == "attachment"):
                files[file.url] = file
    return tuple(files.values())


def answered_posts(document: Document, bodies: Sequence[LexborNode], keys: Sequence[str | None]) -> list[str | None]:
    """For each post, the site's number for the one that its "in reply to" link leads to."""
    links = [link for link in document.tree.css('a[href*="#"]') if _says_reply(link)] if any(keys) else []
    answered: list[str | None] = [None] * len(bodies)
    for place, link in _with_owners(links, bodies):
        number = POST_NUMBER.search((link.attributes["href"] or "").partition("#")[2][-100:])
        if number and number[1] != keys[place]:
            answered[place] = answered[place] or number[1]
    return answered


def _says_reply(link: LexborNode) -> bool:
    label, before = link.text(), link.prev
    lead = before.text_content or "" if before is not None and before.tag == "-text" else ""
    return label.lstrip().startswith("@") or IN_REPLY_TO.occur_in(lead[-30:] + label[:30])


def _with_owners(nodes: Sequence[LexborNode], bodies: Sequence[LexborNode]) -> Iterator[tuple[int, LexborNode]]:
    """Each node that is in one post's box and not in a quotation, with that post's place."""
    owners: dict[int, int | None] = {}
    for place, body in enumerate(bodies if nodes else ()):
        for box in _lineage(body, FARTHEST):
            owners[box.mem_id] = None if box.mem_id in owners else place
    for node in nodes:
        holder = next((box for box in _lineage(node, 2 * FARTHEST) if box.mem_id in owners), None)
        if holder is not None and (owner := owners[holder.mem_id]) is not None and not _is_apart(node, holder):
            yield owner, node


def _lineage(node: LexborNode | None, most: int) -> Iterator[LexborNode]:
    for _ in range(most + 1):
        if node is None or node.tag == "html":
            return
        yield node
        node = node.parent


def _is_apart(node: LexborNode, box: LexborNode) -> bool:
    """Whether the node is in a quotation or a signature within the box."""
    for part in _lineage(node, 30):
        if part.mem_id == box.mem_id:
            break
        if part.tag == "blockquote" or QUOTE_NAMES.search(part.attrs.get("class") or "") or is_signature(part):
            return True
    return False


def _file_of(node: LexborNode, base: str, is_attached: bool) -> File | None:
    attributes = node.attributes
    if node.tag == "a":
        href, label = attributes["href"] or "", text_of(node)
        is_download = is_attached or "download" in attributes or DOWNLOAD.search(f"{href} {attributes.get('class')}")
        name = next((it for it in (STATED_SIZE.sub("", label), _last_segment(href)) if FILE_NAME.fullmatch(it)), None)
        url = absolute_url(base, href) if is_download and name and label else None
        is_own = url and (is_attached or host_of(url) == host_of(base) or "attach" in (node.html or "").lower())
        return File(without_session(url), name, "attachment") if url and is_own else None
    if node.tag != "img":
        source = node.css_first("[src]")
        url = absolute_url(base, source.attributes["src"] if source else None)
        return File(url, _last_segment(url) or None, "video" if node.tag == "video" else "audio") if url else None
    address = attributes.get("data-src") or attributes.get("src") or ""
    alt = fold_spaces(attributes.get("alt"))
    sizes = [int(size[:9]) for name in ("width", "height") if (size := attributes.get(name) or "").isdecimal()]
    is_smiley = alt and (len(alt) < 5 or alt[0] == alt[-1] == ":") and not alt.isalnum()
    is_smiley = is_smiley or (alt.isalpha() and address.endswith(f"/{alt}.gif"))
    if is_smiley or DECORATION.search(f"{attributes.get('class')} {address[:300]}"):
        return None
    # A thumbnail stands for the picture that it links to.
    full = node.parent.attributes.get("href") if node.parent is not None and node.parent.tag == "a" else None
    url = absolute_url(base, full if full and PICTURE.search(_last_segment(full)) else address)
    if url is None or max(sizes, default=SMALLEST_PICTURE) < SMALLEST_PICTURE:
        return None
    name = next((it for it in (alt, _last_segment(url)) if FILE_NAME.fullmatch(it)), alt or None)
    return File(without_session(url) if host_of(url) == host_of(base) else url, name, "image")


def _last_segment(url: str) -> str:
    return unquote(re.split("[?#]", url)[0].rpartition("/")[2])
