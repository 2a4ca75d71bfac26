"""What is derived from the table of evidence, and what of it is stored."""

import json
from itertools import permutations

import pytest

from ontoforum.learning.itf.patterns import Patterns
from ontoforum.learning.links.evidence import Example, Lead, Outcome, Table
from ontoforum.learning.links.learner import LinkLearner
from ontoforum.learning.links.redirects import Redirects
from ontoforum.learning.profile import Profile
from tests.crawling.forums import query
from tests.learning.links.sites import ORIGIN, THREADS, Site, saved, with_boards
from tests.offline import crawl, stored_posts
from tests.synthetic import generate_plain


def lead_to(learner, path, *others):
    links = [Example(ORIGIN + it, it, "", 2) for it in (path, *others)]
    return Lead(learner.table.add("boards", path.rstrip("0123456789"), "/body/ul/li", links), links[0])


def regexes(learner, role):
    return [rule.regex for rule in learner.profile.patterns.pages[role]]


def test_the_order_of_the_evidence_leaves_no_trace():
    seen = [("/f/1", Outcome.LISTING), ("/c/7", Outcome.LISTING), ("/t/5", Outcome.THREAD), ("/t/9", Outcome.THREAD)]
    profiles = set()
    for order in permutations(seen):
        learner = LinkLearner(Profile(Patterns(ORIGIN + "/")))
        for path, outcome in order:
            learner.record(lead_to(learner, path), outcome)
        profiles.add((*regexes(learner, "index"), *regexes(learner, "thread")))
    assert profiles == {(r"/c/(?P<id>\d+)", r"/f/(?P<id>\d+)", r"/t/(?P<id>\d+)")}


@pytest.mark.parametrize("is_saved", [False, True])
def test_a_regex_goes_when_its_evidence_turns_and_comes_back_with_it(is_saved):
    learner = LinkLearner(Profile(Patterns(ORIGIN + "/")))
    learner.record(lead_to(learner, "/tag/1", "/tag/2"), Outcome.LISTING)
    if is_saved:
        learner, table = LinkLearner(learner.profile), json.dumps(learner.to_dict())
        learner.load(json.loads(table))
    for number in (3, 4):
        learner.record(lead_to(learner, f"/tag/{number}"), Outcome.COPY)
    assert regexes(learner, "index") == []
    learner.record(lead_to(learner, "/tag/5"), Outcome.LISTING)
    assert regexes(learner, "index") == [r"/tag/(?P<id>\d+)"]


def test_a_regex_stays_wide_enough_for_the_lists_that_were_read_by_it():
    learner = LinkLearner(Profile(Patterns(ORIGIN + "/")))
    lead_to(learner, "/june/8", "/june/9").group.is_list = True
    learner.record(lead_to(learner, "/may/1", "/may/2"), Outcome.THREAD)
    assert regexes(learner, "thread") == [r"/[^/?]+/(?P<id>\d+)"]


def test_an_edited_profile_is_left_as_it_stands():
    learner = LinkLearner(Profile.from_dict({"entry": ORIGIN, "edited": True, "patterns": {"thread": ["/x/.+"]}}))
    learner.record(lead_to(learner, "/t/1", "/t/2"), Outcome.THREAD)
    assert regexes(learner, "thread") == ["/x/.+"]


def test_the_links_that_a_released_store_has_tried_are_not_tried_again():
    def group(name, tried):
        fields = {"hope": "boards", "shape": f"/{name}", "place": "/body/p", "seen": 1, "has_yielded": False}
        return fields | {"examples": [[f"{ORIGIN}/{name}", name, "", 2.0]], "tried": tried}

    groups = [group("about", [f"{ORIGIN}/about"]), group("archive", [])]
    table = Table().load({"groups": groups, "untried": 1, "sitemap": None})
    assert [it.shape for it in table.groups() if it.is_open()] == ["/archive"]


def test_the_stored_table_has_no_members_name_and_no_threads_title(tmp_path):
    forum = generate_plain(urls="slug", sidebar=True, counts="none")
    crawl(forum, tmp_path, forum.start_url("thread"))
    table = json.dumps(saved(tmp_path, "unexplained")).lower()
    words = {post.author for thread in forum.threads for post in thread.posts} | {it.title for it in forum.threads}
    assert "examples" in table
    assert [it for it in words if it.lower() in table or it.lower().replace(" ", "-") in table] == []


@pytest.mark.parametrize(
    ("asked", "landed"),
    [
        ("http://a.test/t/{slug}/{id}", "http://a.test/t/{slug}/{id}/"),
        ("http://a.test/{slug}-tp{id}.html", "http://a.test/{slug}-td{id}.html"),
        ("http://a.test/t/{slug}/{id}", "https://www.a.test/t/{slug}/{id}"),
        ("http://a.test/t.php?t={id}", "http://a.test/t.php?t={id}&page=1"),
    ],
)
def test_a_redirect_that_was_the_same_twice_is_foreseen(asked, landed):
    redirects, new = Redirects(), {"slug": "top-tips", "id": 4711}
    for slug, number in (("wet-brakes", 7), ("pump", 12)):
        assert redirects.destination("thread", asked.format(**new)) == asked.format(**new)
        redirects.note("thread", *(it.format(slug=slug, id=number) for it in (asked, landed)))
    assert redirects.destination("thread", asked.format(**new)) == landed.format(**new)


def test_a_redirect_to_each_threads_own_slug_is_not():
    redirects = Redirects()
    for slug, number in (("wet-brakes", 7), ("pump", 12), ("saddles", 13)):
        redirects.note("thread", f"http://a.test/t/{number}", f"http://a.test/t/{number}/{slug}")
    assert redirects.destination("thread", "http://a.test/t/14") == "http://a.test/t/14"


def test_a_constant_redirect_is_followed_only_while_learning_and_changes_no_id(tmp_path):
    direct = with_boards(lambda it: f"/t/{it.id}")
    moved = {path: path + "/" for path in direct if path.startswith("/t/") and path != f"/t/{THREADS[-1].id}"}
    site = Site({moved.get(path, path): html for path, html in direct.items()}, moved)
    crawl(site, tmp_path / "moved")
    crawl(Site(direct), tmp_path / "direct")
    assert sum(path in moved for path in site.asked) <= 4 < len(moved) / 4
    ids = [[post["id"] for post in stored_posts(tmp_path / name)] for name in ("moved", "direct")]
    assert ids[0] == ids[1] != []
    urls = [query(tmp_path / name, "SELECT url FROM urls ORDER BY url") for name in ("moved", "direct")]
    assert urls[0] == urls[1]
