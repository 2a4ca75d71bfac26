"""Finding what identifies a person in running text: members' names, e-mail addresses and phone numbers."""

import re
from collections.abc import Callable, Iterable

import regex

from ontoforum.text.frequency import COMMON, FUNCTION_WORD, frequency, phrase_frequency
from ontoforum.text.tokens import UNSPACED

HIDDEN_EMAIL, HIDDEN_PHONE, HIDDEN_LINK, HIDDEN_PERMALINK = "[email]", "[phone]", "[profile]", "[permalink]"
PSEUDONYM = re.compile(r"user-[0-9a-f]{12}")
KINDS = {HIDDEN_EMAIL: "emails", HIDDEN_PHONE: "phones", HIDDEN_LINK: "profile_links", HIDDEN_PERMALINK: "permalinks"}
REPLACEMENT = re.compile("|".join([PSEUDONYM.pattern, *map(re.escape, KINDS)]))
EVERYDAY = 5.5  # on the Zipf scale: commoner than any first name

_DOT = r"(?:\.| ?[\[({]dot[\])}] ?| dot )"
_EMAIL = re.compile(
    rf"(?<![a-z0-9_.+-])(?P<user>[a-z0-9_][a-z0-9_.+'-]{{0,63}})"
    rf"(?:[@＠]| ?[\[({{](?:at|@)[\])}}] ?|(?P<at> at )(?!www\.))"
    rf"(?:[a-z0-9-]{{1,63}}{_DOT}){{1,5}}[a-z]{{2,24}}(?![a-z0-9-])(?(at)(?![./]\w))",
    re.IGNORECASE,
)
_PHONE = re.compile(
    r"""(?<![A-Za-z0-9_./=#-])(?:
        (?P<long> (?:\+|00)[1-9] (?:[ .-]?\(\d{1,4}\))? (?:[ .()/-]{0,2}\d){7,13} )  # with a country's code
      | (?P<trunk> \(?0[1-9]\d{0,4} (?:(?:\)\ ?|\ ?[/-]\ ?|[ .])?\d{2,4}){2,5} )  # with a trunk prefix
      | (?:1[ .-])? (?:\([2-9]\d\d\)\ ?|[2-9]\d\d[.-]) [2-9]\d\d[.-]\d{4}  # North America
      | 8[ -]?\(?9\d\d\)?[ -]?\d{3}[ -]?\d\d[ -]?\d\d | 1[3-9]\d[ -]?\d{4}[ -]?\d{4}  # Russian and Chinese mobiles
    )(?![A-Za-z0-9_]|[.:/-]\d)""",
    re.VERBOSE,
)
_CUED_PHONE = re.compile(
    r"(\b(?:t[eé]l(?:[eé]?(?:phone|fon+[oe]?))?|phone|mobile?|cell|fax|whatsapp|call(?: me)?|тел(?:ефон)?|电话|電話)"
    r"(?: (?:is|at|on|no|number))*[.:： ]{1,3})\(?\d(?:[ .()/-]{0,2}\d){6,14}(?!\d)",
    re.IGNORECASE,
)
_DATE = re.compile(r"\d\d([./-])\d\d\1(?:19|20)\d\d(?!\d)")
_WORD = regex.compile(rf"{REPLACEMENT.pattern}|[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]+|[{UNSPACED}]", regex.VERSION1)
_JOINTS = ("", " ", "_", ".", "-", ". ")


def without_contacts(text: str, language: str) -> str:
    """
    >>> without_contacts("ann at b.org, +44 20 7946 0000; look at b.org, 01.02.2020 10:15", "en")
    '[email], [phone]; look at b.org, 01.02.2020 10:15'
    """

    def email(found: re.Match[str]) -> str:
        is_prose = found["at"] and frequency(found["user"].casefold(), language) >= EVERYDAY and " dot " not in found[0]
        return found[0] if is_prose else HIDDEN_EMAIL

    def phone(found: re.Match[str]) -> str:
        digits = sum(map(str.isdecimal, found[0]))
        return found[0] if found["trunk"] and (_DATE.match(found[0]) or not 9 <= digits <= 12) else HIDDEN_PHONE

    return _CUED_PHONE.sub(rf"\1{HIDDEN_PHONE}", _PHONE.sub(phone, _EMAIL.sub(email, text)))


class Members:
    """Finds any of a forum's names in a text, at a cost that does not depend on how many there are."""

    def __init__(self, names: Iterable[str], language: str) -> None:
        self.left_out = 0  # names that cannot be told from ordinary text, such as "X", "42" or "the"
        self._language = language
        self._names: dict[tuple[str, ...], list[str]] = {}
        self._longest: dict[str, int] = {}  # in words, by the first word
        for name in sorted(names):
            words = tuple(word.casefold() for word in _WORD.findall(name))
            whole = "".join(words)
            is_function_word = len(words) == 1 and self._zipf(words) >= FUNCTION_WORD
            if len(whole) < 2 or (whole.isdecimal() and len(whole) < 5) or is_function_word:
                self.left_out += 1
            else:
                self._names.setdefault(words, []).append(name)
                self._longest[words[0]] = max(self._longest.get(words[0], 0), len(words))

    def replaced(self, text: str, pseudonym: Callable[[str], str]) -> str:
        words = list(_WORD.finditer(text))
        folded = [word[0].casefold() for word in words]
        pieces, done = [], 0
        for first, word in enumerate(words):
            longest = self._longest.get(folded[first], 0) if word.start() >= done else 0
            for end in range(min(first + longest, len(words)), first, -1):
                if name := self._meant(tuple(folded[first:end]), text[word.start() : words[end - 1].end()]):
                    pieces += [text[done : word.start()], pseudonym(name)]
                    done = words[end - 1].end()
                    break
        return "".join(pieces) + text[done:]

    def parts_of(self, name: str) -> list[str]:
        """The first and last names by which someone signs and is greeted."""
        parts = name.split()
        return [
            part
            for part in (parts if len(parts) > 1 else ())
            if len(part) > 2 and part.istitle() and part.isalpha() and self._zipf((part.casefold(),)) < EVERYDAY
        ]

    def _meant(self, words: tuple[str, ...], written: str) -> str | None:
        """Spelt otherwise than the member does, a short or everyday word is a name only if it starts with a capital."""
        names = self._names.get(words, [])
        if exact := next((name for name in names if written in name), None):
            return exact
        if not names or any(joint not in _JOINTS for joint in _WORD.split(written)):
            return None
        is_ordinary = len(written) <= 2 or self._zipf(words) >= COMMON
        return names[0] if written.istitle() or not is_ordinary else None

    def _zipf(self, words: tuple[str, ...]) -> float:
        return phrase_frequency([0.0 if word.isdecimal() else frequency(word, self._language) for word in words])
