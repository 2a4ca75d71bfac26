"""Whole imports of generated forums, held against their truth and against a live crawl."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from random import Random

import pytest
from sqlalchemy import select

from ontoforum.store.database import Store
from ontoforum.store.schema import revisions
from tests.archives.importing import HTML, import_, needed_urls, record, records, saved, truth, words_of
from tests.exports.archival.stores import PNG
from tests.exports.exporting import command, export
from tests.offline import crawl, stored_posts
from tests.synthetic import generate, generate_plain

TRAITS = {"threads": 20, "boards": 3}
SAME = ("id", "thread_id", "forum_id", "position", "url", "author", "text", "title", "board")


def essence(posts):
    return [[post[name] for name in SAME] for post in posts]


def longest(forum):
    return max(forum.threads, key=lambda thread: len(thread.posts))


@pytest.fixture
def forum():
    return generate_plain(1, **TRAITS)


@pytest.mark.parametrize("seed", range(6))
def test_an_import_gives_the_posts_and_ids_of_a_live_crawl(seed, tmp_path):
    forum = generate(seed, threads=20, canonical="none")
    crawl(forum, tmp_path / "live")
    imported = import_(tmp_path / "data", saved(tmp_path / "a.warc.gz", records(forum)))
    assert essence(imported.posts) == essence(stored_posts(tmp_path / "live")) != []
    assert imported.report.outcome == "finished"


def test_relative_dates_count_from_the_capture(tmp_path):
    forum = generate_plain(1, dates="relative", now=datetime(2012, 5, 4, 12, tzinfo=UTC), **TRAITS)
    posts = import_(tmp_path, saved(tmp_path / "a.warc.gz", records(forum))).posts
    assert {post["fetched_at"][:19] for post in posts} == {"2012-05-04T12:00:00"}
    assert "2012-04" <= max(post["date"] for post in posts) < "2012-05-05"


def test_the_newest_capture_gives_the_text_and_the_earlier_are_revisions(forum, tmp_path):
    thread, warcs = forum.threads[0], []
    first = thread.posts[0].text
    for number, text in enumerate(("The second wording of it.", "The third and last wording.", None)):
        warcs.append(saved(tmp_path / f"{number}.warc.gz", records(forum)))
        if text:
            forum.edit_post(thread, 1, text)
    imported = import_(tmp_path / "data", warcs[2], warcs[0], warcs[1])
    assert imported.texts == truth(forum.threads)
    with Store(tmp_path / "data") as store, store.reading() as connection:
        earlier = connection.scalars(select(revisions.c.text).order_by(revisions.c.revision)).all()
    assert earlier == [first, "The second wording of it."]


def test_a_closing_notice_or_an_error_does_not_replace_the_forum(forum, tmp_path):
    later = (forum.now + timedelta(days=900)).isoformat()
    notice = b"<html><body><h1>This domain is for sale</h1></body></html>"
    closed = [
        record(url, notice, status="404 Not Found" if place % 2 else "200 OK", time=later)
        for place, url in enumerate(needed_urls(forum))
    ]
    assert import_(tmp_path, saved(tmp_path / "a.warc.gz", records(forum), *closed)).texts == truth(forum.threads)


def test_revisits_and_redirects_lead_to_their_page(forum, tmp_path):
    captures, (moved, repeated) = records(forum), (it.url for it in forum.threads[:2])
    bodies, elsewhere = {url: forum.peek(url).body.encode() for url in (moved, repeated)}, f"{forum.origin}/old/7"
    captures[moved] = record(moved, headers=[HTML, ("Location", "?moved")], status="301 Moved")
    captures[repeated] = record(repeated, bodies[repeated], same_as=(elsewhere, "2015-03-01T12:00:00Z"))
    first = saved(tmp_path / "1.warc.gz", captures, record(moved.partition("?")[0] + "?moved", bodies[moved]))
    second = saved(tmp_path / "2.warc.gz", record(elsewhere, bodies[repeated]))
    assert import_(tmp_path / "both", first, second).texts == truth(forum.threads)
    ((place, cause),) = import_(tmp_path / "one", first).damage
    assert (place, "another WARC" in cause) == (repeated, True)


@pytest.mark.parametrize("lost", ["a board", "the entry", "every listing"])
def test_threads_that_no_listing_reaches_are_read(forum, tmp_path, lost):
    boards = {"a board": forum.boards[:1], "the entry": [], "every listing": forum.boards}[lost]
    holes = {url for board in boards for url in forum.page_urls(board)} | {forum.entry * (lost != "a board")}
    warc = saved(tmp_path / "a.warc.gz", records(forum, [url for url in needed_urls(forum) if url not in holes]))
    assert import_(tmp_path, warc).texts == truth(forum.threads)


@pytest.mark.parametrize("page", [1, 2])
def test_a_missing_page_costs_only_its_posts_and_a_live_crawl_adds_them(forum, tmp_path, page):
    thread, size = longest(forum), forum.traits.posts_per_page
    assert len(forum.page_urls(thread)) > 2
    captures = records(forum)
    del captures[forum.page_url(thread, page)]
    imported = import_(tmp_path / "data", saved(tmp_path / "a.warc.gz", captures))
    assert imported.texts.total() == forum.post_count - size
    assert imported.report.outcome == "incomplete"
    assert imported.report.coverage["posts_held"] == forum.post_count - size
    forum.add_reply(forum.threads[0], "Written after the archive was made.")
    for name in ("data", "live"):
        assert crawl(forum, tmp_path / name).report.outcome == "finished"
    assert essence(stored_posts(tmp_path / "data")) == essence(stored_posts(tmp_path / "live"))


def test_a_live_crawl_goes_on_from_the_import(forum, tmp_path):
    import_(tmp_path, saved(tmp_path / "a.warc.gz", records(forum)))
    forum.add_reply(forum.threads[0], "Written after the archive was made.")
    crawled = crawl(forum, tmp_path)
    assert crawled.report.counts["posts/new"] == 1
    assert len(stored_posts(tmp_path)) == forum.post_count
    assert crawled.report.counts["pages/thread"] <= 2


def test_a_hole_in_a_later_archive_deletes_nothing(forum, tmp_path):
    import_(tmp_path, saved(tmp_path / "1.warc.gz", records(forum)))
    everything = truth(forum.threads)
    forum.delete_thread(forum.threads[1])
    reply = forum.add_reply(thread := longest(forum))
    captures = records(forum)
    del captures[forum.page_url(thread, 2)]
    imported = import_(tmp_path, saved(tmp_path / "2.warc.gz", captures))
    assert imported.texts == everything + words_of([reply.text])


def test_an_old_archive_adds_what_the_forum_has_lost_and_changes_nothing_newer(forum, tmp_path):
    warc, gone = saved(tmp_path / "a.warc.gz", records(forum)), forum.threads[1]
    forum.delete_thread(gone)
    forum.edit_post(forum.threads[0], 1, "As the live forum has it.")
    crawl(forum, tmp_path)
    assert import_(tmp_path, warc).texts == truth([*forum.threads, gone])


def test_the_same_archive_again_changes_nothing(forum, tmp_path):
    warc = saved(tmp_path / "a.warc.gz", records(forum))
    before, again = import_(tmp_path, warc), import_(tmp_path, warc)
    assert again.posts == before.posts
    assert again.report.outcome == "finished"


@pytest.mark.parametrize("stop_at", [2, 12, 60, 150])
def test_a_stopped_import_resumes(forum, tmp_path, stop_at):
    warc = saved(tmp_path / "a.warc.gz", records(forum))
    assert import_(tmp_path, warc, stop_at=stop_at).steps == stop_at
    resumed = import_(tmp_path, warc)
    assert (resumed.texts, resumed.report.outcome) == (truth(forum.threads), "finished")
    assert not list((tmp_path / "imports").iterdir())


def test_it_finds_each_forum_and_a_url_picks_one(tmp_path):
    places = [("http://a.test", "/forum/"), ("http://a.test", "/talk/"), ("https://b.test", "/")]
    forums = [generate_plain(seed, origin=it[0], mount=it[1], **TRAITS) for seed, it in enumerate(places)]
    shop = [record(f"http://shop.test/item/{it}", f"<html><h1>Item {it}</h1><p>Buy it.".encode()) for it in range(30)]
    warc = saved(tmp_path / "a.warc.gz", *shop, *map(records, forums))
    imported = import_(tmp_path / "all", warc)
    assert sorted(report.url for report in imported.reports) == [forum.entry for forum in forums]
    assert imported.texts == truth(thread for forum in forums for thread in forum.threads)
    assert import_(tmp_path / "one", warc, url=forums[1].threads[0].url).texts == truth(forums[1].threads)
    missing = import_(tmp_path / "none", warc, url="http://c.test/").report
    assert missing.outcome == "not_in_archive"
    assert "a.test" in missing.problem


def test_a_topic_judges_as_in_a_crawl(tmp_path):
    forum = generate_plain(1, topic_words=("fever", "asthma"), **TRAITS)
    crawl(forum, tmp_path / "live", ontology="health", focus="order")
    posts = import_(tmp_path, saved(tmp_path / "a.warc.gz", records(forum)), ontology="health", focus="order").posts
    assert {post["relevant"] for post in posts} == {True, False}
    verdicts = [
        [(it["id"], it["relevant"], it["concepts"]) for it in of] for of in (posts, stored_posts(tmp_path / "live"))
    ]
    assert verdicts[0] == verdicts[1]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(10, 22))
def test_with_a_fifth_of_the_pages_missing_the_rest_is_read(seed, tmp_path):
    forum, rng = generate(seed, threads=20, opening="same"), Random(seed)
    kept = [url for url in needed_urls(forum) if rng.random() > 0.2]
    size = forum.traits.posts_per_page
    shown = [
        post
        for thread in forum.threads
        for place, post in enumerate(thread.posts)
        if forum.page_url(thread, place // size + 1) in kept
    ]
    imported = import_(tmp_path, saved(tmp_path / "a.warc.gz", records(forum, kept)))
    assert Counter(post["author"] for post in imported.posts) == Counter(post.author for post in shown)
    assert len(imported.reports) == 1


@pytest.mark.usefixtures("either_database")
def test_files_go_in_and_come_out_again(forum, tmp_path):
    forum.edit_post(thread := forum.threads[0], 1, "Look at PICTURE here.")
    page = forum.peek(thread.url).body.replace("PICTURE", '<img src="/up/a.png"><img src="/up/lost.png">').encode()
    picture = record(f"{forum.origin}/up/a.png", PNG, [("Content-Type", "image/png")])
    warc = saved(tmp_path / "a.warc.gz", records(forum) | {thread.url: record(thread.url, page)}, picture)
    counts = import_(tmp_path, warc, files="all").report.counts
    assert counts["files/stored"] == 1
    assert f"{forum.origin}/up/lost.png" in command("audit", tmp_path, "--all").stdout
    for name in ("warc", "website", "mbox"):
        assert " and 1 file to " in export(tmp_path, name, "-o", tmp_path / name).stderr
    assert [path.read_bytes() for path in tmp_path.glob("website/files/*/*")] == [PNG]


def test_an_archive_of_ours_revives_no_deleted_post(forum, tmp_path):
    folder, gone = tmp_path / "data", longest(forum)
    crawl(forum, folder)
    export(folder, "warc", "-o", tmp_path / "before.warc")
    count = len(gone.posts)
    forum.delete_thread(gone)
    crawl(forum, folder, refresh="all")
    statuses = {post["id"]: post["status"] for post in stored_posts(folder)}
    assert Counter(statuses.values())["deleted"] == count
    assert f"deleted them: {count} posts. Add --include-deleted" in export(folder, "jsonl").stderr
    assert "deleted them" not in export(folder, "jsonl", "--include-deleted").stderr
    export(folder, "wacz", "-o", tmp_path / "after.wacz")
    for into, archive in ((tmp_path / "new", "after.wacz"), (folder, "after.wacz"), (folder, "before.warc")):
        imported = import_(into, tmp_path / archive)
        assert {post["id"]: post["status"] for post in imported.posts} == statuses, (into, archive)
        assert into != folder or imported.report.counts["posts/changed"] == 0
