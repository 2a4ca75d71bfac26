import pytest

from ontoforum.store.content import forums, urls
from ontoforum.store.database import Store
from ontoforum.urls.states import Problem, Purpose, State, reason_named
from ontoforum.urls.targets import LinkPath, Target


def test_no_stored_reason_is_both_a_purpose_and_a_problem():
    assert [reason_named(reason.value) for reason in (*Purpose, *Problem)] == [*Purpose, *Problem]
    assert {type(reason_named(problem.value)) for problem in Problem} == {Problem}


def test_any_http_status_is_a_problem_with_a_sentence():
    assert reason_named("http_502") is Problem("http_502")
    assert Problem("http_502").sentence == "The server answered with status 502."


@pytest.mark.parametrize(
    ("problem", "state"),
    [(Problem.ROBOTS_TXT, State.SKIPPED), (Problem.NOT_FOUND, State.FAILED), (Problem("http_500"), State.FAILED)],
)
def test_only_a_harmless_problem_is_no_failure(problem, state):
    target = Target("thread", "1", 1, "http://a.test/1")
    target.give_up(problem)
    assert target.state is state


def test_fields_that_share_a_column_come_back_apart(tmp_path):
    saved = [
        Target("index", "a", 1, "u", breadcrumbs=[], purpose=Purpose.UPDATE),
        Target("thread", "b", 1, "u", is_pinned=True, activity="0badcafe", problem=Problem.BELOW_AVERAGE),
        Target("thread", "c", 1, "u", path=LinkPath(2, is_hub=True), state=State.FAILED, problem=Problem("http_500")),
    ]
    with Store(tmp_path, create=True) as store, store.writing() as connection:
        forums.add(connection, "f", {"entry": "http://a.test/", "name": None, "language": None})
        urls.save(connection, "f", saved)
        assert sorted(map(repr, urls.find(connection, "f"))) == list(map(repr, saved))
