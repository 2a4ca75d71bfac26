"""Posts and bylines in markup that the analysis was not built on."""

from dataclasses import replace
from datetime import timedelta

import pytest

from ontoforum import analyze_page
from ontoforum.crawling.forum.posts.rows import post_rows
from ontoforum.learning.checks.samples import Sample
from ontoforum.learning.conventions import Conventions, Evidence
from ontoforum.learning.extractor import Extractor
from ontoforum.learning.itf.patterns import Patterns
from ontoforum.learning.profile import Profile
from ontoforum.pages.page import Page
from tests.pages.older_skins import OLDER_SKINS
from tests.pages.skins import SKINS, TALK, URL, thread_page

UNDATED = {"flarum-noscript"}
every_skin = pytest.mark.parametrize("skin", SKINS)


def told(posts):
    return [(post.author, post.date and post.date[:10], post.text, post.quotes) for post in posts]


def truth(skin, talk):
    return [(said.name, None if skin in UNDATED else f"{said.at:%F}", said.text, ()) for said in talk]


def threads_of(*talks):
    """The talks, each with words and hours of its own."""
    return [
        [
            replace(
                said,
                text=f"{word}. {said.text} So much for {word}.",
                at=said.at + timedelta(days=9 * number, hours=place),
            )
            for place, said in enumerate(talk)
        ]
        for number, (word, talk) in enumerate(
            zip(("Rims", "Hubs", "Forks", "Cranks", "Bells", "Racks", "Locks"), talks, strict=True)
        )
    ]


@every_skin
@pytest.mark.parametrize("count", [5, 2, 1])
def test_a_page_gives_each_authors_own_words_and_date(skin, count):
    page = analyze_page(thread_page(skin, TALK[:count]), URL)
    assert told(page.posts) == truth(skin, TALK[:count])


@every_skin
def test_a_template_from_members_posts_is_extended_to_a_guests(skin):
    members = [said for said in TALK if not said.is_guest]
    talks = threads_of(members, members[1:], members[:2], members[2:], TALK, TALK[:1], TALK[2:3])
    samples = [Sample(Page(thread_page(skin, talk), URL), str(number)) for number, talk in enumerate(talks)]
    extractor = Extractor(Profile(Patterns(URL)))
    extractor.learn(samples[:4])
    extractor.learn(samples, keeps_standing=True)
    for sample, talk in zip(samples, talks, strict=True):
        assert told(extractor.read(sample.page, extractor.locate(sample.page))) == truth(skin, talk)


@pytest.mark.parametrize("skin", OLDER_SKINS)
def test_a_forum_gives_each_authors_own_words_where_one_page_cannot(skin):
    members = [*(said for said in TALK if not said.is_guest), replace(TALK[4], name="Tove")]
    talks = threads_of(members, members[1:], members[:2], members[3:], TALK, TALK[:1], TALK[2:3])
    pages = [Page(thread_page(skin, talk), URL) for talk in talks]
    extractor, evidence = Extractor(Profile(Patterns(URL))), Evidence()
    extractor.learn([Sample(page, str(number)) for number, page in enumerate(pages)])
    found = [extractor.read(page, extractor.locate(page)) for page in pages]
    for post in (post for posts in found for post in posts):
        evidence.observe(post.author, post.lines)
    learned = evidence.conventions(Conventions(), is_whole=True)
    rows = [(it.author, it.date[:10], it.text) for posts in found for it in post_rows("thread", posts, learned)]
    assert rows == [(said.name, f"{said.at:%F}", said.text) for talk in talks for said in talk]


@every_skin
def test_quotations_are_kept_apart(skin):
    quoting = f"</p><blockquote><cite>Marta wrote:</cite>{TALK[0].text}</blockquote><p>{TALK[1].text}"
    posts = analyze_page(thread_page(skin, [TALK[0], replace(TALK[1], text=quoting), *TALK[2:]]), URL).posts
    assert [post.text for post in posts] == [said.text for said in TALK]
    assert [(quote.author, quote.text) for post in posts for quote in post.quotes] == [("Marta", TALK[0].text)]


@pytest.mark.parametrize("skin", [skin for skin in SKINS if skin not in UNDATED])
def test_every_post_has_its_own_number_and_url(skin):
    posts = analyze_page(thread_page(skin), URL).posts
    numbers = [str(n if skin == "discourse-crawler" else 90210 + 7 * n) for n in range(1, len(TALK) + 1)]
    assert [post.key for post in posts] == numbers
    assert all(number in post.url for number, post in zip(numbers, posts, strict=True))
