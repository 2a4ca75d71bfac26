"""Finding the ways to reach a person or their machine in a text: e-mail addresses, phone numbers and IP addresses."""

import re
from collections.abc import Callable
from ipaddress import ip_address

from ontoforum.pseudonyms.given_names import GIVEN_NAMES
from ontoforum.pseudonyms.spelling import folded, lines_with, zipf

EMAIL, PHONE, IP_ADDRESS = "[email]", "[phone]", "[ip]"

_DOT = r"(?:\.| ?[\[({]dot[\])}] ?| dot )"
_AT = r"[@＠]|[\[({](?:at|@)[\])}]"
_EMAIL = re.compile(
    rf"(?<![a-z0-9_.+-])(?P<user>[a-z0-9_][a-z0-9_.+'…=-]{{0,63}}+)"
    rf"(?:[@＠]| ?[\[({{](?:at|@)[\])}}] ?|(?P<at> at | @ )(?!www\.))"
    rf"(?P<host>(?:[a-z0-9-]{{1,63}}+{_DOT}){{1,5}}(?!(?:png|jpe?g|gif|webp|svg)\b)[a-z]{{2,24}})"
    r"(?![a-z0-9-])(?(at)(?![./]\w|[(/]|:\d))",
    re.IGNORECASE,
)
_PHONE = re.compile(
    r"""(?<![A-Za-z0-9_./=#-])(?<!\d:)(?:
        (?P<long> (?:\+|00)[1-9] (?:[ .-]?\(\d{1,4}\))? (?:[ .()/-]{0,2}\d){7,13} )  # with a country's code
      | (?P<trunk> \(?0[1-9]\d{0,4} (?:(?:\)\ ?|\ ?[/-]\ ?|[ .])?\d{2,4}){2,5} )  # with a trunk prefix
      | (?:1[ .-])? (?:\([2-9]\d\d\)\ ?|[2-9]\d\d[.-]) [2-9]\d\d[.-]\d{4}  # North America
      | 8[ -]?\(?9\d\d\)?[ -]?\d{3}[ -]?\d\d[ -]?\d\d | 1[3-9]\d[ -]?\d{4}[ -]?\d{4}  # Russian and Chinese mobiles
    )(?![A-Za-z0-9_]|[.:/-]\d)""",
    re.VERBOSE,
)
_CUED_PHONE = re.compile(
    r"(\b(?:t[eé]l(?:[eé]?(?:phone|fon+[oe]?))?|phone|mobile?|cell|fax|whatsapp|call(?: me)?|тел(?:ефон)?|电话|電話)"
    r"(?: (?:is|at|on|no|number))*[.:： ]{1,3})([+(]{0,2}\d(?:[ .()/-]{0,2}\d){6,14})(?!\d)",
    re.IGNORECASE,
)
_DATE = re.compile(r"\d\d([./-])\d\d\1(?:19|20)\d\d(?!\d)")
_IP_ADDRESS = re.compile(
    r"(?<![\w.-])\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\w)|(?<![\w:])(?:[0-9a-f]{1,4}::?){2,7}[0-9a-f]{0,4}(?![\w:])",
    re.IGNORECASE,
)
_VERSION_WORD = re.compile(r"\b(?:v|ver|version|release|build|firmware|kernel|rev)\W{0,3}(?:is )?$", re.IGNORECASE)
_NETWORK_WORD = re.compile(r"(?:\b(?:ip|address|host|server|from|at|to|ping|ssh|inet)\W{0,3}(?:is )?|//|@)$", re.I)
_SIGN_OF_EMAIL = re.compile(rf"{_AT}| at [\w-]+{_DOT}\w", re.IGNORECASE)
_SIGN_OF_NUMBER = re.compile(r"\d(?:(?:[ .()/-]{0,3}\d){6}|\.\d+\.\d+\.\d|::|:[0-9A-Fa-f]{3,4}:)")

Replace = Callable[[str, str], str]  # given what was found and its placeholder, what is to stand there


def without_contacts(text: str, language: str, replace: Replace = lambda _, placeholder: placeholder) -> str:
    """
    >>> without_contacts("ann at b.org, +44 20 7946 0000, 192.0.2.7; look at b.org, 01.02.2020 10:15", "en")
    '[email], [phone], [ip]; look at b.org, 01.02.2020 10:15'
    """

    def email(found: re.Match[str]) -> str:
        return found[0] if _is_prose(found, language) else replace(found[0], EMAIL)

    def phone(found: re.Match[str]) -> str:
        digits = sum(map(str.isdecimal, found[0]))
        is_other = found["trunk"] and (_DATE.match(found[0]) or not 9 <= digits <= 12)
        return found[0] if is_other else replace(found[0], PHONE)

    def numbers(line: str) -> str:
        line = _IP_ADDRESS.sub(lambda it: replace(it[0], IP_ADDRESS) if _is_ip_address(it) else it[0], line)
        return _CUED_PHONE.sub(lambda it: it[1] + replace(it[2], PHONE), _PHONE.sub(phone, line))

    return _in_lines(_SIGN_OF_NUMBER, numbers, _in_lines(_SIGN_OF_EMAIL, lambda line: _EMAIL.sub(email, line), text))


def _in_lines(sign: re.Pattern[str], change: Callable[[str], str], text: str) -> str:
    pieces, done = [], 0
    for start, end in lines_with(sign, text):
        pieces += [text[done:start], change(text[start:end])]
        done = end
    return "".join(pieces) + text[done:]


def _is_prose(found: re.Match[str], language: str) -> bool:
    """Whether a disguised address is only words, as in "hosted at example.org"."""
    if not found["at"] or " dot " in found[0] or found.string[: found.start()].endswith(("<", "mailto:")):
        return False
    return bool(zipf(found["user"], language)) and folded(found["user"]) not in GIVEN_NAMES and "mail" not in found[0]


def _is_ip_address(found: re.Match[str]) -> bool:
    """Whether it is some machine's: neither a version, a netmask, nor an address that every machine has."""
    try:
        address = ip_address(found[0])
    except ValueError:
        return False
    if address.is_loopback or address.is_unspecified or address.packed[0] == 255:
        return False
    if address.version == 6:
        return len(found[0].partition(":")[0]) == 4 and any(map(str.isdecimal, found[0]))
    before = found.string[max(found.start() - 16, 0) : found.start()]
    is_small = address.packed[0] < 10 or (address.packed[0] != 10 and max(address.packed) < 32)
    return not _VERSION_WORD.search(before) and (not is_small or bool(_NETWORK_WORD.search(before)))
