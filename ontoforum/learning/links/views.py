"""Learning which link shows a whole thread, on a board that also gives each message a page of its own."""

from itertools import zip_longest

from ontoforum.learning.links.listing import links_beside, main_lists, trees_on
from ontoforum.learning.links.page_flipping import TOKENS
from ontoforum.learning.links.vote import Learning
from ontoforum.learning.profile import Profile
from ontoforum.pages.links.titles import Link
from ontoforum.pages.page import Page
from ontoforum.urls.normalize import locator, shape_of

LINKS_TRIED = 3


def learn_thread_view(profile: Profile, page: Page) -> Learning[None]:
    """Try the links beside the longest thread's first line that keep its id. The view shows more than one post."""
    patterns = profile.patterns
    if profile.edited or patterns.views:
        return
    trees = trees_on(profile, page, main_lists(profile, page))
    candidates: dict[str, list[tuple[int, Link]]] = {}
    for tree, following in zip_longest(trees, trees[1:]):
        number = patterns.id_in(tree.root.url, "thread")
        for link in links_beside(page, tree, following) if len(tree.messages) > 1 else ():
            if number in TOKENS.findall(locator(link.url)) and not patterns.allows(link.url):
                candidates.setdefault(f"{shape_of(link.url)} as a whole thread", []).append((len(tree.messages), link))
    for name, links in list(candidates.items())[:LINKS_TRIED]:
        if name not in profile.ignored and (view := (yield max(links, key=lambda pair: pair[0])[1].url)):
            if view.kind == "thread" and len(view.post_parts) > 1:
                patterns.learn_view(link.url for _, link in links)
                return
            profile.ignored.append(name)
