"""What a run names, and what of that the next one goes by."""

import pytest

from tests.archives.importing import import_
from tests.commands import FULL_SPEED, json_lines, ontoforum, scrapy_crawl
from tests.crawling.forums import live, plain_forum, tiny_forum, truth
from tests.exports.exporting import export
from tests.offline import crawl, stored_posts
from tests.synthetic import Answer, serve


def mislabelled(forum):
    def answer(path, _):
        reply = forum.get(forum.origin + path)
        return Answer(reply.status, reply.body, {"Content-Type": "text/html; charset=windows-1252"})

    return answer


@pytest.mark.slow
def test_an_encoding_is_saved_for_its_forum_alone_until_it_is_dropped(tmp_path):
    forum, other = tiny_forum(), tiny_forum(boards=1)

    def update(text, *settings, **arguments):
        for each in (forum, other):
            each.add_reply(each.threads[0], text)
        items = scrapy_crawl("forum", tmp_path, *settings, **arguments).items
        return {item["forum"] for item in items if item["text"] == text}

    def in_latin_1(path, _):
        reply = other.get(other.origin + path)
        return Answer(reply.status, reply.body.encode("cp1252", "xmlcharrefreplace"), labels)

    labels = {"Content-Type": "text/html; charset=windows-1252"}
    with serve(forum, mislabelled(forum)), serve(other, in_latin_1):
        (seeds := tmp_path / "seeds.txt").write_text(f"{forum.entry}\n{other.entry}\n")
        assert update("Crème brûlée.", "-s", "ONTOFORUM_ENCODING=utf-8", url=forum.entry) == {forum.entry}
        assert update("Jalapeño.", seeds=seeds) == {forum.entry, other.entry}
        export(tmp_path / "data", "warc", "--forum", forum.entry, "-o", tmp_path / "a.warc")
        assert "Jalapeño." in [post["text"] for post in import_(tmp_path / "new", tmp_path / "a.warc").posts]
        assert update("Smörgås.", "-s", "ONTOFORUM_ENCODING=", url=forum.entry) == set()
    assert "SmÃ¶rgÃ¥s." in [post["text"] for post in stored_posts(tmp_path / "data")]


@pytest.mark.parametrize("between", [{}, {"refresh": "cache"}, {"only": "thread"}], ids=str)
@pytest.mark.parametrize("saved", [0, 2], ids=["no-scope", "a-scope"])
def test_a_scope_for_one_run_leaves_the_saved_one(tmp_path, saved, between):
    forum = plain_forum(structure="flat", boards=4)
    boards = [board for board in forum.boards if any(thread.board is board for thread in forum.threads)]
    crawl(forum, tmp_path, boards=[board.name for board in boards[:saved]])
    threads = [next(thread for thread in forum.threads if thread.board is board) for board in boards]
    for thread in threads:
        forum.add_reply(thread, "News.")
    once = crawl(forum, tmp_path, boards=[boards[-1].url], once=True)
    assert {item["board"] for item in once.items} == {boards[-1].name}
    if between:
        crawl(forum, tmp_path, threads[-1].url if "only" in between else None, **between)
    forum.add_reply(threads[-1], "More news.")
    crawl(forum, tmp_path)
    later = [post for post in truth(forum.threads) if post not in live(tmp_path)]
    in_scope = boards[:saved] or boards
    assert [post for post in later if post in truth(it for it in forum.threads if it.board in in_scope)] == []
    assert any(post[-1] == "More news" for post in later) == bool(saved)


@pytest.mark.slow
def test_a_run_without_a_feed_takes_no_posts_from_the_next_feed(tmp_path):
    forum = tiny_forum()

    def update(text, *feed):
        forum.add_reply(forum.threads[0], text)
        return ontoforum("crawl", forum.entry, "--dir", tmp_path, *FULL_SPEED, *feed)

    with serve(forum):
        update("Before any feed.")
        assert "'ontoforum export' has them all" in update("First.", "-O", tmp_path / "1.jsonl").stderr
        update("In between.")
        assert "export" not in update("Last.", "-O", tmp_path / "2.jsonl").stderr
    fed = [[post["text"] for post in json_lines(tmp_path / f"{number}.jsonl")] for number in (1, 2)]
    assert fed == [["First."], ["In between.", "Last."]]
