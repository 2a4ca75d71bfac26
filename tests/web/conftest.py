from contextlib import ExitStack, closing

import pytest

from ontoforum.web.app import create_app
from ontoforum.web.site import Site
from tests.commands import FULL_SPEED
from tests.offline import crawl
from tests.synthetic import generate
from tests.web.visitor import TRAITS, Visitor


@pytest.fixture(scope="session")
def forum():
    return generate(3, **TRAITS)


@pytest.fixture(scope="session")
def crawled(forum, tmp_path_factory):
    """A store that no test changes."""
    folder = tmp_path_factory.mktemp("crawled")
    assert crawl(forum, folder, ontology="health").report.outcome == "finished"
    return folder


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
