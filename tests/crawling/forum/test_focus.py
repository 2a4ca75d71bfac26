import json
import shutil
from types import SimpleNamespace

import pytest

from ontoforum.focus.modes import Average
from tests.crawling.forums import gist, live, plain_forum, query, truth
from tests.offline import crawl, stored_posts

WORDS = ("migraine", "insomnia", "nausea")
TOPIC = ",".join(WORDS)


def planted():
    return plain_forum(threads=90, boards=4, mean_posts=2.0, threads_per_page=8, topic_words=WORDS)


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tunnel")
    return SimpleNamespace(folder=folder, run=crawl(planted(), folder, keywords=TOPIC))


@pytest.fixture
def folder(first, tmp_path):
    return shutil.copytree(first.folder, tmp_path / "data")


def skipped(forum, folder):
    urls = {url for (url,) in query(folder, "SELECT url FROM urls WHERE reason = 'unlikely'")}
    return [thread for thread in forum.threads if thread.url in urls]


def test_the_tunnel_delivers_relevant_threads_whole_and_leaves_barren_boards(first):
    forum, titles = planted(), {post["title"] for post in first.run.items}
    delivered = [thread for thread in forum.threads if thread.title in titles]
    assert gist(first.run.items) == truth(delivered)
    assert all(thread.on_topic for thread in delivered)
    assert all(thread in delivered for thread in forum.threads if thread.board.on_topic)
    assert any(not thread.board.on_topic for thread in delivered), "no stray was found"
    assert len(first.run.asked) < forum.needed
    assert len(skipped(forum, first.folder)) >= 10


def test_a_sample_of_the_skipped_gives_an_estimate_of_recall(first):
    assert query(first.folder, "SELECT count(*) FROM urls WHERE reason = 'sample' AND page = 1") == [(3,)]
    assert 0.5 < first.run.report.estimated_recall < 1


def test_a_skipped_thread_is_judged_again_when_it_gets_a_reply(folder):
    forum = planted()
    thread = skipped(forum, folder)[0]
    assert not crawl(forum, folder).items
    forum.add_reply(thread, "Migraine, then nausea, then insomnia. The migraine and the nausea are the worst.")
    update = crawl(forum, folder)
    assert gist(update.items) == truth(it for it in forum.threads if it.id == thread.id)
    assert f"saved keywords={TOPIC}" in update.report.notes[0]


def test_a_wider_topic_fetches_only_what_was_skipped(first, folder):
    forum = planted()
    rest = crawl(forum, folder, keywords="")
    assert gist(first.run.items + rest.items) == truth(forum.threads)
    assert not set(first.run.asked) & set(rest.asked) & {thread.url for thread in forum.threads}


def test_another_topic_ranks_the_cache_anew_with_no_request(folder):
    post = next(it for it in stored_posts(folder) if not it["concepts"] and not set(WORDS) & set(it["title"].split()))
    word = max(post["text"].split(), key=len).strip(".,?!")
    assert not crawl(planted(), folder, keywords=word, refresh="cache").asked
    assert next(it for it in stored_posts(folder) if it["id"] == post["id"])["concepts"]


def test_a_fixed_threshold_is_kept(first, tmp_path):
    strict = crawl(planted(), tmp_path, keywords=TOPIC, threshold=1000.0, limit=40)
    assert any(post["concepts"] for post in stored_posts(tmp_path))
    assert not strict.items


def test_order_fetches_everything_and_the_run_records_its_terms(tmp_path):
    forum = plain_forum(topic_words=WORDS)
    assert gist(crawl(forum, tmp_path, ontology="health", focus="order").items) == truth(forum.threads)
    topic = json.loads(query(tmp_path, "SELECT topic FROM runs")[0][0])
    assert query(tmp_path, "SELECT fingerprint FROM term_sets") == [(topic["terms"],)]
    assert len(topic["sources"][0]["sha256"]) == 64


def test_the_average_is_the_classic_one():
    rule, seen = Average(), []
    for rank in (0, 3, 1, 1, 0):
        seen.append((rule.keeps_links(rank), rule.average))
    assert seen == [(False, 1), (True, 2), (False, 1), (True, 0.5), (False, 0.1)]


def test_average_keeps_the_entrys_links_and_cannot_tunnel(tmp_path):
    forum = plain_forum()
    run = crawl(forum, tmp_path, keywords=TOPIC, focus="average")
    assert {board.url for board in forum.boards} <= set(run.asked)
    assert run.report.counts["dropped/below_average"]
    assert not live(tmp_path)
