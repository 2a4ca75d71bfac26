"""Reads the query language into one tree, since FTS5, PostgreSQL and watches have no syntax in common.

query  = all ("OR" all)*
all    = single ("AND"? single)*
single = ("NOT" | "-") single | "(" query ")" | keyword | "phrase"
"""

import re
import unicodedata
from collections import deque
from collections.abc import Iterator

from ontoforum.errors import UserError
from ontoforum.query.tree import And, Not, Or, Query, Term

# More than people write. One level deeper can overflow the stack of FTS5's parser.
MAX_DEPTH = 8
MAX_WORDS = 1000

_QUOTES = '"“”„«»＂'  # word processors and phones replace the straight ones
_PIECE = re.compile(
    rf"""(?P<sign>[()]|-(?=[^\s)-]))
       | [{_QUOTES}](?P<phrase>[^{_QUOTES}]*)(?P<closed>[{_QUOTES}]\**)?
       | [^\s(){_QUOTES}]+""",
    re.VERBOSE,
)
_OPERATORS = ("AND", "OR", "NOT")


class QueryError(UserError):
    """The text is no query."""


def parse_query(text: str) -> Query:
    tokens = deque(_tokens(text))
    if not tokens:
        raise QueryError("The query has no keyword. Give at least one word to search for.")
    if sum(len(token.words) for token in tokens if isinstance(token, Term)) > MAX_WORDS:
        raise QueryError(f"The query has more than {MAX_WORDS} words. Split it into several searches.")
    query = _alternatives(tokens, depth=0)
    if tokens:
        raise QueryError("The query has a ) that closes nothing. Remove it, or add the (.")
    return query


def as_query(text: str) -> str:
    """The text if it is a query, or else one that asks for each of its words.

    >>> as_query('phpinfo() "fails AND')
    'phpinfo fails and'
    """
    try:
        parse_query(text)
    except QueryError:
        pieces = (piece.strip("-") for piece in re.split(rf"[\s()*{_QUOTES}]", text))
        return " ".join(it.lower() if it in _OPERATORS else it for it in pieces if Term.of(it)) or text
    return text


def _tokens(text: str) -> Iterator[Term | str]:
    """Terms, and as plain strings the operators and parentheses."""
    after_minus = False
    for found in _PIECE.finditer(text):
        piece = found[0]
        if found["sign"] or (piece in _OPERATORS and not after_minus):
            yield piece
        elif found["phrase"] is not None:
            if not found["closed"]:
                raise QueryError('The query has a quotation mark that is never closed. Write a phrase "like this".')
            yield _term(piece, prefix=piece.endswith("*") or found["phrase"].rstrip().endswith("*"))
        elif "*" in piece.rstrip("*") or piece.startswith("*"):
            raise QueryError(
                f"In {piece!r}, the * is not at the end of a word. Write it as in vaccin*, "
                "or put quotation marks around a word that contains one."
            )
        elif after_minus or not _is_punctuation(piece):  # as in a pasted "salt & pepper"
            yield _term(piece, prefix=piece.endswith("*"))
        after_minus = found["sign"] == "-"


def _is_punctuation(piece: str) -> bool:
    return all(unicodedata.category(character).startswith("P") for character in piece)


def _term(piece: str, *, prefix: bool) -> Term:
    term = Term.of(" ".join(re.sub(f"[{_QUOTES}]", "", piece).split()), prefix=prefix)
    if term is None:
        raise QueryError(
            f"{piece!r} has no letter or digit, so it cannot be searched for. "
            "Leave it out; the operators are AND, OR and NOT."
        )
    return term


def _alternatives(tokens: deque[Term | str], depth: int) -> Query:
    parts = [_requirements(tokens, depth, after="(" if depth else None)]
    while _take(tokens, "OR"):
        parts.append(_requirements(tokens, depth, after="OR"))
    return _joined(Or, parts)


def _requirements(tokens: deque[Term | str], depth: int, after: str | None) -> Query:
    parts = [_single(tokens, depth, after)]
    while tokens and tokens[0] not in ("OR", ")"):
        _take(tokens, "AND")
        parts.append(_single(tokens, depth, after="AND"))
    return _joined(And, parts)


def _single(tokens: deque[Term | str], depth: int, after: str | None) -> Query:
    negated = False
    while _take(tokens, "NOT") or _take(tokens, "-"):
        negated, after = not negated, "NOT"
    token = tokens.popleft() if tokens else None
    if isinstance(token, Term):
        part: Query = token
    elif token == "(":
        part = _group(tokens, depth + 1)
    else:
        place = f"after {after}" if after else f"before {token}"
        raise QueryError(
            f"The query lacks a keyword {place}. Add one; to search for AND, OR or NOT itself, write it in lower case."
        )
    return Not(part) if negated else part


def _group(tokens: deque[Term | str], depth: int) -> Query:
    if depth > MAX_DEPTH:
        raise QueryError(f"The query nests parentheses more than {MAX_DEPTH} deep. Use fewer.")
    query = _alternatives(tokens, depth)
    if not _take(tokens, ")"):
        raise QueryError("The query has a ( that is never closed. Remove it, or add the ).")
    return query


def _take(tokens: deque[Term | str], operator: str) -> bool:
    if tokens and tokens[0] == operator:
        tokens.popleft()
        return True
    return False


def _joined(kind: type[And | Or], parts: list[Query]) -> Query:
    distinct = tuple(dict.fromkeys(parts))
    return kind(distinct) if len(distinct) > 1 else distinct[0]
