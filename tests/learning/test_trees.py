from types import SimpleNamespace

import pytest

from ontoforum.learning.links.trees import without_reply_tree


def post(text, author):
    return SimpleNamespace(text=text, author=author)


@pytest.mark.parametrize(
    ("text", "is_tree"),
    [
        ("Wet brakes - ann, 2024-03-01\nRe: Wet brakes - bob, 2024-03-02", True),
        ("Wet brakes - ann, 2024-03-01", True),
        ("Has anybody had wet brakes on a 520?\nAnd do wet brakes dry in 5 minutes?", False),
        ("Wet brakes are a nuisance.\nWet brakes squeal.", False),
        ("Wet brakes dry in 5 minutes.", False),
    ],
)
def test_only_a_list_of_the_threads_messages_is_no_post(text, is_tree):
    posts = [post("They squeal.", "ann"), post(text, "bob")]
    assert without_reply_tree(posts, "Wet brakes") == posts[: 1 if is_tree else 2]
