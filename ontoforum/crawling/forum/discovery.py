"""From a seed to the forum that it belongs to."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ontoforum.crawling.engine.fetcher import LearningFetcher, Steps
from ontoforum.crawling.engine.messages import Result
from ontoforum.crawling.forum.failures import UNHEALTHY
from ontoforum.crawling.options import Options
from ontoforum.crawling.scope import Scope
from ontoforum.learning.blogs import looks_like_blog
from ontoforum.learning.entry import Candidate, fallback_entry, find_entries, main_links
from ontoforum.learning.itf.patterns import Patterns
from ontoforum.learning.links.vote import learn_link_groups
from ontoforum.learning.profile import Profile, forum_id
from ontoforum.learning.reach import may_reach_further, reaches_further
from ontoforum.pages.document import letters
from ontoforum.pages.links.titles import Link
from ontoforum.pages.page import Page
from ontoforum.seeds import Seed
from ontoforum.store.changes import Changes
from ontoforum.store.content import forums
from ontoforum.urls.normalize import host_of, same_site, without_session
from ontoforum.urls.states import Problem

CANDIDATES_TRIED = 4
PAGES_A_CANDIDATE = 20
# What a failed search for the entry is put down to, the most telling cause first.
CAUSES = {
    Problem.CHALLENGE: "blocked",
    Problem.RATE_LIMITED: "blocked",
    Problem.LOGIN_WALL: "login_wall",
    Problem.GATE: "gate",
    Problem.LOGIN_LOST: "login_lost",
    Problem.NEEDS_SCRIPT: "needs_script",
    Problem.ROBOTS_TXT: "robots_txt",
    Problem.FORBIDDEN: "blocked",
    Problem.UNREACHABLE: "unreachable",
    Problem.PRIVATE_ADDRESS: "private_address",
    Problem.UNAVAILABLE: "unavailable",
    **dict.fromkeys(UNHEALTHY, "unavailable"),
}


@dataclass(slots=True)
class Discovery:
    """The forum that a seed belongs to, or the outcome that there is instead."""

    entry: str  # the fallback rule's, if no forum was found
    profile: Profile | None = None
    threads: Sequence[str] = ()  # if the seed shows a thread, the URLs that may be its first page
    outcome: str | None = None
    detail: str = ""
    other_entries: Sequence[str] = ()  # the candidates that were passed over


def discover(fetcher: LearningFetcher, seed: Seed, options: Options, known: Sequence[Profile] = ()) -> Steps[Discovery]:
    """`known` holds the forums that this run has found already."""
    fetcher.problems.clear()
    url = seed.url
    if options.refresh == "cache":
        return _stored_forum(fetcher, url)
    result = yield from fetcher.get(url, is_seed=True)
    if result.problem is Problem.UNREACHABLE and seed.scheme_guessed:
        other = ("http" if url.startswith("https") else "https") + url[url.index(":") :]
        fetcher.forget(url)
        if (retried := (yield from fetcher.get(other, is_seed=True))).problem is not Problem.UNREACHABLE:
            url, result = other, retried
            del fetcher.problems[0]
    url = result.page.url if result.page else url
    stored = _stored_near(fetcher, seed.url) | _stored_near(fetcher, url)
    profiles = {forum_id(profile.entry): profile for profile in (*stored.values(), *known)}
    if profile := next((it for it in profiles.values() if it.patterns.allows(url) and _has_patterns(it)), None):
        return Discovery(profile.entry, profile, _thread_urls(result.page))
    page = result.page
    if page is None and result.problem not in (
        Problem.UNREACHABLE,
        Problem.CHALLENGE,
        Problem.RATE_LIMITED,
        Problem.PRIVATE_ADDRESS,
    ):
        for guess in dict.fromkeys((fallback_entry(url), re.sub(r"(?<=[^/:])/.*", "/", url, count=1))):
            page = page or (yield from fetcher.get(guess)).page
    candidates = (yield from fetcher.follow(find_entries(page, lambda link: same_site(link, url)))) if page else []
    best: tuple[Candidate, Profile] | None = None
    tries = 0
    for candidate in candidates:
        if best and not may_reach_further(candidate, *best):
            continue
        if (profile := profiles.get(forum_id(candidate.url))) and _has_patterns(profile):
            return Discovery(profile.entry, profile, _thread_urls(result.page))
        if (tries := tries + 1) <= CANDIDATES_TRIED and (
            profile := (yield from _try_entry(fetcher, candidate, options))
        ):
            best = (candidate, profile) if not best or reaches_further(candidate, profile, *best) else best
    if best:
        chosen, profile = best
        yield from _follow_move(fetcher, seed, profile, chosen.page, stored)
        others = [it.url for it in candidates if it is not chosen and it.page.kind != "thread"]
        return Discovery(chosen.url, profile, _thread_urls(result.page), other_entries=others)
    return _failure(fallback_entry(url), result, fetcher.problems)


def _try_entry(fetcher: LearningFetcher, candidate: Candidate, options: Options) -> Steps[Profile | None]:
    """What is learned from a page, if it leads to boards or threads."""
    listing = candidate.page
    profile = Profile(Patterns(candidate.url), name=listing.document.heading or None)
    may_fetch = partial(_is_allowed, fetcher, Scope(options, profile.patterns, {}))
    yield from fetcher.follow(learn_link_groups(profile, listing, may_fetch, boards_only=True), most=PAGES_A_CANDIDATE)
    threads = (link.url for link in listing.links if profile.patterns.rule_for(link.url, "thread"))
    samples = [found.page for found in map(fetcher.recall, threads) if found and found.page]
    return profile if _has_patterns(profile) and not looks_like_blog(listing, samples) else None


def _stored_near(fetcher: LearningFetcher, url: str) -> dict[str, Profile]:
    with fetcher.store.reading() as connection:
        return {row.id: Profile.from_dict(row.profile) for row in forums.on_host(connection, host_of(url))}


def _follow_move(
    fetcher: LearningFetcher, seed: Seed, new: Profile, entry: Page, stored: dict[str, Profile]
) -> Steps[None]:
    """A stored forum whose entry now leads here, or is gone while its name is here, has moved. It keeps its id."""
    if any(forum_id(old.entry) == forum_id(new.entry) for old in stored.values()):
        return
    for name, old in stored.items():
        is_namesake = bool(old.name) and old.name == new.name
        if is_namesake or old.patterns.allows(seed.url):
            answer = yield from fetcher.get(old.entry)
            leads_here = answer.page is not None and main_links(answer.page) == main_links(entry)
            if leads_here or (is_namesake and answer.problem is Problem.NOT_FOUND):
                yield Changes(name, forum=forums.profile_columns(new.to_dict()) | {"round_started": None})
                return


def _stored_forum(fetcher: LearningFetcher, url: str) -> Discovery:
    stored = list(_stored_near(fetcher, url).values())
    fitting = [profile for profile in stored if profile.patterns.allows(url)] or stored
    if len(fitting) != 1:
        detail = (
            f"refresh=cache needs the entry of a forum in this store, and {url} is none. 'ontoforum status' lists them."
        )
        return Discovery(url, outcome="bad_input", detail=detail)
    return Discovery(fitting[0].entry, fitting[0])


def _is_allowed(fetcher: LearningFetcher, scope: Scope, link: Link) -> bool:
    return fetcher.may_have(link.url) and not scope.excludes(link.label, link.url)


def _thread_urls(page: Page | None) -> list[str]:
    if page is None or page.kind != "thread":
        return []
    first = [link.url for link in page.pager if link.number == 1]
    title = letters(page.document.heading)
    selves = [link.url for link in page.links if letters(link.label) == title and not link.jumps]
    return [
        *selves[:1],
        *first[:1],
        *filter(None, [page.document.canonical]),
        without_session(page.url).partition("#")[0],
    ]


def _has_patterns(profile: Profile) -> bool:
    return any(profile.patterns.pages.values())


def _failure(entry: str, seed: Result, problems: Sequence[Result]) -> Discovery:
    for problem, outcome in CAUSES.items():
        # A site may well have a login page or a forbidden folder, and still be no forum.
        telling = (
            problems
            if seed.problem or problem in (Problem.CHALLENGE, Problem.RATE_LIMITED) or len(problems) > 1
            else []
        )
        if cause := next((result for result in telling if result.problem == problem), None):
            return Discovery(entry, outcome=outcome, detail=cause.detail)
    detail = f"the page itself gave: {seed.problem.replace('_', ' ')}" if seed.problem else ""
    return Discovery(entry, outcome="no_forum", detail=detail)
