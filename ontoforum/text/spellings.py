"""The ways in which a catalogue's entry is written in running text."""

import re

from ontoforum.text.tokens import without_accents

PLAIN = re.compile(r"(?![Tt]he [A-Z])[A-Za-z ]+")
QUALIFIER = re.compile(r"(?:^|\s+)[(\[]([^()\[\]]*)[)\]](?=\s|$)|（([^（）]*)）")
CATALOGUE_WORDS = re.compile(r"^[Tt]he (?=[A-Z])|,? (?:NOS|NEC|unspecified)$")
INVERTED = re.compile(r"([^,]+), ([^, ]+(?: [^, ]+)?)")
LETTERS_THEN_DIGITS = re.compile(r"([^\W\d]{3,})(\d+)")


def spellings(term: str) -> dict[str, bool]:
    """Each spelling, and whether it lost a qualifier that told its meaning, as "Mercury (planet)" does."""
    if PLAIN.fullmatch(term):
        return {term: False}
    bare = CATALOGUE_WORDS.sub("", QUALIFIER.sub("", term).strip()) or term
    notes = [found[1] or found[2] or "" for found in QUALIFIER.finditer(term)]
    acronyms = [note for note in notes if _abbreviates(note, bare)]
    # SNOMED CT puts a class of meaning after every name, ambiguous or not.
    is_ambiguous = " " not in bare and any(
        note not in (*acronyms, "disorder", "finding") and not note.isdecimal() for note in notes
    )
    forms = [bare]
    if inverted := INVERTED.fullmatch(bare):
        forms.append(f"{inverted[2]} {inverted[1]}")
    if bare.count("-") == 1:
        forms.append(bare.replace("-", ""))
    if numbered := LETTERS_THEN_DIGITS.fullmatch(bare):
        forms.append(f"{numbered[1]} {numbered[2]}")
    # A bracket in mid-term is part of the wording; one at either end would only draw in a neighbouring word.
    whole = [term] if notes and term[0] not in "([" and term[-1] not in ")]）" else []
    return dict.fromkeys(forms, is_ambiguous) | dict.fromkeys([*acronyms, *whole], False)


def _abbreviates(note: str, term: str) -> bool:
    capitals = sum(map(str.isupper, note))
    return " " not in note and capitals >= 3 and without_accents(term[0]).lower() in note.lower()
