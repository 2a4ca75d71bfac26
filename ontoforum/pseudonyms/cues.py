"""The names that a text gives away by their place: in greetings, sign-offs and the headers of mails."""

import re
from collections.abc import Iterator

import regex

from ontoforum.pseudonyms.given_names import FIRST_NAMES, GIVEN_NAMES
from ontoforum.pseudonyms.spelling import EVERYDAY, folded, lines_with, places_of, zipf
from ontoforum.text.frequency import COMMON

_GREETINGS = """hi hello hey hiya howdy dear greetings welcome morning afternoon evening hallo hej hei hoi moin servus
liebe lieber bonjour bonsoir salut cher chère hola estimado estimada querido querida ciao caro cara olá oi beste cześć
witaj ahoj merhaba привет здравствуй здравствуйте уважаемый уважаемая"""
_THANKS = "thank thanks thx thanx cheers danke merci gracias grazie obrigado obrigada bedankt dzięki tack спасибо"
_FAREWELLS = """regards rgds best wishes sincerely yours truly greetings love care luck helps hth tia bye ciao br gruß
gruss grüße grüsse grüßen mfg lg vg cordialement amicalement saludo saludos saluti abraço abraços groeten groetjes
pozdrawiam mvh уважением"""
_OTHERS = """all everyone everybody guys gals folks friends team people community forum list group devs developers
members admin admins mods moderator moderators experts users gang mate mates man buddy dude bro sir sirs madam there
again world anyway anyways both colleagues support staff anyone anonymous ps ok edit update solved fixed bump lol yes no
sorry please mr mrs ms dr prof herr frau zusammen leute alle allerseits tous todos tutti всем"""
GREETINGS, THANKS, FAREWELLS = (frozenset(words.split()) for words in (_GREETINGS, _THANKS, _FAREWELLS))
_ALSO_IN_PROSE = frozenset(("love", "care", "helps", "best", "luck", "wishes", "yours", "truly"))
CUES = GREETINGS | THANKS | FAREWELLS
NOT_A_NAME = frozenset(map(folded, [*CUES, *_OTHERS.split()]))
UNLISTED = 1.0  # on the Zipf scale: only a word that no list has is rarer

_NAME = r"\p{L}[\p{L}\p{M}\d]*+(?:[_.'’-](?!s\b)[\p{L}\d]++){0,2}"
_CAPITALISED = rf"(?=\p{{Lu}}){_NAME}"
_FULL_NAME = rf"{_NAME}(?: (?:\p{{Lu}}\.? |(?:van|von|de|der|da|di) )?{_CAPITALISED}){{0,2}}"
_TITLE = r"(?:(?:Mr|Mrs|Ms|Dr|Prof|Herr|Frau)\.? )?"
_MORE_THANKS = r"(?i: you)?(?i: again| a lot| so much| very much| in advance)?"
# These two follow a cue.
_GREETED = regex.compile(
    rf"{_MORE_THANKS}(?P<comma> ?,)? {{1,3}}{_TITLE}(?P<name>{_FULL_NAME})"
    rf"(?:(?:,| and|, and| &| und| et| y|/) ?(?=\p{{Lu}})(?P<name>{_FULL_NAME})){{0,4}}"
    r"(?P<end> *(?:[,!:;)\n–—-]|\.(?!\w)|$))?"
)
_SIGNED = regex.compile(
    rf"(?: [^\n.,!]{{1,40}})?[ ,.!:;)-]*+\n\s*+[-–—~/]* ?{_TITLE}(?P<name>{_FULL_NAME})\.? *$", regex.MULTILINE
)
_SIGNED_IN_LINE = regex.compile(rf"[,.!]? +[-–—]? ?(?=\p{{Lu}})(?P<name>{_FULL_NAME})\.? *$", regex.MULTILINE)
_AFTER_A_DASH = regex.compile(
    rf"(?:\n *+[-–—~]{{1,2}} ?|[.!?] [-–—]{{1,2}})(?P<name>{_FULL_NAME})(?P<end>\.? *(?:\n|$))?"
)
_AT_THE_END = regex.compile(rf"(?:\n *|[.!?,)] +(?:[-–—]+ ?)?)(?P<name>{_FULL_NAME})\.?$")
_INTRODUCED = regex.compile(rf"(?:(?P<sure>y name is)|I am|I['’]m) (?P<name>{_FULL_NAME})")
_CALLED = regex.compile(rf"\n({_CAPITALISED})(?:(?:[,:]| -)\s|\n)")
_IN_A_HEADER = regex.compile(
    rf"\b(?P<name>{_CAPITALISED}(?:,? {_CAPITALISED}){{1,2}})"
    r"(?:[\"']? ?[<(\[]\s?(?:mailto:)?[\w.+…-]++(?:@| at |\s?hidden)| (?:wrote|writes|schrieb|a écrit) ?:)"
    rf"|(?:\b(?:From|Author|Reporter|Signed-off-by):|Created by|@author) +\"?(?P<name>{_CAPITALISED} {_CAPITALISED})"
)
_SIGN_OF_A_HEADER = re.compile(r"@| at |hidden|rote:|ites:|ieb ?:|rit ?:|rom:|hor:|ter:|-by:|ted by")
_SPOKEN_TO = re.compile(r"(?:@|[Aa]sk |elcome |irthday |RIP |agree with )(\w+)")
_SPOKEN_OF = re.compile(r" (?:said|wrote|suggested|mentioned|pointed|asked|told|posted|thinks|is right)\b")
_FILE_NAME = re.compile(r"\.(?:txt|log|pdf|zip|png|jpe?g|gif|docx?|xlsx?|csv|xml|json|html?)$", re.IGNORECASE)
_PUNCTUATION = ",.!:;()-"


def names_in_cues(text: str, language: str) -> Iterator[str]:
    r"""Those who are greeted or thanked, who sign after a farewell, and whom a mail's header names.

    >>> list(names_in_cues("Hi Will and Quorra,\nHello World, thanks everyone.\n\nCheers,\nEdwin Marsh", "en"))
    ['Will', 'Quorra', 'Edwin Marsh']
    """
    cues = {word for piece in set(text.split()) if (word := piece.strip(_PUNCTUATION)).lower() in CUES}
    for end, cue in sorted((start + len(it), it.lower()) for it in cues for start in places_of(it, text)):
        if (cue in GREETINGS or cue in THANKS) and (found := _GREETED.match(text, end)):
            rarer_than = (COMMON if found["comma"] or cue in THANKS else EVERYDAY) if found["end"] is not None else None
            yield from (name for words in found.captures("name") for name in _as_name(words, language, rarer_than))
        if (cue in FAREWELLS or cue in THANKS) and (found := _SIGNED.match(text, end)):
            yield from _as_name(found["name"], language, COMMON if found[0][0] == " " else EVERYDAY)
        elif cue in FAREWELLS - _ALSO_IN_PROSE and (found := _SIGNED_IN_LINE.match(text, end)):
            yield from _as_name(found["name"], language, UNLISTED)
    for found in _INTRODUCED.finditer(text):
        yield from _as_name(found["name"], language, EVERYDAY if found["sure"] else None)
    yield from (name for name in _CALLED.findall(f"\n{text}") if folded(name) in FIRST_NAMES)
    for start, end in lines_with(_SIGN_OF_A_HEADER, text):
        for found in _IN_A_HEADER.finditer(text, start, end):
            words = found["name"].replace(",", "").split()
            first = next((at for at, word in enumerate(words) if _is_name(word, language, COMMON)), len(words))
            yield from _as_name(" ".join(words[first:]), language, COMMON)


def names_in_weak_cues(text: str, language: str) -> Iterator[str]:
    r"""Those who are called with no greeting, or sign with no farewell. Any word can begin or end a post.

    >>> list(names_in_weak_cues("Nick, it works.\n\nQuorra", "en")), list(names_in_weak_cues("Yes, it does", "en"))
    (['Nick', 'Quorra'], [])
    """
    found: regex.Match[str] | None
    for found in _AFTER_A_DASH.finditer(text):
        is_given = folded(found["name"].split()[0]) in GIVEN_NAMES and (found["end"] is not None or found[0][0] != "\n")
        is_in_a_list = text[: found.start()].rpartition("\n")[2].startswith("- ")
        if is_given or not (is_in_a_list or text[found.end() : found.end() + 20].strip()):
            yield from _as_name(found["name"], language, COMMON)
    found = _CALLED.match(f"\n{text[:60]}")
    if found and found[1].isalpha() and (found[0][-2] == "," or folded(found[1]) in GIVEN_NAMES):
        yield from _as_name(found[1], language, UNLISTED)
    if found := _AT_THE_END.search(text.rstrip()[-80:]):
        is_apart = found[0][0] == "\n" and found["name"].istitle() and found["name"].replace(" ", "").isalpha()
        is_given = is_apart and folded(found["name"].split()[0]) in GIVEN_NAMES
        yield from _as_name(found["name"], language, EVERYDAY if is_given else UNLISTED if is_apart else None)


def spoken_of(text: str) -> list[str]:
    """The words that are used as one speaks to or of a person."""
    before_verbs = (text[max(it.start() - 40, 0) : it.start()].rpartition(" ")[2] for it in _SPOKEN_OF.finditer(text))
    return [*_SPOKEN_TO.findall(text), *before_verbs]


def _as_name(words: str, language: str, rarer_than: float | None) -> list[str]:
    """The words, as far as they can be a name."""
    first, *others = words.split() or [""]
    if not _is_name(first, language, rarer_than):
        return []
    if others and (folded(others[-1]) in NOT_A_NAME or zipf(others[-1], language) >= EVERYDAY + 0.3):
        return [first] if folded(first) in GIVEN_NAMES else []
    return [words]


def _is_name(word: str, language: str, rarer_than: float | None) -> bool:
    """A known first name always is. Another word is if it is rare enough, which with no capital means unlisted."""
    if (plain := folded(word)) in FIRST_NAMES or (plain in GIVEN_NAMES and not word.islower()):
        return plain in FIRST_NAMES or rarer_than is not None
    if rarer_than is None or plain in NOT_A_NAME or len(word) < 2 or _FILE_NAME.search(word):
        return False
    return zipf(word, language) < (UNLISTED if word.islower() or (word.isupper() and len(word) > 2) else rarer_than)
