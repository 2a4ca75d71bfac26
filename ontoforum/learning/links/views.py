"""Learning which link shows a whole thread, on a board that also gives each message a page of its own."""

from itertools import zip_longest

from ontoforum.learning.links.listing import links_beside, main_lists, trees_on
from ontoforum.learning.links.page_flipping import TOKENS
from ontoforum.learning.links.trees import Tree
from ontoforum.learning.links.vote import Learning
from ontoforum.learning.profile import Profile
from ontoforum.pages.document import letters
from ontoforum.pages.layout.name_spans import leads_to_profile
from ontoforum.pages.links.titles import Link
from ontoforum.pages.page import Page
from ontoforum.urls.normalize import locator, shape_of

LINKS_TRIED = 3


def learn_thread_view(profile: Profile, page: Page) -> Learning[None]:
    """Try the links that only a thread's first line has, first those that keep its id. A view shows several posts."""
    patterns = profile.patterns
    if profile.edited or patterns.views:
        return
    trees = trees_on(profile, page, main_lists(profile, page))
    candidates: dict[str, list[tuple[Tree, Link]]] = {}
    keeping_the_id = set()
    for tree, following in zip_longest(trees, trees[1:]):
        number, own = patterns.id_in(tree.root.url, "thread"), patterns.rule_for(tree.root.url, "thread")
        for link in links_beside(page, tree, following) if len(tree.messages) > 1 else ():
            # A box of recent threads may have taught the view as a thread's URL.
            is_other_form = patterns.role_of(link.url) == "thread" and patterns.rule_for(link.url, "thread") is not own
            if (is_other_form or not patterns.allows(link.url)) and not leads_to_profile(locator(link.url)):
                name = f"{shape_of(link.url)} as a whole thread"
                candidates.setdefault(name, []).append((tree, link))
                keeping_the_id.update([name] * (number in TOKENS.findall(locator(link.url))))
    for name, links in sorted(candidates.items(), key=lambda it: it[0] not in keeping_the_id)[:LINKS_TRIED]:
        tree, link = max(links, key=lambda pair: len(pair[0].messages))
        if name not in profile.ignored and (view := (yield link.url)):
            if (
                view.kind == "thread"
                and len(view.post_parts) > 1
                and letters(tree.root.label)[:20] in letters(view.document.visible_text)
            ):
                patterns.learn_view(link.url for _, link in links)
                return
            profile.ignored.append(name)
