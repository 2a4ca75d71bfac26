"""CSS selectors that might find an element and its like on other pages, the plainest first."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from selectolax.lexbor import LexborNode

from ontoforum.pages.outline import FICKLE_CLASS

PLAIN_NAME = re.compile(r"-?[A-Za-z_][\w-]{0,60}", re.ASCII)
NUMBERED_NAME = re.compile(r"([A-Za-z_][A-Za-z_-]{0,40})\d+[\w-]*", re.ASCII)
PLAIN_VALUE = re.compile(r"[A-Za-z_/ -]{1,40}")
DESCRIPTIVE = ("itemprop", "role", "rel", "component", "slot", "data-role", "data-type", "data-testid")
ANCESTORS_TRIED = 5
EXAMPLES_TRIED = 3


def proposals(nodes: Sequence[LexborNode]) -> list[str]:
    """Selectors that several of the nodes suggest come first."""
    spread = [*nodes[:: max(len(nodes) // EXAMPLES_TRIED, 1)][:EXAMPLES_TRIED], *nodes[-1:]]
    return [selector for selector, _ in Counter(it for node in spread for it in selectors_for(node)).most_common(150)]


def selectors_for(node: LexborNode) -> list[str]:
    own = _steps(node)
    found = [step for step in own if step != node.tag or node.tag in ("time", "article")]
    ancestors = list(_ancestors(node))
    last = list(dict.fromkeys([*own[:2], own[-1]]))
    earlier = _previous_element(node)
    after = [f"{step} + {last[0]}" for step in _steps(earlier)[:2]] if earlier is not None else []
    found += [selector for selector in after if not PLAIN_NAME.fullmatch(selector.partition(" ")[0])]
    paths = [*last, *after[-1:]]
    placed = f"{node.tag}:nth-of-type({_place(node)})"
    exact = [placed]
    for distance, ancestor in enumerate(ancestors[:ANCESTORS_TRIED]):
        steps = _steps(ancestor)
        for step in steps[:-1][:3]:
            found += [f"{step} > {path}" for path in [*paths, *exact]]
            found += [f"{step} {path}" for path in last] if distance else []
        paths = [f"{ancestor.tag} > {path}" for path in paths]
        exact = [
            f"{ancestor.tag}:nth-of-type({_place(ancestor)}) > {exact[0]}",
            f"{ancestor.tag} > {exact[0]}",
            *(f"{ancestor.tag} > {path}" for path in exact[1:]),
        ]
        found += [*paths, *exact]
    # Markup without names leaves only the whole way down, with or without places in its last steps.
    way = " > ".join(ancestor.tag or "*" for ancestor in reversed(ancestors[ANCESTORS_TRIED:]))
    found += [f"{way} > {path}" for path in [*paths, *exact]] if way else []
    return list(dict.fromkeys(found))


def _steps(node: LexborNode) -> list[str]:
    """Ways to name the element alone. The last is its bare tag."""
    tag = node.tag if node.tag and PLAIN_NAME.fullmatch(node.tag) else "*"
    attributes = node.attributes
    classes = [name for name in (attributes.get("class") or "").split() if PLAIN_NAME.fullmatch(name)]
    steady = [name for name in classes if not FICKLE_CLASS.search(name)]
    steps = [
        f'{tag}[{name}="{value}"]' for name in DESCRIPTIVE if PLAIN_VALUE.fullmatch(value := attributes.get(name) or "")
    ]
    steps += [f"{tag}.{name}" for name in steady[:4]]
    for name in ("id", "name"):
        value = attributes.get(name) or ""
        if numbered := NUMBERED_NAME.fullmatch(value):
            steps.append(f'{tag}[{name}^="{numbered[1]}"]')
        elif value[:1].isdecimal():
            steps.append(f"{tag}[{name}]")
        elif name == "id" and PLAIN_NAME.fullmatch(value):
            steps.append(f"{tag}#{value}")
    if len(steady) > 1:
        steps.append(tag + "".join(f".{name}" for name in steady[:4]))
    if tag == "a" and (fragment := NUMBERED_NAME.fullmatch((attributes.get("href") or "").partition("#")[2])):
        steps.append(f'a[href*="#{fragment[1]}"]')
    return [*steps, tag]


def _ancestors(node: LexborNode) -> Iterator[LexborNode]:
    parent = node.parent
    for _ in range(40):
        if parent is None or parent.tag == "html" or not PLAIN_NAME.fullmatch(parent.tag or ""):
            return
        yield parent
        parent = parent.parent


def _previous_element(node: LexborNode) -> LexborNode | None:
    sibling = node.prev
    while sibling is not None and not sibling.is_element_node:
        sibling = sibling.prev
    return sibling


def _place(node: LexborNode) -> int:
    place, sibling = 1, node.prev
    while sibling is not None:
        place += sibling.tag == node.tag
        sibling = sibling.prev
    return place
