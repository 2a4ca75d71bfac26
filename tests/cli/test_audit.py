import json

import pytest

from tests.commands import FULL_SPEED, json_lines, ontoforum
from tests.offline import crawl
from tests.synthetic import generate_plain, serve


def test_a_whole_forum_shows_each_board_with_all_that_is_listed(tmp_path):
    forum = generate_plain(structure="nested", boards=4, counts_include_children=True)
    crawl(forum, tmp_path)
    (audit,) = json_lines(ontoforum("audit", "--dir", tmp_path, "--json").stdout)
    posts = {board.name: sum(len(it.posts) for it in forum.threads if it.board is board) for board in forum.boards}
    assert {it["title"]: (it["posts_held"], it["posts_listed"], it["depth"]) for it in audit["boards"]} == {
        board.name: (posts[board.name], posts[board.name], len(board.lineage) - 1) for board in forum.boards
    }
    assert (audit["coverage"]["verdict"], audit["threads"], audit["next_steps"]) == ("complete", [], [])


def test_a_short_forum_shows_which_threads_and_what_to_try(tmp_path):
    forum = generate_plain(script_pager="onclick", odd_pagers_in="threads", variants=True)
    crawl(forum, tmp_path)
    shown = " ".join(ontoforum("audit", "--dir", tmp_path).stdout.split())
    page = forum.traits.posts_per_page
    long = [thread for thread in forum.threads if len(thread.posts) > page]
    assert long
    assert all(f"{page} of {len(thread.posts)} short {thread.url}" in shown for thread in long)
    assert f"of {forum.post_count} listed posts" in shown
    assert "Links that no pattern explains" in shown
    assert "--render browser" in shown


@pytest.mark.slow
def test_an_incomplete_crawl_fails_and_every_report_has_the_same_verdict(tmp_path):
    with serve(forum := generate_plain(script_pager="javascript")):
        done = ontoforum("crawl", forum.entry, "--dir", tmp_path, "--json", *FULL_SPEED)
    summary = json.loads(done.stdout)
    assert (done.returncode, summary["outcome"], summary["coverage"]["verdict"]) == (1, "incomplete", "incomplete")
    assert "ontoforum audit" in summary["problem"]
    for command in ("status", "audit"):
        assert json.loads(ontoforum(command, "--dir", tmp_path, "--json").stdout)["coverage"] == summary["coverage"]
