import pytest

from tests.synthetic import faults, generate, generate_plain


@pytest.mark.parametrize("style", faults.ERROR_STYLES)
def test_an_error_page_has_status_200_and_hits_only_the_chosen_pages(style: str) -> None:
    forum = generate_plain(language="de")
    url = forum.threads[0].url
    fault = faults.error_pages(forum, faults.only(url), style)
    status, body = fault(url)
    assert (status, fault(forum.entry), fault.hits, forum.log) == (200, None, [url], [])
    assert any(notice in body for notice in faults.NOTICES["de"])
    assert (forum.entry in body) == style.startswith("framed")


def test_a_run_of_faults_starts_and_ends() -> None:
    forum = generate_plain()
    fault = faults.error_pages(forum, faults.run_of(2, after=1))
    assert [bool(fault(forum.entry)) for _ in range(4)] == [False, True, True, False]


def test_a_seed_cuts_the_same_pages_at_the_same_byte() -> None:
    forum = generate_plain(language="ja")
    one, other = (faults.cut_pages(forum, faults.at_random(0.5, 1), seed=1) for _ in range(2))
    assert all(one(thread.url) == other(thread.url) for thread in forum.threads)
    assert 0 < len(one.hits) < len(forum.threads)
    whole, (_, cut) = forum.peek(one.hits[0]).body, one(one.hits[0])
    assert whole.startswith(cut)
    assert whole != cut


def test_a_stale_page_is_the_one_from_before_the_change() -> None:
    forum = generate_plain()
    thread = min(forum.threads, key=lambda thread: len(thread.posts))
    before, fault = forum.peek(thread.url).body, faults.stale_pages(forum)
    assert fault(thread.url) is None
    forum.add_reply(thread)
    assert fault(thread.url) == fault(f"{thread.url}?page=1") == (200, before)


@pytest.mark.parametrize(("wall", "status"), [(None, 404), (200, 200), (403, 403)])
def test_a_lost_login_hides_what_is_private_and_serves_the_rest(wall: int | None, status: int) -> None:
    forum = generate(1, urls="slug", structure="flat", any_path=False, sidebar=True, no_account_links=True)
    board = forum.boards[0]
    inside = next(thread for thread in forum.threads if thread.board is board)
    private, public, *_ = (thread for thread in forum.threads if thread.board is not board)
    fault = faults.lost_login(forum, [board, private], wall=wall)
    assert [fault(owner.url)[0] for owner in (board, inside, private)] == [status] * 3
    assert ("password" in fault(inside.url)[1]) == bool(wall)
    assert private.slug not in fault(private.board.url)[1]
    assert not any(words in fault(forum.entry)[1] for words in (f"/{board.slug}/", "login", "logout"))
    assert (fault(public.url) or (200,))[0] == 200
