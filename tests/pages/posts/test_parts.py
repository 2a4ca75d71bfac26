"""Bodies in several pieces, comments, names, and what else a post holds."""

from dataclasses import asdict

import pytest

from ontoforum import analyze_page
from ontoforum.learning.checks.samples import Sample
from ontoforum.learning.extractor import Extractor
from ontoforum.learning.itf.patterns import Patterns
from ontoforum.learning.profile import Profile
from ontoforum.pages.content.references import body_fields, typed_mentions
from ontoforum.pages.content.text import compose, lines_of_markup
from ontoforum.pages.layout.name_spans import leads_to_profile
from ontoforum.pages.page import Page
from ontoforum.urls.normalize import host_of
from tests.pages.skins import TALK, URL, framed

SITE = f"{URL.partition('//')[0]}//{host_of(URL)}"
TEXTS = [said.text for said in TALK]


def page(top="", **second):
    """A thread whose second post has another `body` or `name`, or something in its `head` or `below` its body."""
    posts = []
    for number, said in enumerate(TALK, 1):
        own = {"body": f'<span class="words">{said.text}</span>', "name": said.name, "head": "", "below": ""}
        own |= second if number == 2 else {}
        posts.append(
            f"""<div class="post" id="p{number}"><div class="by"><a class="author" href="/users/{said.name}">
            {own["name"]}</a> <time datetime="{said.at:%FT%T}">{said.at:%d %B %Y, %R}</time>{own["head"]}</div>
            <div class="main">{own["body"]}</div>{own["below"]}</div>"""
        )
    return framed(top + "".join(posts))


def by_template(html):
    extractor = Extractor(Profile(Patterns(URL)))
    extractor.learn([Sample(Page(page(), URL), URL)])
    read = Page(html, URL)
    extractor.learn([Sample(Page(page(), URL), URL), Sample(read, URL)])
    return extractor.read(read, extractor.locate(read))


def words(markup):
    return f'<span class="words">{TEXTS[1]} {markup}</span>'


either_way = pytest.mark.parametrize("read", [by_template, lambda html: analyze_page(html, URL).posts])


@either_way
def test_a_body_that_a_quotation_cuts_in_two_is_read_whole(read):
    quotation = "<table><tr><td><b>Marta wrote:</b></td></tr><tr><td>It squeals.</td></tr></table>"
    posts = read(page(body=f'<span class="words">Well,</span>{quotation}<span class="words">{TEXTS[1]}</span>'))
    post = posts[1]
    assert (post.text, [it.text for it in post.quotes]) == (f"Well,\n\n{TEXTS[1]}", ["It squeals."])
    assert not any(it.parent for it in posts)


@either_way
def test_comments_in_markup_of_their_own_are_posts(read):
    said = {"Ivo": "That worked for me as well, thank you.", "Una": "Mind the rim when you do that."}
    comments = "".join(
        f"""<li class="comment" id="c7{day}"><span class="copy">{text}</span> &ndash;
        <a class="user" href="/users/{name}">{name}</a> <span class="when">{day} June 2021, 10:00</span></li>"""
        for day, (name, text) in enumerate(said.items(), 1)
    )
    posts = read(page(below=f'<ul class="comments">{comments}</ul>'))
    assert [post.text for post in posts] == [*TEXTS[:2], *said.values(), *TEXTS[2:]]
    assert [(post.author, post.parent) for post in posts[1:4]] == [(TALK[1].name, None), ("Ivo", 1), ("Una", 1)]


def test_a_reply_that_is_pinned_above_the_opening_post_is_not_the_first():
    posts = "".join(
        f"""<div class="post" id="p70{number}"><a class="author" href="/users/{said.name}">{said.name}</a>
        {said.at:%d %B %Y, %R} <a href="#p70{number}">#{number}</a><div class="words">{said.text}</div></div>"""
        for number, said in zip((9, 1, 2, 3), (TALK[4], *TALK), strict=False)
    )
    assert [post.text for post in analyze_page(framed(posts), URL).posts] == [TEXTS[0], TEXTS[4], *TEXTS[1:3]]


@either_way
def test_a_name_that_a_cdn_has_masked_is_restored(read):
    code = bytes([9, *(byte ^ 9 for byte in b"C@t")]).hex()
    assert read(page(name=f'<span data-cfemail="{code}">[email protected]</span>'))[1].author == "C@t"


@pytest.mark.parametrize(
    ("path", "is_profile"), [("/author/7", True), ("/authoring/7", False), ("/accounting/7", False)]
)
def test_a_boards_name_may_only_begin_like_the_word_for_a_person(path, is_profile):
    assert leads_to_profile(path) is is_profile


def test_a_link_to_sign_in_is_no_name():
    html = page().replace('<a class="author" href=', '<a href="/user/login?to=x">Anmelden</a><b class="name" x=')
    assert "Anmelden" not in [post.author for post in analyze_page(html, URL).posts]


def test_links_and_mentions_are_those_of_the_authors_own_words():
    markup = """<a href="/guide?a=1&amp;b=2">a guide</a> by <a href="/users/7">Una Moe</a>, @ivo: http://w.test/a.
        Mail a@b.test<br><code>@media</code><blockquote>@bo <a href="/theirs">link</a></blockquote>"""
    post = by_template(page(body=words(markup)))[1]
    for lines in (post.lines, lines_of_markup(post.html, post.url)):
        fields = body_fields(compose(lines))
        assert [tuple(it.values()) for it in fields["links"]] == [
            (f"{SITE}/guide?a=1&b=2", "a guide"),
            ("http://w.test/a", "http://w.test/a"),
        ]
        assert fields["mentions"] == ["Una Moe"]
    assert typed_mentions(post.text, ["Ivo Brandt", "Bo", "Marta", None]) == ["Ivo Brandt"]


def test_files_are_attachments_and_pictures_but_no_smileys():
    shown = """<a href="/big/rim.jpg"><img src="/thumb/rim.jpg"></a><img src="/smilies/s.gif" alt=":)">
        <video><source src="/v/spin.mp4"></video>"""
    attached = '<div class="attachments"><a href="/get?id=4">sizes.pdf (3.1 kB)</a> 12 times</div>'
    posts = by_template(page(body=words(shown), below=attached))
    assert [tuple(asdict(file).values()) for post in posts for file in post.files] == [
        (f"{SITE}/big/rim.jpg", "rim.jpg", "image"),
        (f"{SITE}/v/spin.mp4", "spin.mp4", "video"),
        (f"{SITE}/get?id=4", "sizes.pdf", "attachment"),
    ]
    assert len(posts[1].files) == 3


POLLS = {
    "terms": "<dl><dt>Steel</dt><dd>11 (55%)</dd><dt>26</dt><dd>9 (45%)</dd></dl><p><b>Voters:</b> 20</p>",
    "table": "<table><tr><td>Steel<td>55%<td>[ 11 ]<tr><td>26<td>45%<td>[ 9 ]<tr><td>Total:<td>20</table>",
    "list": "<ul><li><b>Steel</b><i>11 votes</i><i>55.0%</i><li><b>26</b><i>9 votes</i><i>45.0%</i></ul>",
}


@pytest.mark.parametrize("results", POLLS.values(), ids=POLLS)
def test_a_poll_above_the_posts_goes_with_the_first(results):
    first, *others = by_template(page(top=f'<div id="poll"><h3>Which rim?</h3>{results}</div>'))
    assert first.poll.question == "Which rim?"
    assert [(option.text, option.votes) for option in first.poll.options] == [("Steel", 11), ("26", 9)]
    assert not any(post.poll for post in others)


@pytest.mark.parametrize("head", ['<a href="#p1">In reply to Marta</a>', 'in reply to <a href="?page=1#p1">Marta</a>'])
def test_a_post_may_say_which_it_answers(head):
    assert [post.answers for post in by_template(page(head=head))] == [None, "1", None, None, None]
