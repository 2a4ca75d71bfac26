import json

import pytest

from ontoforum.errors import UserError
from ontoforum.learning.itf.patterns import Patterns
from ontoforum.learning.profile import Profile, forum_id
from ontoforum.learning.template.induction import induce
from ontoforum.pages.page import Page
from tests.pages.skins import TALK, URL, thread_page

ENTRY = "http://club.test/forum/"


@pytest.fixture(scope="module")
def saved():
    patterns = Patterns(ENTRY)
    patterns.learn("index", [f"{ENTRY}board/{number}" for number in (1, 2)])
    patterns.learn("thread", [URL, f"{ENTRY}thread/12"])
    patterns.learn_flip(patterns.flip_rule(f"{URL}?page=2", URL, "thread"), "thread")
    page = Page(thread_page("punbb"), URL)
    template = induce([page], [page.post_parts])
    return json.loads(json.dumps(Profile(patterns, "Club", "en", "dmy", template, tree_links=["x"]).to_dict()))


def test_a_saved_profile_works_as_it_did(saved):
    profile = Profile.from_dict(saved)
    assert profile.to_dict() == saved
    assert profile.patterns.key(f"{ENTRY}thread/99", "thread") == "99"
    assert profile.patterns.is_flip(f"{ENTRY}thread/99?page=5", "thread")
    parts = profile.template.locate(Page(thread_page("punbb"), URL).document)
    assert [part.author for part in parts] == [said.name for said in TALK]


def test_a_released_profile_with_its_ignored_groups_loads(saved):
    assert Profile.from_dict(saved | {"ignored": ["/u/* at /body/p"]}).to_dict() == saved


def test_a_bare_regex_is_a_rule():
    profile = Profile.from_dict({"entry": ENTRY, "patterns": {"thread": [r"/t/(?P<id>\d+)"]}})
    assert profile.patterns.key("http://club.test/t/5", "thread") == "5"


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"entry": "club.test"}, "'entry' must be an http"),
        ({"entyr": ENTRY}, "no field 'entyr'"),
        ({"date_order": "dd/mm"}, "dmy, mdy, ymd"),
        ({"date_order": []}, "dmy, mdy, ymd"),
        ({"language": 3}, "'language' must be text"),
        ({"edited": "yes"}, "true or false"),
        ({"tree_links": "x"}, "list of texts"),
        ({"patterns": []}, "must be an object"),
        ({"patterns": {"threads": []}}, "no pattern kind 'threads'"),
        ({"patterns": {"thread": "/t/1"}}, "must be a list"),
        ({"patterns": {"thread": [{"examples": []}]}}, "needs a 'regex'"),
        ({"patterns": {"thread": ["/t/(1"]}}, r"regex '/t/\(1' is not valid"),
        ({"template": {"body": "div"}}, "template is not valid"),
        ({"template": {"body": ["div[["]}}, "not valid CSS"),
        ({"template": {"body": ["div"], "author": [{"near": "a"}]}}, "template is not valid"),
        ({"template": {"body": ["div"], "date": [{"before": "a", "within": float("inf")}]}}, "template is not valid"),
    ],
)
def test_a_bad_edit_is_named(saved, edit, message):
    with pytest.raises(UserError, match=message):
        Profile.from_dict(saved | edit)


def test_an_id_group_that_matches_nothing_does_not_merge_threads():
    patterns = Profile.from_dict({"entry": ENTRY, "patterns": {"thread": [r"/t/(?P<id>\d*)[a-z]*"]}}).patterns
    assert patterns.key("http://club.test/t/a", "thread") != patterns.key("http://club.test/t/b", "thread")


def test_a_forums_id_does_not_depend_on_the_spelling_of_its_entry():
    assert forum_id(ENTRY) == forum_id("https://www.club.test/forum/index.php") != forum_id("http://club.test/")
