"""What is to be reread, given plain facts."""

from dataclasses import replace

import pytest

from ontoforum.reconcile.facts import Board, Forum, Inquiry, Thread
from ontoforum.reconcile.observations import Observation
from ontoforum.reconcile.plan import OVERDUE, SPARE, Budget, plan
from ontoforum.reconcile.threads import Discrepancies

ABSENT = Discrepancies(missing=["post"], first_page=1, lacked_by=2, lacked_since="6")


def forum(threads=12, listed="", is_whole=False, **row):
    """A board of threads with three posts each, in round 2, which began at the time "5"."""
    own = [Thread(f"t{n}", "b", 3, f"2024-05-{28 - n:02}", 3, read_at="1", listed_round=1) for n in range(threads)]
    seen = [Observation(1, "6", tuple(listed.split()), "6", is_whole)] if listed else []
    board = Board("b", "", threads, 3 * threads, pages=4, read_at="6", is_reread=bool(seen), observations=seen)
    return Forum([Board("", read_at="7"), replace(board, **row)], own, [], 2, "5", "5")


def asked(facts):
    return [(it.key, it.page) for it in plan(facts, Budget()).requests]


def with_absent_post(facts):
    facts.threads[0] = replace(facts.threads[0], listed=2, read_at="6", is_reread=True, discrepancies=ABSENT)
    facts.boards[1].posts -= 1
    return facts


def test_nothing_is_reread_where_all_adds_up():
    assert plan(forum(listed="t0 t1 t2"), Budget()) == plan(Forum([], []), Budget())


@pytest.mark.parametrize("row", [{"posts": 37}, {"posts": 35}, {"threads": 13}], ids=str)
def test_a_board_is_read_on_while_its_counts_are_off(row):
    facts = forum(listed="t0 t1 t2")
    facts.boards[1] = replace(facts.boards[1], **row)
    assert asked(facts) == [("b", 2)]


def test_a_board_may_count_replies_only():
    assert asked(forum(listed="t0 t1 t2", posts=24)) == []


def test_a_thread_that_has_left_its_page_is_asked_for():
    assert asked(forum(listed="t0 t2 t3")) == [("t1", 1)]


def test_a_missing_post_has_the_end_of_its_thread_read_again():
    facts = forum()
    facts.threads[0] = replace(facts.threads[0], pages=500, discrepancies=Discrepancies(["post"], first_page=499))
    assert asked(facts) == [("t0", 493)]


def test_an_absent_post_is_deleted_once_all_else_adds_up():
    assert [it.key for it in plan(with_absent_post(forum()), Budget()).deletions] == ["t0"]


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda it: setattr(it, "has_failures", True), id="a-page-has-failed"),
        pytest.param(lambda it: setattr(it.boards[0], "read_at", "5"), id="the-entry-is-older"),
        pytest.param(lambda it: setattr(it, "run_started", "7"), id="an-earlier-run-missed-it"),
        pytest.param(lambda it: setattr(it.boards[1], "posts", 36), id="its-board-still-counts-it"),
        pytest.param(lambda it: setattr(it.boards[1], "posts", None), id="no-count-would-show-a-move"),
    ],
)
def test_but_not_while(spoil):
    spoil(facts := with_absent_post(forum(listed="t0 t1 t2")))
    assert plan(facts, Budget()).deletions == []


def test_a_page_that_keeps_failing_does_not_hold_up_a_deletion_for_ever():
    facts = replace(with_absent_post(forum()), has_failures=True)
    facts.inquiries = plan(facts, Budget()).inquiries
    assert plan(replace(facts, round=2 + OVERDUE), Budget()).deletions


def test_counts_that_were_always_off_cost_a_few_requests_and_ever_fewer():
    facts = forum(threads=27, posts=None)
    facts.threads[:10] = [replace(it, listed=4) for it in facts.threads[:10]]
    costs = []
    for number in range(2, 42):
        found = plan(facts := replace(facts, round=number), Budget())
        facts.inquiries = found.inquiries
        costs.append(len(found.requests))
    assert (max(costs), len(facts.inquiries)) == (SPARE, 10)
    assert 2 * sum(costs[20:]) < sum(costs[:20])


def test_a_board_that_was_short_and_has_changed_since_is_read_again():
    facts = forum(listed="t0 t1 t2")
    facts.inquiries = [Inquiry("index", "b", "threads +1", 2, row="13 39 None")]
    assert asked(facts) == [("b", 1)]


def test_the_plan_changes_neither_the_facts_nor_the_budget():
    facts, budget = forum(listed="t0 t2 t3"), Budget()
    assert (plan(facts, budget) == plan(facts, budget), budget) == (True, Budget())


def test_a_promised_page_that_stays_empty_has_the_pages_before_it_read_again_ever_more_rarely():
    facts, rounds = forum(), []
    facts.threads[0] = replace(facts.threads[0], is_read=False, lost_page=2)
    for facts.round in range(2, 12):
        found = plan(facts, Budget())
        facts.inquiries = found.inquiries
        rounds += [facts.round for it in found.requests if (it.key, it.page) == ("t0", 1)]
    assert rounds == [2, 3, 4, 6, 10]


def test_the_row_of_a_thread_that_has_moved_to_a_sibling_is_read_again_once_a_run():
    facts = forum(listed="t0 t2 t3")
    facts.boards[1].threads = facts.boards[1].posts = None
    facts.boards.append(Board("c", "", read_at="6", observations=[Observation(1, "6", ("t1",), "6", True)]))
    first = plan(facts, Budget())
    assert [(it.key, it.page) for it in first.requests] == [("c", 1), ("t1", 1)]
    assert "c" not in [it.key for it in plan(facts, first.budget).requests]


@pytest.mark.parametrize("is_gone", [False, True])
def test_a_change_in_a_board_that_cannot_be_read_holds_up_deletions_unless_the_board_is_gone(is_gone):
    facts = with_absent_post(forum())
    facts.boards.append(Board("c", "", is_read=False, is_gone=is_gone))
    facts.inquiries = [Inquiry("index", "c", "posts +1", 1, is_change=True)]
    assert bool(plan(facts, Budget()).deletions) is is_gone
