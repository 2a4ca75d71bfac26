"""Inducing a template from pages whose posts were found by analysis. Where analysis erred, the majority wins."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from selectolax.lexbor import LexborNode

from ontoforum.learning.template.model import (
    FARTHEST,
    PARTS,
    Finder,
    Side,
    Template,
    find_parts,
    rise_to,
    select_bodies,
)
from ontoforum.learning.template.selectors import selectors_for
from ontoforum.pages.attribution import name_in
from ontoforum.pages.document import text_of
from ontoforum.pages.layout.date_spans import when_in
from ontoforum.pages.page import Page
from ontoforum.pages.posts.extract import PostParts

MOST_ALTERNATIVES = 4  # for the opening post, replies, comments and guests
EXAMPLES_TRIED = 3
FINDERS_TRIED = 60
GUESTS_TRIED = 20


@dataclass(frozen=True, slots=True)
class _Sample:
    """A page with the bodies that the template finds there, and what analysis made of each."""

    page: Page
    bodies: list[LexborNode]
    truths: list[PostParts | None]


def induce(pages: Sequence[Page]) -> Template | None:
    pages = _sound(pages)
    body = _body_selectors(pages)
    if not body:
        return None
    samples = []
    for page in pages:
        analysed = {part.body.mem_id: part for part in page.post_parts}
        bodies = select_bodies(page.document, body)
        samples.append(_Sample(page, bodies, [analysed.get(node.mem_id) for node in bodies]))
    return Template(body, {part: _finders(samples, body, part) for part in PARTS}, _removals(samples))


def _sound(pages: Sequence[Page]) -> Sequence[Page]:
    """Where most pages date their posts, one with no date at all shows something else, such as a table in a post."""
    dated = [page for page in pages if any(part.when for part in page.post_parts)]
    return dated if 2 * len(dated) > len(pages) else pages


def _weight(page: Page) -> float:
    """Analysis is surer of a page with several posts than of a page with one."""
    return 1.0 if len(page.post_parts) > 1 else 0.4


def _body_selectors(pages: Sequence[Page]) -> list[str]:
    chosen: list[str] = []
    missing = {part.body.mem_id: (page, part.body) for page in pages for part in page.post_parts}
    wanted = set(missing)
    while missing and len(chosen) < MOST_ALTERNATIVES:
        held = [node for page, node in missing.values() if len(page.post_parts) > 1] or [
            it[1] for it in missing.values()
        ]
        # A second kind of body on a page where the first was found but not wanted is a mistake of analysis.
        is_sound = [
            all(it.mem_id in wanted for it in select_bodies(page.document, chosen)) if chosen else True
            for page in pages
        ]
        covered = [_enclosing(page, chosen) for page in pages]
        open_on = [
            {it.body.mem_id for it in page.post_parts if sound and it.body.mem_id in missing} - taken
            for page, taken, sound in zip(pages, covered, is_sound, strict=True)
        ]
        most = sum(_weight(page) * len(bodies) for page, bodies in zip(pages, open_on, strict=True))
        best, best_gain = None, 0.0
        for selector in _proposals(held):
            gain, matches = most, 0  # each page takes off what the selector misses there, or gets wrong
            for page, taken, bodies in zip(pages, covered, open_on, strict=True):
                if gain <= best_gain + 1e-9:
                    break
                found = select_bodies(page.document, [selector])
                others = (it for it in found if it.mem_id not in wanted and it.mem_id not in taken)
                wrong = sum(2 if chosen else _cost_of_stray(node, wanted) for node in others)
                gain -= _weight(page) * (len(bodies - {node.mem_id for node in found}) + wrong)
                matches += len(found)
            if (
                gain > best_gain + 1e-9
                and sum(len(page.document.tree.css(selector)) for page in pages) > 1.25 * matches
            ):
                gain /= 2  # it names both a box and what is in it, and so fits the mistakes of analysis
            if gain > best_gain + 1e-9:
                best, best_gain = selector, gain
        if best is None or (chosen and best_gain < 0.5):
            break
        chosen.append(best)
        for page in pages:
            for node in select_bodies(page.document, [best]):
                missing.pop(node.mem_id, None)
    return chosen


def _cost_of_stray(node: LexborNode, bodies: Collection[int]) -> float:
    """For an element that analysis did not take. It cannot find a post without words, so an empty one may be right."""
    return 0.0 if _is_boxed_in(node, bodies) else 0.7 if text_of(node) else 0.3


def _is_boxed_in(node: LexborNode, bodies: Collection[int]) -> bool:
    """Whether analysis took the box around this element for the body, which is then little else."""
    box = node.parent
    return box is not None and box.mem_id in bodies and 2 * len(text_of(node)) > len(text_of(box))


def _enclosing(page: Page, selectors: Sequence[str]) -> set[int]:
    """The bodies that the selectors find, and all that is around them."""
    ids = set()
    for body in select_bodies(page.document, selectors) if selectors else ():
        node: LexborNode | None = body
        while node is not None and node.mem_id not in ids:
            ids.add(node.mem_id)
            node = node.parent
    return ids


def _proposals(nodes: Sequence[LexborNode]) -> list[str]:
    """Selectors that several of the nodes suggest come first."""
    spread = [*nodes[:: max(len(nodes) // EXAMPLES_TRIED, 1)][:EXAMPLES_TRIED], *nodes[-1:]]
    return [selector for selector, _ in Counter(it for node in spread for it in selectors_for(node)).most_common(150)]


def _node_of(truth: PostParts, part: str) -> LexborNode | None:
    return {"author": truth.author_node, "date": truth.date_node, "link": truth.link, "anchor": truth.anchor}[part]


def _date_in(node: LexborNode) -> Hashable:
    when = when_in(node)
    return when and (when.machine, when.text)


READERS: dict[str, Callable[[LexborNode], Hashable]] = {
    "author": name_in,
    "date": _date_in,
    "link": lambda node: node.attributes.get("href"),
    "anchor": lambda node: node.mem_id,
}


def _expected(truth: PostParts, part: str) -> Hashable:
    node = _node_of(truth, part)
    if part == "author":
        return truth.author
    if part == "date":
        return node and truth.when and (truth.when.machine, truth.when.text)
    return None if node is None else READERS[part](node)


def _finders(samples: Sequence[_Sample], body: list[str], part: str) -> list[Finder]:
    wanted = [[truth and _expected(truth, part) for truth in sample.truths] for sample in samples]

    @cache
    def readings(number: int, finder: Finder) -> list[tuple[Hashable] | None]:
        """What a finder reads for each post of a sample; None where it finds no element."""
        sample = samples[number]
        nodes = find_parts(sample.page.document, body, sample.bodies, [finder])
        return [None if node is None else (read(node),) for node in nodes]

    def outcome(finders: list[Finder]) -> tuple[float, list[PostParts]]:
        score, missed = 0.0, []
        for number, sample in enumerate(samples):
            columns = [readings(number, finder) for finder in finders]
            for place, (truth, expected) in enumerate(zip(sample.truths, wanted[number], strict=True)):
                (found,) = next(filter(None, (column[place] for column in columns)), (None,))
                if truth and expected:
                    score += _weight(sample.page) * (1 if found == expected else -0.2 if found else 0)
                    missed += [truth] * (found != expected)
                elif truth and found:
                    score -= 0.2
        return score, missed

    def finder_for_guests(first: Finder, nodes: Sequence[LexborNode]) -> Finder | None:
        """A guest's name has no link, so it is looked for in the element around the members' links."""
        around = [link.parent for link in map(_link_around, nodes) if link is not None and link.parent is not None]
        for finder in (Finder(selector, first.side, first.within) for selector in _proposals(around)[:GUESTS_TRIED]):
            pages = (zip(readings(at, first), readings(at, finder), strict=True) for at in range(len(samples)))
            if all(own is None or own == wider for pairs in pages for own, wider in pairs):
                return finder
        return None

    read = cache(READERS[part])
    chosen: list[Finder] = []
    best_score, missed = outcome(chosen)
    while missed and len(chosen) < MOST_ALTERNATIVES:
        placed = [(truth, node) for truth in missed if (node := _node_of(truth, part)) is not None]
        places = [(_side(truth.body, node), _rise(truth.body, node)) for truth, node in placed]
        if not places:
            break
        (side, within), _ = Counter(places).most_common(1)[0]
        nodes = [node for (_, node), place in zip(placed, places, strict=True) if place == (side, within)]
        aimed_at = {id(truth) for (truth, _), place in zip(placed, places, strict=True) if place == (side, within)}
        best, still_missed, tried = None, missed, 0
        # A finder is tried on all pages only if it reads one of the posts that it was proposed for.
        aims = [
            (number, place)
            for number, it in enumerate(samples)
            for place, truth in enumerate(it.truths)
            if id(truth) in aimed_at
        ]
        for finder in (Finder(selector, side, within) for selector in _proposals(nodes)):
            if not any(
                readings(number, finder)[place] == (wanted[number][place],) for number, place in (aims[0], aims[-1])
            ):
                continue
            for finders in [[*chosen, finder], [finder, *chosen]][: 1 + bool(chosen)]:
                score, rest = outcome(finders)
                if score > best_score + 0.01:
                    best, best_score, still_missed = finders, score, rest
            tried += 1
            # Posts of another variant, such as a guest's, are for the next finder.
            if tried == FINDERS_TRIED or not {id(truth) for truth in still_missed} & aimed_at:
                break
        if best is None:
            break
        chosen, missed = best, still_missed
        if part == "author" and len(chosen) == 1 and (wider := finder_for_guests(chosen[0], nodes)):
            chosen.append(wider)
            best_score, missed = outcome(chosen)
    return chosen


def _link_around(node: LexborNode) -> LexborNode | None:
    return next((it for it in (node, node.parent) if it is not None and it.tag == "a"), None)


def _rise(body: LexborNode, node: LexborNode) -> int:
    rise = rise_to(body, node, 2 * FARTHEST)
    return FARTHEST if rise is None else rise


def _side(body: LexborNode, node: LexborNode) -> Side:
    above = {ancestor.mem_id: branch for ancestor, branch in _lineage(body)}
    if node.mem_id in above or node.mem_id == body.mem_id:
        return "before" if node.mem_id != body.mem_id or node.attributes.get("id") else "inside"
    for ancestor, branch in _lineage(node):
        if ancestor.mem_id == body.mem_id:
            return "inside"
        if ancestor.mem_id in above:
            order = [child.mem_id for child in ancestor.iter()]
            return "before" if order.index(branch.mem_id) < order.index(above[ancestor.mem_id].mem_id) else "after"
    return "before"


def _lineage(node: LexborNode) -> Iterable[tuple[LexborNode, LexborNode]]:
    """Each ancestor, with its child on the way down to the node."""
    while node.parent is not None:
        yield node.parent, node
        node = node.parent


def _removals(samples: Sequence[_Sample]) -> list[str]:
    truths = [truth for sample in samples for truth in sample.truths if truth]
    foreign = {node.mem_id: node for truth in truths for node in truth.foreign if node.is_element_node}
    forms = {"".join(filter(str.isalpha, node.text())) for node in foreign.values()}
    missing = dict(foreign)
    chosen: list[str] = []
    while len(missing) >= max(len(truths) // 4, 1) and len(chosen) < 2 * MOST_ALTERNATIVES:
        gains = {}
        for selector in _proposals(list(missing.values())):
            found = [node for truth in truths for node in truth.body.css(selector)]
            # Nothing that an author wrote may go: only what analysis cut out, or the very same words.
            if all(
                node.mem_id in foreign or "".join(filter(str.isalpha, node.text())) in forms - {""} for node in found
            ):
                gains[selector] = [node.mem_id for node in found if node.mem_id in missing]
        best = max(gains, key=lambda selector: len(gains[selector]), default=None)
        if best is None or not gains[best]:
            break
        chosen.append(best)
        for identity in gains[best]:
            del missing[identity]
    return chosen
