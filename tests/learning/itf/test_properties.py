"""Properties of URL handling that hold for any URL."""

from hypothesis import given, settings
from hypothesis import strategies as st

from ontoforum.learning.itf.patterns import LONGEST_URL, Patterns
from ontoforum.learning.profile import Profile
from ontoforum.urls.actions import is_action
from ontoforum.urls.normalize import address, is_file, locator, repeats_itself, split_locator, without_session

SITE = "http://club.test/"
SCRAPS = [
    *"/?&;,=.-_#%+*()[]\\|$^ ²٣é\n",
    "1",
    "42",
    "007",
    "t",
    "page",
    "a9f3c",
    "index.php",
    ".html",
    "%2F",
    "%ff",
    "sid=",
]
urls = st.lists(st.sampled_from(SCRAPS), max_size=10).map(lambda scraps: SITE + "".join(scraps))
many = settings(max_examples=100, deadline=None, derandomize=True)


@many
@given(urls)
def test_reducing_a_url(url):
    assert without_session(without_session(url)) == without_session(url)
    assert address(url + "#p9") == address(url)
    assert "".join(lead + value for lead, value in zip(*split_locator(locator(url)), strict=True)) == locator(url)
    assert {is_action(url), is_file(url), repeats_itself(url)} <= {True, False}


@many
@given(st.lists(st.lists(urls, min_size=1, max_size=4), min_size=1, max_size=3))
def test_what_was_learned_matches_and_survives_saving(batches):
    patterns = Patterns(SITE)
    for batch in batches:
        patterns.learn("thread", batch)
        assert [url for url in batch if not patterns.rule_for(url, "thread")] == []
    saved = Profile.from_dict(Profile(patterns).to_dict()).patterns
    assert [saved.key(url, "thread") for url in batches[0]] == [patterns.key(url, "thread") for url in batches[0]]


@many
@given(urls, urls)
def test_a_flip_rule_matches_its_example(owner, flip):
    patterns = Patterns(SITE)
    patterns.learn("thread", [owner])
    assert patterns.flip_rule(flip, owner, "thread").match(locator(flip))


def test_an_overlong_url_matches_nothing():
    patterns = Patterns(SITE)
    patterns.learn("thread", [f"{SITE}t/one-slug", f"{SITE}t/another"])
    assert patterns.allows(f"{SITE}t/{'a' * 2000}")
    assert not patterns.allows(f"{SITE}t/{'a' * LONGEST_URL}")
