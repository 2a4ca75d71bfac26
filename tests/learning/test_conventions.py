"""The forum's own words, signatures and notes on names, as many posts show them."""

import re
from random import Random

import pytest

from ontoforum.learning.conventions import Conventions, Evidence
from ontoforum.pages.content.text import compose, lines_of_markup

URL = "http://club.test/t/1"
NAMES = ("Ann", "Bo", "Cy", "Di")
TOPICS = ("spokes", "chains", "saddles", "lamps")
CHATTER = [(f"Rider{n}", f"Fine day<br>for ride number {n}, lap {lap}") for n in range(40) for lap in range(3)]


def conventions(posts):
    evidence = Evidence()
    for author, markup in posts:
        evidence.observe(author, lines_of_markup(markup, URL))
    return evidence.conventions(Conventions(), is_whole=True)


def texts(posts, others=()):
    """The posts' texts, which have to be the same in whatever order the posts were seen."""
    everything = [*posts, *others]
    learned = conventions(everything)
    assert all(conventions(Random(seed).sample(everything, len(everything))) == learned for seed in range(5))
    assert Conventions.from_columns(*learned.columns().values()) == learned
    return [compose(lines_of_markup(markup, URL), learned.boilerplate, author).text for author, markup in posts]


FORUMS_OWN = {
    "reply-line": '<div class="ref">Svar till {name}</div>{own}',
    "neighbours": '{own}<div class="around"><a href="http://club.test/t/{n}">‹ All about {own}</a></div>',
    "caption": '{own}<dl class="file"><dd>my {own}.png ({n}.5 KiB) visad {n}1 gånger</dd></dl>',
    "bare-caption": '{own}<br><a href="http://club.test/f/{n}">{own}.zip</a> (Storlek: {n}2 KB / Hämtningar: {n})',
    "spoiler-button": "<details><summary>Spoiler</summary>{own}</details>",
    "list-footer": "<pre>{own}\n-------- del 2 --------\nEn bilaga togs bort\nURL: http://club.test/{n}</pre>",
}


@pytest.mark.parametrize("markup", FORUMS_OWN.values(), ids=FORUMS_OWN)
def test_words_that_several_authors_have_in_one_place_are_the_forums(markup):
    posts = [(name, markup.format(name=name, own=TOPICS[n], n=n)) for n, name in enumerate(NAMES)]
    assert texts(posts) == list(TOPICS)
    assert texts([("Ann", markup) for _, markup in posts]) != list(TOPICS)


AUTHORS_OWN = {
    "no-place": "{own}<p>Thanks all</p>",
    "among-prose": '<p class="x">{own} a</p><p class="x">b {own}</p><p class="x">Thanks all</p>',
    "link-elsewhere": '{own}<div class="card"><a href="http://else.test/{own}">Thanks all</a></div>',
    "bare-address": '{own}<div class="link">https://www.else.test/{own} Thanks all</div>',
    "button-word-elsewhere": '{own}<ul><li><a href="http://else.test/{own}">Website</a></li></ul>Thanks all',
    "link-in-the-middle": '{own}<div class="card"><a href="/t/{own}">On {own}</a></div>a<br>b<br>c<br>Thanks all',
    "code": '{own}<div class="box"><code>Thanks all</code></div>',
}


@pytest.mark.parametrize("markup", AUTHORS_OWN.values(), ids=AUTHORS_OWN)
def test_authors_may_say_the_same(markup):
    posts = [(name, markup.format(own=topic)) for name, topic in zip(NAMES, TOPICS, strict=True)]
    assert [text.split() for text in texts(posts)] == [
        re.sub("<[^>]*>", " ", it).replace("Website", "- Website").split() for _, it in posts
    ]


def signed(name, times=3, rule=""):
    return [(name, f"{topic}<br>{rule}{name}'s tourer of 1987<br>and a shed full of parts") for topic in TOPICS[:times]]


def test_the_same_closing_lines_under_each_post_are_a_signature_where_others_have_one_too():
    assert texts(signed("Ann", 2), [*signed("Bo"), *signed("Cy")]) == list(TOPICS[:2])


KEPT = {
    "nobody-else-signs": (signed("Ann"), []),
    "few-others-sign": (signed("Ann"), [*signed("Bo"), *CHATTER]),
    "a-double-post": (signed("Ann", 1) * 3, [*signed("Bo"), *signed("Cy")]),
    "under-few-posts": (signed("Ann"), [*signed("Bo"), *signed("Cy"), *(("Ann", it) for it in TOPICS)]),
    "a-rule-that-nobody-else-draws": (signed("Ann", 1, "--<br>"), CHATTER),
}


@pytest.mark.parametrize(("posts", "others"), KEPT.values(), ids=KEPT)
def test_closing_lines_stay_without_good_evidence(posts, others):
    assert all(text.endswith("shed full of parts") for text in texts(posts, others))


def test_under_the_forums_rule_any_signature_goes_and_a_typed_name_above_it_stays():
    rule = "Ann<br>" + 17 * "_" + "<br>"
    posts = [*signed("Ann", 2, rule), *signed("Bo", 1, rule + 9 * "line<br>")]
    assert texts(posts) == ["spokes\nAnn", "chains\nAnn", "spokes\nAnn"]


MARKS = {"dashes": "{}<br>-----<br>{}", "dash": "{}<p>—</p>{}", "hr": "{}<hr>{}", "box": '{}<div class="x">{}</div>'}


@pytest.mark.parametrize("markup", MARKS.values(), ids=MARKS)
def test_a_mark_under_which_regulars_repeat_themselves_sets_off_a_newcomers_signature_too(markup):
    regulars = [(name, markup.format(topic, f"{name}'s tourer of 1987")) for name in NAMES[:3] for topic in TOPICS[:2]]
    newcomer = [("Ed", markup.format("pumps", "Ride safe"))]
    assert texts(newcomer, [*regulars, *CHATTER]) == ["pumps"]
    assert texts(newcomer, [*regulars[2:], *CHATTER])[0].endswith("Ride safe")
    dividing = [(f"Rider{n}", markup.format("First", f"{topic} {n}")) for n in range(2) for topic in TOPICS]
    assert texts(newcomer, [*regulars, *dividing, *CHATTER])[0].endswith("Ride safe")


def test_a_signature_that_an_author_of_many_posts_has_changed_counts_the_same_in_any_order():
    def posts(name, changed):
        return [(name, f"Lap {lap}<hr>{name}'s tourer of {1987 + (lap < changed)}") for lap in range(90)]

    others = [*posts("Ann", 0), *posts("Bo", 0), *posts("Cy", 29)]
    assert texts([("Ed", "pumps<hr>Ride safe")], others) == ["pumps"]


def test_a_note_after_several_names_is_the_forums():
    learned = conventions([(f"{name} ({note})", "Hi") for name in NAMES for note in ("not checked", "UK")])
    assert [learned.author(it) for it in ("Ed (not checked)", "Ed (UK)", None)] == ["Ed", "Ed (UK)", None]


def test_a_label_stays_open_for_new_evidence_that_has_not_met_it():
    doubts = Evidence().observe("Ann", lines_of_markup('<p>Fine day</p><div class="thanks">Thanked by Bo</div>', URL))
    labels = [doubt for doubt in doubts if doubt[0] == "label"]
    assert labels
    assert all(map(Evidence().is_open, labels))
