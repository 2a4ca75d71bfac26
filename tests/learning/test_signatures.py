import pytest

from ontoforum.learning.signatures import Signatures

SIGNATURE = "1987 tourer, 2004 tandem\nand a shed full of parts"


def after(*posts):
    signatures = Signatures()
    for author, text in posts:
        signatures.observe(author, text)
    return signatures


def test_the_same_closing_lines_under_two_posts_are_that_authors_signature():
    signatures = after(("Ann", f"One\n\n{SIGNATURE}"), ("Ann", f"Two\n{SIGNATURE}"))
    assert signatures.trim("Ann", f"Three\n\n{SIGNATURE}") == "Three"
    assert signatures.trim("Bo", f"Three\n\n{SIGNATURE}").endswith(SIGNATURE)
    assert signatures.trim("Ann", SIGNATURE) == SIGNATURE
    assert Signatures(signatures.known).trim("Ann", f"Four\n{SIGNATURE}") == "Four"


NO_SIGNATURES = {
    "a-short-greeting": [("Ann", "One\nThanks, Ann"), ("Ann", "Two\nThanks, Ann")],
    "a-double-post": [("Ann", f"One\n{SIGNATURE}")] * 2,
    "two-authors": [("Ann", f"One\n{SIGNATURE}"), ("Bo", f"Two\n{SIGNATURE}")],
    "unknown-authors": [(None, f"One\n{SIGNATURE}"), (None, f"Two\n{SIGNATURE}")],
    "not-under-the-post-between": [("Ann", f"One\n{SIGNATURE}"), ("Ann", "Two\nlines"), ("Ann", f"3\n{SIGNATURE}")],
}


@pytest.mark.parametrize("posts", NO_SIGNATURES.values(), ids=NO_SIGNATURES)
def test_what_is_no_signature(posts):
    assert after(*posts).known == {}


def test_a_new_signature_is_learned_beside_the_old():
    new = "Now riding a recumbent, ask me why"
    signatures = after(*(("Ann", f"Post {n}\n{SIGNATURE if n < 2 else new}") for n in range(5)))
    assert signatures.known == {"Ann": [SIGNATURE, new]}


def test_an_author_is_undecided_until_a_second_post():
    assert after(("Ann", "One\nmore")).is_undecided("Ann")
    assert not after(("Ann", "One\nmore"), ("Ann", "Two\nothers")).is_undecided("Ann")
