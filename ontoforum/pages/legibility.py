"""How much like real writing some bytes look in a given encoding. Unlike general detectors, it works on a few words."""

import re

# For each language or group: its most common letters beyond ASCII, and the share of such letters that they make up.
Alphabet = tuple[str, float]


def _accents(*languages: str) -> list[Alphabet]:
    return [(letters, 1.0) for letters in languages]


WESTERN = _accents("äöüßé", "éèêàâçîïôùûëœ", "áéíóúñüºª", "ãõáéíóúâêôçàºª", "àèéìòùíóúç", "åäöé", "æøåé", "áéíóúýþðæö")
CENTRAL = _accents("ąćęłńóśźż", "áčďéěíňřšťúůýžó", "áäčďéíľňóôšťúýž", "áéíóöőúüű", "čćđšž", "ăâîşţ")
CYRILLIC = [("оеаинтсрвлкмдпі", 0.8)]
GREEK = [("αοιετσνηυρπκμςάέίό", 0.8)]
KANA = "のにはをたがでてとしれさいかなるますっんうこらりもーンスルトイ日本人"
JAPANESE = [(KANA, 0.5)]
# Where two readings are equally good, the first wins.
COMMON_LETTERS: dict[str, list[Alphabet]] = {
    "cp1252": WESTERN,
    "cp1251": CYRILLIC,
    "cp1250": CENTRAL,
    "iso8859-2": CENTRAL,
    "cp1254": _accents("çğıöşüâİ"),
    "cp1257": _accents("ąčęėįšųūž", "āčēģīķļņšūž"),
    "gb18030": [
        ("的一是不了在人有我他这个们中来上大为和到以说时要就出会可也你对能下过发后用没好么请题帖回论坛文新", 0.3)
    ],
    "cp932": JAPANESE,
    "euc_jp": JAPANESE,
    "cp949": [("이다는에의을를하가고지한로서기은사도리자니어수있시나대요아정일습입해게그안합", 0.5)],
    "cp950": [
        ("的一是不了在人有我他這個們中來上大為和到以說時要就出會可也你對能下過發後用沒好麼請題帖回論壇文新", 0.3)
    ],
    "koi8-r": CYRILLIC,
    "cp1253": GREEK,
    "iso8859-7": GREEK,
    "cp1256": [("اليمونرتبةدهعسك", 0.8)],
    "cp1255": [("יוהלאתמרבשנםע", 0.8)],
    "cp874": [("านรอกเงม่ย้ลวัดีทิตสะ", 0.75)],
    "cp866": CYRILLIC,
}
LATIN_ENCODINGS = frozenset({"cp1252", "cp1250", "iso8859-2", "cp1254", "cp1257"})
DOUBLE_BYTE_ENCODINGS = frozenset({"gb18030", "cp932", "euc_jp", "cp949", "cp950"})
# These stand beside words in any language. Inside a word, only the joiners do.
JOINERS = "’´–—…·\xa0\xad"
TYPOGRAPHY = JOINERS + "‘“”„«»•©®™°€£§№±×½²³¿¡،؟，。、！？：；（）「」\u3000"
ASCII = re.compile("[\x00-\x7f]")
ACCENT_RUN = re.compile("[^\x00-\x7f]{4}")
LATIN_LETTERS = re.compile("[A-Za-z]")
UNDECODABLE = re.compile("[\ufffd\x80-\x9f]")
UNDECODABLE_PENALTY = 4
CAPITALS_WEIGHT = 0.6


def legibility(words: bytes, encoding: str) -> float:
    """About 1 for ordinary text and under 0.5 for garbage. Of a rare encoding, it only tells whether the bytes fit."""
    text = words.decode(encoding, "replace")
    beyond_ascii = ASCII.sub("", text)
    if not beyond_ascii:
        return 0.0
    penalty = UNDECODABLE_PENALTY * len(UNDECODABLE.findall(beyond_ascii)) / len(beyond_ascii)
    if encoding not in COMMON_LETTERS:
        return 1 - UNDECODABLE_PENALTY * penalty
    sound = [word for written in text.split(" ") if _is_sound(word := written.strip(TYPOGRAPHY), encoding)]
    capitals = "".join(word for word in sound if len(word) > 1 and word.isupper())
    ordinary = "".join(word for word in sound if len(word) == 1 or not word.isupper())
    inner_marks = JOINERS if encoding not in DOUBLE_BYTE_ENCODINGS else TYPOGRAPHY
    marks = _marks_at_edges(text) + sum(map(ordinary.count, inner_marks))
    capitals, ordinary = capitals.lower(), ordinary.replace("İ", "ı").lower()
    letters = max(
        sum(ordinary.count(letter) + CAPITALS_WEIGHT * capitals.count(letter) for letter in common) / share
        for common, share in COMMON_LETTERS[encoding]
    )
    return (letters + marks) / len(beyond_ascii) - penalty


def _marks_at_edges(text: str) -> int:
    return sum(len(word) - len(word.strip(TYPOGRAPHY)) for word in text.split(" "))


def _is_sound(word: str, encoding: str) -> bool:
    """A wrong encoding mixes capitals or scripts within words, or makes whole words of accented letters."""
    if encoding in DOUBLE_BYTE_ENCODINGS:
        return len(ASCII.sub("", word)) > 1
    if word[1:] != word[1:].lower() and not word.isupper():
        return False
    if encoding in LATIN_ENCODINGS:
        return not ACCENT_RUN.search(word) and (len(word) < 3 or LATIN_LETTERS.search(word) is not None)
    return len(word) > 1 and not LATIN_LETTERS.search(word)
