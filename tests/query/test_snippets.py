import pytest

from ontoforum.query.parser import parse_query
from ontoforum.query.snippets import SNIPPET_LENGTH, MarkedText
from ontoforum.query.tree import wanted_terms


def shown(text, query):
    snippet = MarkedText(text, wanted_terms(parse_query(query))).snippet()
    return "".join(f"[{piece}]" if marked else piece for piece, marked in snippet.pieces())


@pytest.mark.parametrize(
    ("text", "query", "expected"),
    [
        ("Große\n\nStraße, Cafe\u0301!", "strasse cafe", "Große [Straße], [Café]!"),
        ("I don’t know C++ or C", "don't c++", "I [don’t] know [C++] or C"),
        ("a very high fever", '"very high" "high fever" high', "a [very high fever]"),
        ("vaccines work", "vacc*", "[vaccines] work"),
        ("我今天发烧了", "发烧 我", "[我]今天[发烧]了"),
        ("यह हिन्दी है", "हिन्दी", "यह [हिन्दी] है"),
        ("nothing here", "fever", "nothing here"),
        ("", "fever", ""),
    ],
)
def test_highlights(text, query, expected):
    assert shown(text, query) == expected


def test_the_passage_with_most_keywords_is_cut_between_words():
    filler = "padding " * 60
    snippet = shown(f"fever fever fever {filler}fever and cough {filler}", "fever cough")
    assert "[fever] and [cough]" in snippet
    assert snippet.startswith("…padding ")
    assert snippet.endswith(" padding…")
    assert len(snippet) <= SNIPPET_LENGTH + len("……[][]")
