from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import expect

from ontoforum.web.app import create_app
from ontoforum.web.site import Site
from tests.commands import FULL_SPEED
from tests.offline import crawl
from tests.synthetic import generate
from tests.web.serving import CHROMIUM, chromium, serving
from tests.web.visitor import TRAITS, Visitor

PATIENCE = 20_000  # ms


@pytest.fixture(scope="session")
def forum():
    return generate(3, **TRAITS)


@pytest.fixture(scope="session")
def crawled(forum, tmp_path_factory):
    """A store that no test changes."""
    folder = tmp_path_factory.mktemp("crawled")
    assert crawl(forum, folder, ontology="health").report.outcome == "finished"
    return folder


@pytest.fixture(scope="module")
def server(crawled):
    with serving(crawled) as server:
        yield server


@pytest.fixture
def visit():
    with ExitStack() as sites:

        def visitor_of(folder, settings=FULL_SPEED[1::2], **options):
            site = sites.enter_context(closing(Site(folder, settings=settings, **options)))
            return Visitor(site, create_app(site).test_client())

        yield visitor_of


@pytest.fixture
def visitor(visit, crawled):
    return visit(crawled)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A tab, with what its pages have `said` and which addresses they have `asked` for."""
    with closing(browser.new_context()) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        page.said, page.asked = [], []
        page.on("console", lambda message: page.said.append(message.text))
        page.on("request", lambda request: page.asked.append(request.url))
        yield page
