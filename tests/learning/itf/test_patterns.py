"""Generalising URLs, and telling which of them are the same board or thread."""

# ruff: noqa: E501

import re

import pytest

from ontoforum.learning.itf.patterns import Patterns

SITE = "http://club.test"
SLUGS = ("wet-brakes", "top-10-tyres-of-2021", "hello", "2020-in-review", "ключ-на-15", "a.b-testing")
IDS = (4711, 98, 5023, 777, 120034, 6001)

# A thread, its second page, other spellings of it, and links that are no thread.
SHAPES = {
    "id": ("/t/{id}", "/t/{id}?page=2", [], ["/u/12", "/t/12/reply"]),
    "slug-dot-id": ("/threads/{slug}.{id}/", "/threads/{slug}.{id}/page-2", ["/threads/{id}/", "/threads/new.{id}/"], ["/members/a.3/", "/threads/a.3/latest"]),
    "routed-dot-id": ("/index.php?threads/{slug}.{id}/", "/index.php?threads/{slug}.{id}/page-2", ["/index.php?threads/{id}/"], ["/index.php?members/a.3/"]),
    "routed-path": ("/index.php?/topic/{id}-{slug}/", "/index.php?/topic/{id}-{slug}/page/2/", ["/index.php?/topic/{id}-new/"], ["/index.php?/profile/3-a/"]),
    "bare-query": ("/showthread.php?{id}-{slug}", "/showthread.php?{id}-{slug}/page2", ["/showthread.php?{id}"], ["/member.php?3-a"]),
    "query": ("/showthread.php?t={id}", "/showthread.php?t={id}&page=2", ["/showthread.php?s=0123456789abcdef0123456789abcdef&t={id}"], ["/showthread.php?t=3&goto=newpost", "/showthread.php?p=3"]),
    "offset": ("/viewtopic.php?f=2&t={id}", "/viewtopic.php?f=2&t={id}&start=15", ["/viewtopic.php?t={id}&f=9"], ["/viewtopic.php?f=2&t=3&view=print"]),
    "dotted-offset": ("/index.php?topic={id}.0", "/index.php?topic={id}.15", [], ["/index.php?topic=3.msg9", "/index.php?board=3.0"]),
    "slug-then-id": ("/t/{slug}/{id}", "/t/{slug}/{id}?page=2", ["/t/renamed/{id}"], ["/c/bikes/3", "/t/a/3/12"]),
    "id-then-slug": ("/discussion/{id}/{slug}", "/discussion/{id}/{slug}/p2", ["/discussion/{id}/renamed"], ["/discussion/comment/3/", "/profile/3/a"]),
    "id-dash-slug": ("/d/{id}-{slug}", "/d/{id}-{slug}?page=2", ["/d/{id}"], ["/u/ann", "/d/3-a/12"]),
    "numbered-file": ("/thread-{id}-1-1.html", "/thread-{id}-2-1.html", [], ["/forum-3-1.html", "/space-uid-3.html"]),
    "command": ("/forum.php?mod=viewthread&tid={id}&extra=page%3D1", "/forum.php?mod=viewthread&tid={id}&extra=page%3D1&page=2", ["/forum.php?mod=viewthread&tid={id}&extra=page%3D2"], ["/forum.php?mod=forumdisplay&fid=3"]),
    "marked-file": ("/{slug}-t{id}.html", "/{slug}-t{id}-s15.html", ["/renamed-t{id}.html"], ["/bikes-f3.html"]),
    "marker-first": ("/t{id}-{slug}", "/t{id}p25-{slug}", ["/t{id}-renamed"], ["/f3-bikes", "/u3"]),
    "under-board": ("/forum/3-bikes/{id}-{slug}", "/forum/3-bikes/{id}-{slug}?start=6", ["/forum/4-cars/{id}-{slug}"], ["/forum/3-bikes"]),
    "question": ("/questions/{id}/{slug}", "/questions/{id}/{slug}?page=2&tab=votes", ["/questions/{id}/renamed"], ["/questions/tagged/a", "/users/3/a"]),
    "slug": ("/topic/{slug}/", "/topic/{slug}/page/2/", [], ["/users/ann/"]),
    "hash": ("/d/3a9f{id:05x}", "/d/3a9f{id:05x}?after=eyJpZCI6OTl9", [], ["/by/4f3a9b"]),
    "commas": ("/read.php?3,{id}", "/read.php?3,{id},page=2", [], ["/list.php?3"]),
    "message-file": ("/messages/{id}.html", "/messages/{id}-2.html", [], ["/faq.html"]),
    "aspx": ("/Topic{id}.aspx", "/Topic{id}-2.aspx", [], ["/Forum3.aspx"]),
}  # fmt: skip
every_shape = pytest.mark.parametrize(("thread", "flip", "aliases", "others"), SHAPES.values(), ids=SHAPES)


def url(form, place):
    return SITE + form.format(id=IDS[place], slug=SLUGS[place])


def learned(thread, examples=4):
    patterns = Patterns(SITE + "/")
    patterns.learn("thread", [url(thread, place) for place in range(examples)])
    return patterns


@every_shape
def test_unseen_threads_match_and_each_has_its_own_key(thread, flip, aliases, others):
    patterns = learned(thread)
    urls = [url(thread, place) for place in range(len(IDS))]
    assert all(patterns.rule_for(it, "thread") for it in urls)
    assert len({patterns.key(it, "thread") for it in urls}) == len(IDS)
    assert [other for other in others if patterns.allows(SITE + other)] == []
    assert not patterns.allows(urls[0].replace("club", "other"))


@every_shape
def test_spellings_of_a_thread_share_its_key(thread, flip, aliases, others):
    patterns = learned(thread)
    spellings = [url(form, 4) for form in (thread, thread + "#p9", *aliases)]
    spellings.append(spellings[0].replace("http://", "https://www."))
    assert len({patterns.key(it, "thread") for it in spellings}) == 1


@every_shape
@pytest.mark.parametrize("example", range(4))
def test_one_page_flip_teaches_those_of_other_threads(thread, flip, aliases, others, example):
    patterns = learned(thread)
    patterns.learn_flip(patterns.flip_rule(url(flip, example), url(thread, example), "thread"), "thread")
    assert [url(flip, place) for place in range(len(IDS)) if not patterns.is_flip(url(flip, place), "thread")] == []
    assert [other for other in others if patterns.is_flip(SITE + other, "thread")] == []


@every_shape
def test_a_rule_from_one_thread_widens_without_changing_its_key(thread, flip, aliases, others):
    patterns = learned(thread, examples=1)
    key = patterns.key(url(thread, 0), "thread")
    patterns.learn("thread", [url(thread, place) for place in range(1, 4)])
    assert patterns.key(url(thread, 0), "thread") == key
    assert patterns.rule_for(url(thread, 4), "thread")


@every_shape
def test_regexes_have_one_open_wildcard_to_a_value_and_refuse_hostile_urls(thread, flip, aliases, others):
    patterns = learned(thread)
    patterns.learn_flip(patterns.flip_rule(url(flip, 0), url(thread, 0), "thread"), "thread")
    for rule in (*patterns.pages["thread"], *patterns.flips["thread"]):
        assert all(value.count("[^") <= 1 for value in re.split(r"/|&|\\\?", re.sub(r"\[\^.*?]", "[^]", rule.regex)))
    for filling in ("1", "-1", "1.", "a-", "-t1", "1,"):
        assert not patterns.allows(SITE + thread.partition("{")[0] + filling * (2000 // len(filling)) + "/x/y/z/?!")


def test_categories_and_boards_with_the_same_number_are_apart():
    patterns = Patterns(SITE + "/")
    for word in ("category", "forum"):
        patterns.learn("index", [f"{SITE}/{word}/{number}" for number in (1, 2)])
    assert patterns.key(f"{SITE}/category/1", "index") != patterns.key(f"{SITE}/forum/1", "index")


def test_threads_under_boards_of_any_depth():
    patterns = Patterns(SITE + "/forum/")
    paths = ["bikes/71-a", "cars/72-b-c", "bikes/old/73-d", "cars/new/74-e"]
    patterns.learn("thread", [f"{SITE}/forum/{path}" for path in paths])
    assert patterns.key(f"{SITE}/forum/boats/small/71-a", "thread") == patterns.key(f"{SITE}/forum/x/71-a", "thread")
