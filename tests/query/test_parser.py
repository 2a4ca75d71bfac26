import pytest

from ontoforum.query.parser import MAX_DEPTH, MAX_WORDS, QueryError, parse_query
from ontoforum.query.tree import And, Not, Or, Term, wanted_terms


def term(*words, prefix=False):
    return Term(words, prefix, "")


A, B, C = term("a"), term("b"), term("c")


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("a b", And((A, B))),
        ("a AND b AND A", And((A, B))),
        ("a b OR c", Or((And((A, B)), C))),
        ("a(b OR c)", And((A, Or((B, C))))),
        ("a NOT b c", And((A, Not(B), C))),
        ("a -(b OR c)", And((A, Not(Or((B, C)))))),
        ('-"a b"', Not(term("a", "b"))),
        ("NOT -a", A),
        ("a -OR", And((A, Not(term("or"))))),
        ("a or b", And((A, term("or"), B))),
        ("a - b & c ?", And((A, B, C))),
        ("“a OR (b”", term("a", "or", "b")),
        ("a-b", term("a", "b")),
        ("title:a", term("title", "a")),
        ("a*", term("a", prefix=True)),
        ('"a b"*', term("a", "b", prefix=True)),
        ('"a b*"', term("a", "b", prefix=True)),
        ("中", term("中", prefix=True)),
        ("中文字", term("中文", "文字")),
    ],
)
def test_parsing(text, tree):
    assert parse_query(text) == tree


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" ", "no keyword"),
        ("?!", "no keyword"),
        ("a OR", "after OR"),
        ("AND a", "before AND"),
        ("a AND OR b", "after AND"),
        ("a NOT", "after NOT"),
        ("a ()", r"after \("),
        ("(a", "never closed"),
        ("a)", "closes nothing"),
        ('"a b', "quotation mark"),
        ('a ""', "no letter or digit"),
        ("a | b", "operators are"),
        ("a -? b", "no letter or digit"),
        ("*itis", "end of a word"),
        ("a *", "end of a word"),
        pytest.param("(" * (MAX_DEPTH + 1) + "a" + ")" * (MAX_DEPTH + 1), "nests", id="deep"),
        pytest.param("a " * (MAX_WORDS + 1), "more than", id="long"),
    ],
)
def test_a_malformed_query_says_what_is_wrong(text, message):
    with pytest.raises(QueryError, match=message):
        parse_query(text)


def test_wanted_terms_keep_their_spelling():
    query = parse_query('Café -tea "au  lait" cafe NOT (milk -sugar*)')
    assert [wanted.label for wanted in wanted_terms(query)] == ["Café", "au lait", "sugar*"]
