"""From a header such as `CLM_PMT_AMT` or `PaidAmount` to plain words."""

import re
from dataclasses import dataclass
from functools import cache

from sayan.tools.drafting.abbreviations import ABBREVIATIONS
from sayan.tools.drafting.signs import SIGNS
from sayan.tools.drafting.vocabulary import COLUMNS, KINDS, QUALIFIERS

_MOST_POSITION_DIGITS = 2  # A longer number is a year or a part of a name.
_SHORTEST_PLURAL = 4
_SHORTEST_PREFIX, _SHORTEST_SKELETON = 4, 3
_FEWEST_CONSONANTS_KEPT = 0.66
_KNOWN_WORDS = frozenset(
    word.lstrip("~?")
    for texts in (
        ABBREVIATIONS,
        QUALIFIERS | KINDS | {"classification", "frequency"},
        (signs.file_words for signs in SIGNS.values()),
        (text for rules in COLUMNS.values() for r in rules for text in (*r.phrases, *r.tolerated)),
    )
    for text in texts
    for word in text.split()
)
_MEANINGS = {word: word for word in _KNOWN_WORDS} | {
    short: meaning for meaning, shorts in ABBREVIATIONS.items() for short in shorts.split()
}
_PIECE = re.compile(r"\d(?:st|nd|rd|th)(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+|[#%]")
_LONGEST_COMPOUND = 40
# As in MC063_PaidAmount: a data dictionary's number for the column, before its name.
_ELEMENT_NUMBER = re.compile(r"^[A-Za-z]{1,3}\d{3}[A-Za-z]{0,2}[\W_]+(?=[A-Za-z])")
_NPI_IN_FULL = frozenset({"national", "provider", "id"})


@dataclass(frozen=True)
class Name:
    words: frozenset[str]
    number: int | None
    """The 2 of `DX2`."""


def read_name(header: str) -> Name:
    text = _ELEMENT_NUMBER.sub("", header)
    text = re.sub(r"(?i)icd[\W_]?(9|10)(?!\d)|icd(?=[\W_]?(cm|pcs))", " icd ", text)
    text = re.sub(r"(?i)(?<=\d)(st|nd|rd|th)(?![a-z])", lambda found: found[0].lower(), text)
    text = re.sub(r"(?i)\bub-?(04|92)|(?<=zip)[ _]?5|(?<=ndc)[ _]?11|(?<=cpt)-?4\b", " ", text)
    pieces = [piece.lower() for piece in _PIECE.findall(text)]
    numbers = [
        piece for piece in pieces if piece.isdecimal() and len(piece) <= _MOST_POSITION_DIGITS
    ]
    number = numbers[0] if len(numbers) == 1 else None
    words = {word for piece in pieces if piece != number for word in _words_of(piece)}
    if words >= _NPI_IN_FULL:
        words = (words - _NPI_IN_FULL) | {"npi"}
    return Name(frozenset(words) - {"of", "the"}, int(number) if number else None)


def is_known(word: str) -> bool:
    return word in _MEANINGS


@cache
def _words_of(piece: str) -> tuple[str, ...]:
    if found := _split(piece) or _spelled_out(piece):
        return found
    for negation in ("non", "n"):
        rest = piece.removeprefix(negation)
        if len(rest) >= _SHORTEST_PREFIX and (found := _split(rest) or _spelled_out(rest)):
            return ("non", *found)
    if piece.endswith("id") and len(piece) > _SHORTEST_PREFIX:
        return (*_words_of(piece.removesuffix("id")), "id")
    return (piece,)


def _spelled_out(piece: str) -> tuple[str, ...] | None:
    """The one known word that a piece begins, or is the consonants of, as CVRD is of covered."""
    words = [word for word in _MEANINGS if _abbreviates(piece, word)]
    # MEMBE is cut from member, and only thereby from membership.
    roots = [word for word in words if all(other.startswith(word) for other in words)]
    meanings = {_MEANINGS[word] for word in roots or words}
    return tuple(meanings.pop().split()) if len(meanings) == 1 else None


def _abbreviates(piece: str, word: str) -> bool:
    if len(piece) < _SHORTEST_SKELETON or piece[0] != word[0]:
        return False
    if len(piece) >= _SHORTEST_PREFIX and word.startswith(piece):
        return True
    consonants = re.sub(r"[aeiou]", "", word[1:])
    remaining = iter(consonants)
    is_enough = len(piece) >= _FEWEST_CONSONANTS_KEPT * (len(consonants) + 1)
    is_whole = len(piece) > _SHORTEST_SKELETON or piece[1:] == consonants
    return is_enough and is_whole and all(letter in remaining for letter in piece[1:])


@cache
def _split(piece: str) -> tuple[str, ...] | None:
    """Known words that were run together, as in PATIENTID, or were made plural."""
    for stem in (piece, piece.removesuffix("s") if len(piece) >= _SHORTEST_PLURAL else piece):
        if stem in _MEANINGS:
            return tuple(_MEANINGS[stem].split())
    if len(piece) <= _LONGEST_COMPOUND:
        for cut in range(len(piece) - 2, 2, -1):
            if piece[:cut] in _MEANINGS and (rest := _split(piece[cut:])):
                return (*_MEANINGS[piece[:cut]].split(), *rest)
    return None
