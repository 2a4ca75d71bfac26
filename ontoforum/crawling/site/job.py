"""The work on one host that is crawled as a plain site."""

from __future__ import annotations

from ontoforum.crawling.engine.fetcher import Steps
from ontoforum.crawling.engine.job import Work
from ontoforum.crawling.engine.messages import Fetch, Result
from ontoforum.crawling.forum.context import Context
from ontoforum.crawling.forum.discovery import CAUSES, Discovery
from ontoforum.crawling.forum.jobs import ForumJob
from ontoforum.crawling.forum.posts.delivery import Delivery
from ontoforum.crawling.options import Options
from ontoforum.crawling.site.crawl import SiteCrawl, page_problem
from ontoforum.focus.site import SiteFocus
from ontoforum.learning.itf.patterns import Patterns
from ontoforum.learning.links.learner import LinkLearner
from ontoforum.learning.profile import Profile, stable_id
from ontoforum.pages.article import SitePage
from ontoforum.pages.language import detect_language
from ontoforum.pages.page import Page
from ontoforum.seeds import Seed
from ontoforum.store.content import forums
from ontoforum.urls.normalize import origin_of, without_session
from ontoforum.urls.states import Problem


class SiteJob(ForumJob):
    """Crawls one host from its seeds, with no learning."""

    is_site = True

    def new_focus(self, options: Options) -> SiteFocus:
        return SiteFocus(super().new_focus(options))

    def work(self) -> Work:
        """The first seed that gives a page opens the site. The others are crawled like links."""
        if self.setup.options.refresh == "cache":
            advice = "refresh=cache is for forums, whose template can change. Choose new, all, or an age such as 30d."
            self.give_up(self.seeds[0], Discovery(self.seeds[0].url, outcome="bad_input", detail=advice), True)
            return
        for place, seed in enumerate(self.seeds):
            self.report.url = seed.url
            result = yield from self._fetch_seed(seed)
            problem = page_problem(result.page, SitePage(result.page)) if result.page else result.problem
            if result.page and not problem:
                url = without_session(result.page.url).partition("#")[0]
                self.fetcher.keep(url, result)
                # Where the first seed has moved to another host, so have the others.
                others = [origin_of(url) + "/" + "".join(it.url.split("/", 3)[3:]) for it in self.seeds[place + 1 :]]
                yield from self.run(LinkLearner(self._profile(url, result.page)), [url, *others])
                return
            self.give_up(seed, _failure(seed, problem or Problem.NOT_A_PAGE, result.detail), keep_pages=True)

    def id_of(self, profile: Profile) -> str:
        """One for a host, whichever of its pages is the seed, and never that of a forum on it."""
        return stable_id("site", profile.patterns.host)

    def new_crawl(self, context: Context, delivery: Delivery) -> SiteCrawl:
        return SiteCrawl(context, delivery, self.setup)

    def _fetch_seed(self, seed: Seed) -> Steps[Result]:
        result = yield Fetch(seed.url, is_seed=True)
        assert result is not None
        if result.problem is Problem.UNREACHABLE and seed.scheme_guessed:
            scheme, rest = seed.url.split(":", 1)
            retried = yield Fetch(f"{'http' if scheme == 'https' else 'https'}:{rest}", is_seed=True)
            if retried and retried.problem is not Problem.UNREACHABLE:
                return retried
        return result

    def _profile(self, url: str, page: Page) -> Profile:
        document = page.document
        language = detect_language(document.visible_text, document.language)
        profile = Profile(Patterns(url), document.heading or None, language)
        with self.setup.store.reading() as connection:
            stored = forums.load(connection, self.id_of(profile))
        return Profile.from_dict(stored.profile) if stored else profile


def _failure(seed: Seed, problem: Problem, detail: str) -> Discovery:
    if problem in CAUSES:
        return Discovery(seed.url, outcome=CAUSES[problem], detail=detail)
    advice = f"{seed.url} gave no web page ({problem.replace('_', ' ')}). Start from a page that a browser shows."
    return Discovery(seed.url, outcome="bad_input", detail=advice)
