import json
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import select, update

from ontoforum.pages.content.redact import names_in, without_quotes
from ontoforum.store import compaction
from ontoforum.store.content.page_cache import decompress
from ontoforum.store.database import Store
from ontoforum.store.forget import plan
from ontoforum.store.schema import pages, revisions
from ontoforum.store.sql import timestamp
from tests.archives.importing import import_, words_of
from tests.commands import ontoforum
from tests.exports.exporting import command, export
from tests.offline import crawl, stored_posts
from tests.synthetic import Quote, generate
from tests.web.conftest import visit  # noqa: F401

pytestmark = pytest.mark.slow

SECRET = "My neighbour Quillfeather keeps seventeen ferrets in the cellar."
EARLIER = "Zanzibarish was the word that I should never have written here."


def forget(folder, *options):
    result = command("forget", folder, "--yes", "--json", *options)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def cached(folder):
    with Store(folder) as store, store.reading() as connection:
        return [decompress(body) for body in connection.scalars(select(pages.c.body))]


def traces(folder, *words):
    """The words that are anywhere in the folder's files or in the cached pages."""
    data = b"".join([*cached(folder), *(path.read_bytes() for path in folder.rglob("*") if path.is_file())]).lower()
    return [word for word in words if word.lower().encode() in data]


def places(posts):
    return [(post["id"], post["position"], post["status"], post["revision"], post["text"]) for post in posts]


def assert_update_changes_nothing(forum, folder):
    before = stored_posts(folder)
    counts = crawl(forum, folder, refresh="all").report.counts
    assert places(stored_posts(folder)) == places(before)
    assert (counts["posts/new"], counts["posts/changed"], counts["posts/deleted"]) == (0, 0, 0)


def longest_thread(forum):
    return max(forum.threads, key=lambda thread: len(thread.posts))


@pytest.fixture
def forum():
    return generate(1, quotes="cite", language="en")


@pytest.mark.parametrize("position", [1, 6, 7], ids=["repeated-opening", "end-of-page", "start-of-page"])
def test_a_post_goes_with_its_revisions_and_quotations_and_stays_away(forum, tmp_path, position):
    thread = longest_thread(forum)
    forum.edit_post(thread, position, EARLIER)
    crawl(forum, tmp_path)
    forum.edit_post(thread, position, SECRET)
    forum.add_reply(thread, "That is a lot.").parts.insert(0, Quote(None, SECRET[3:50]))
    crawl(forum, tmp_path, refresh="all")
    before, pages_before = stored_posts(tmp_path), len(cached(tmp_path))
    (post,) = (post for post in before if post["text"] == SECRET)
    assert len(traces(tmp_path, "Quillfeather", "Zanzibarish")) == 2

    with Store(tmp_path):  # while another program has it open, closing does not empty the log
        removed = forget(tmp_path, "--post", post["url"])
        assert traces(tmp_path, "Quillfeather", "Zanzibarish", "uillfeath") == []
    assert removed["posts"] == 1
    assert removed["pages"] < pages_before / 4
    assert removed["redacted_pages"] > 0
    assert places(stored_posts(tmp_path)) == places([other for other in before if other is not post])

    assert_update_changes_nothing(forum, tmp_path)
    other = next(other for other in forum.threads if other is not thread)
    forum.add_reply(other, "Did you see this?").parts.insert(0, Quote(None, SECRET))
    forum.add_reply(thread, "The last word.")
    fed = {post["text"]: post for post in crawl(forum, tmp_path).items}
    assert fed["The last word."]["position"] == len(thread.posts)
    assert fed["Did you see this?"]["quotes"] == []
    assert "Did you see this?" in fed["Did you see this?"]["html"]
    assert traces(tmp_path, "Quillfeather") == []
    assert "No posts match" in command("search", tmp_path, "ferrets").stderr


@pytest.mark.parametrize(("seed", "quotes"), [(1, "cite"), (3, "header"), (5, "box"), (7, "aside")])
def test_an_author_goes_with_name_and_words_and_later_posts(tmp_path, seed, quotes):
    forum = generate(seed, quotes=quotes, language="en", signatures="unmarked")
    crawl(forum, tmp_path)
    before = stored_posts(tmp_path)
    credited = (name for post in before for quote in post["quotes"] for name in names_in(quote))
    name = next(name for name in credited if not name.isalpha())  # a plain one is also a word of the prose
    own = [post for post in before if post["author"] == name]
    words = [post["text"][:45] for post in own if len(post["text"].partition("\n")[0]) > 45]

    assert forget(tmp_path, "--author", name)["posts"] == len(own)
    assert traces(tmp_path, name, *words) == []
    assert places(stored_posts(tmp_path)) == places([post for post in before if post not in own])
    assert any(post["quotes"] for post in stored_posts(tmp_path))

    forum.add_reply(longest_thread(forum), SECRET, name)
    forum.add_thread(forum.boards[0], "Where the wombats sleep", text=SECRET, author=name)
    assert_update_changes_nothing(forum, tmp_path)
    assert traces(tmp_path, name, "Quillfeather", *words) == []
    assert "wombats" not in command("export", tmp_path).stdout


def test_a_thread_is_not_even_fetched_again(forum, tmp_path):
    crawl(forum, tmp_path)
    thread = longest_thread(forum)
    own = [post for post in stored_posts(tmp_path) if post["title"] == thread.title]
    removed = forget(tmp_path, "--thread", forum.page_url(thread, 2))
    assert (removed["threads"], removed["posts"]) == (1, len(own))
    assert traces(tmp_path, thread.title) == []
    forum.add_reply(thread, SECRET)
    assert thread.url not in crawl(forum, tmp_path, refresh="all").asked
    crawl(forum, tmp_path, thread.url)
    assert traces(tmp_path, thread.title, "Quillfeather", own[0]["text"][:40]) == []


def test_a_forum_is_refused_until_it_is_allowed_again(forum, tmp_path):
    other = generate(3, quotes="cite", language="en", origin="http://other.test")
    crawl(other, tmp_path)
    others, other_pages = stored_posts(tmp_path), cached(tmp_path)
    first = crawl(forum, tmp_path).items
    forget(tmp_path, "--author", first[0]["author"], "--forum", "forum.test")
    forget(tmp_path, "--forum", "forum.test")
    assert "forget --allow" in crawl(forum, tmp_path).report.problem
    assert (stored_posts(tmp_path), cached(tmp_path)) == (others, other_pages)
    assert traces(tmp_path, first[-1]["text"][:40], first[-1]["title"]) == []

    assert command("forget", tmp_path, "--allow", forum.entry).exit_code == 0
    again = crawl(forum, tmp_path).items
    assert sorted(places(again)) == sorted(places(post for post in first if post["author"] != first[0]["author"]))


def test_quotations_leave_earlier_revisions_too(forum, tmp_path):
    thread = longest_thread(forum)
    forum.edit_post(thread, 2, SECRET)
    forum.add_reply(thread, "Really?").parts.insert(0, Quote(None, SECRET))
    crawl(forum, tmp_path)
    forum.edit_post(thread, len(thread.posts), "Never mind.").parts[:-1] = []
    crawl(forum, tmp_path, refresh="all")
    forget(tmp_path, "--post", next(post["id"] for post in stored_posts(tmp_path) if post["text"] == SECRET))
    with Store(tmp_path) as store, store.reading() as connection:
        assert connection.execute(select(revisions.c.text, revisions.c.quotes)).all() == [("Really?", [])]
    assert traces(tmp_path, "Quillfeather") == []


def test_old_pages_go_and_their_posts_stay(forum, tmp_path):
    crawl(forum, tmp_path)
    before, count = stored_posts(tmp_path), len(cached(tmp_path))
    with Store(tmp_path) as store, store.writing() as connection:
        long_ago = timestamp(datetime.now(UTC) - timedelta(days=31))
        connection.execute(update(pages).where(pages.c.number <= 5).values(fetched_at=long_ago))
    assert forget(tmp_path, "--pages-older-than", "30d")["pages"] == 5
    assert (stored_posts(tmp_path), len(cached(tmp_path))) == (before, count - 5)


def test_nothing_is_removed_by_accident(forum, tmp_path):
    crawl(forum, tmp_path)
    before = stored_posts(tmp_path)
    for options, answer, message in [
        ([], "y\n", "Name one thing"),
        (["--forum", "forum.test", "--post", "x"], "y\n", "Name one thing"),
        (["--forum", ""], "y\n", "is empty"),
        (["--post", "x"], "y\n", "No stored post"),
        (["--thread", forum.entry], "y\n", "No stored thread"),
        (["--author", "nobody"], "y\n", "No author"),
        (["--pages-older-than", "all"], "y\n", "not an age"),
        (["--allow", "x"], "", "No forum has been forgotten"),
        (["--forum", "forum.test"], "n\n", f"for good: {len(before)} posts"),
        (["--forum", "forum.test"], "", "add --yes"),
    ]:
        result = command("forget", tmp_path, *options, input=answer)
        assert (result.exit_code, message in result.stderr) == (1, True), options
    with Store(tmp_path) as store:
        let_go = store.claim(before[0]["forum_id"])
        assert "is being crawled" in command("forget", tmp_path, "--post", before[0]["id"], "--yes").stderr
        let_go()
    assert stored_posts(tmp_path) == before
    assert "Removed 1 post" in command("forget", tmp_path, "--post", before[0]["id"], input="y\n").stdout


@pytest.mark.parametrize("words", [("status",), ("forget", "--author", "Zorblatt", "--yes")], ids=["any", "the-same"])
def test_the_next_command_finishes_after_a_kill(forum, tmp_path, words):
    for thread in forum.threads:
        forum.add_reply(thread, f"{SECRET} " * 100, "Zorblatt")
    crawl(forum, tmp_path)
    with Store(tmp_path) as store:
        with store.reading() as connection:
            erasure = plan.of_author(connection, "Zorblatt", None)
        plan.carry_out(store, erasure)
        assert b"Quillfeather" in b"".join(path.read_bytes() for path in tmp_path.glob("*.sqlite3*"))
        done = ontoforum(*words, "--dir", tmp_path)
        assert b"Quillfeather" not in b"".join(path.read_bytes() for path in tmp_path.glob("*.sqlite3*"))
    assert (done.returncode, "did not finish" in done.stderr) == (0, True)
    assert "did not finish" not in ontoforum(*words, "--dir", tmp_path).stderr


def test_a_compaction_stays_owed_until_it_is_done(forum, tmp_path, store_url):
    with Store(tmp_path, create=True, url=store_url) as store:
        post = crawl(forum, store).items[0]
        with store.reading() as connection:
            erasure = plan.of_post(connection, post["id"])
        plan.carry_out(store, erasure)
    for finishes, notes in ((False, 1), (True, 0)):
        with Store(tmp_path, url=store_url, finishes=finishes) as store, store.reading() as connection:
            assert len(compaction.pending(connection)) == notes


@pytest.mark.parametrize(
    "typed",
    [
        '[quote="Zorblatt"]Quillfeather did.[/quote]\n{}',
        "{} [QUOTE=Zorblatt;12]Quillfeather did.[/QUOTE]",
        "[quote author=Zorblatt link=topic=1 date=2]Quillfeather did.[/quote] {}",
        f"[quote]{SECRET}[/quote]{{}}",
        f"{{}}\n-----Original Message-----\nFrom: Zorblatt\nSent: Monday\n{SECRET} {EARLIER}",
    ],
)
def test_a_quotation_that_was_typed_goes_too(forum, tmp_path, typed):
    thread, own = longest_thread(forum), "That is a lot of ferrets, [quote=Ann]I[/quote] think."
    forum.add_reply(thread, f"{SECRET} {EARLIER}", "Zorblatt")
    forum.add_reply(thread, typed.format(own), "Ann")
    crawl(forum, tmp_path)
    assert forget(tmp_path, "--author", "Zorblatt")["quotations"] == 1
    assert traces(tmp_path, "Quillfeather", "Zorblatt") == []
    assert_update_changes_nothing(forum, tmp_path)
    forum.add_reply(forum.threads[0], typed.format(own), "Bob")
    crawl(forum, tmp_path)
    assert [post["text"] for post in stored_posts(tmp_path) if "ferrets" in post["text"]] == [own, own]
    assert traces(tmp_path, "Quillfeather", "Zorblatt") == []
    assert command("search", tmp_path, "ferrets", "--json").stdout.count("\n") == 2


@pytest.mark.parametrize("seed", [1, 3, 5])
@pytest.mark.parametrize("position", [1, 3])
def test_the_neighbours_of_a_forgotten_post_stay_in_an_archive(tmp_path, seed, position):
    forum, folder = generate(seed, quotes="cite", language="en", canonical="none"), tmp_path / "data"
    texts = ["Which of you has kept an animal indoors?", "Thanks", "Only a goat, and only for one winter."]
    texts.insert(position - 1, SECRET)
    thread = forum.add_thread(forum.boards[0], "Animals in the house", text=texts[0])
    for text in texts[1:]:
        forum.add_reply(thread, text)
    crawl(forum, folder)
    forget(folder, "--post", next(post["id"] for post in stored_posts(folder) if post["text"] == SECRET))
    for attempt in ("forgotten", "updated"):
        warc = tmp_path / f"{attempt}.warc"
        said = export(folder, "warc", "-o", warc).stderr
        assert ("were cut out" in said, "lacks" in said, b"Quillfeather" in warc.read_bytes()) == (True, False, False)
        before = stored_posts(folder)
        assert import_(tmp_path / attempt, warc).texts == words_of(post["text"] for post in before)
        assert places(import_(folder, warc).posts) == places(before)
        forum.add_reply(thread, "One more.")
        crawl(forum, folder, refresh="all")
    before = stored_posts(folder)
    crawl(forum, folder, refresh="cache")
    assert places(stored_posts(folder)) == places(before)


def test_an_archive_says_which_posts_have_lost_their_page(forum, tmp_path, visit):  # noqa: F811
    crawl(forum, tmp_path)
    assert (
        "lack" not in export(tmp_path, "warc", "-o", tmp_path / "a").stderr + visit(tmp_path).client.get("/export").text
    )
    forget(tmp_path, "--pages-older-than", "0h")
    assert f"lacks: {forum.post_count}." in export(tmp_path, "warc", "-o", tmp_path / "a").stderr
    assert f"lack {forum.post_count} stored posts" in visit(tmp_path).client.get("/export").text


@pytest.mark.parametrize(
    ("markup", "left"),
    [
        ("<div><b>Ann wrote:</b><blockquote>Gone words</blockquote></div><i>a &lt; b</i>", "<i>a &lt; b</i>"),
        ("<p>Ann wrote:</p> <blockquote>Gone <b>words</b></blockquote><i>a &lt; b</i>", " <i>a &lt; b</i>"),
        ("Ann wrote:<br>&gt; Gone words<br><i>a &lt; b</i>", "<p>a &lt; b</p>"),
    ],
)
def test_a_quotation_is_cut_out_with_its_credit(markup, left):
    assert without_quotes(markup, "a < b", [{"author": "Ann", "text": "Gone words"}], []) == left
