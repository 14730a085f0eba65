"""All that is known of a token on its own. It is worked out once, and then remembered."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from sightword.words import closed, vectors
from sightword.words.dictionary import Dictionary
from sightword.words.lexicon import NONE
from sightword.words.phrases import English
from sightword.words.vectors import WordTable

# What a token is, in bits above those of the word table's flags.
(
    CAPITAL,
    CODE,  # "IL6", "mRNA", "COVID-19"
    UNKNOWN,
    FUNCTION,
    MARK,
    NUMBER,
    LETTER,
    NO_TERM,
    MEASURE,  # no term after a number: "12 feet"
    PARTICIPLE,
    FOREIGN,
    OTHER_SCRIPT,
) = (1 << bit for bit in range(5, 17))
REMEMBERED = 60_000

_LATIN_SCRIPT = re.compile("[a-z\u00df-\u024f\u1e00-\u1eff]")
_GREEK = re.compile("[\u0391-\u03c9]")
_PANEL = re.compile(r"[A-Za-z](?:-[A-Za-z])?|[a-z]\d|[ivx]{2,4}|[pn]\d*")
_LIKE_A_NAME = re.compile(r"\d+[\w,]*-(?:[A-Z]{2}|[a-z]{7})\w*(?<!ed)|\d+[A-Z]{3,}\w*")


@dataclass(frozen=True)
class Words:
    """The part of a model that `fit` never changes."""

    table: WordTable
    dictionary: Dictionary


class Entry(NamedTuple):
    """Attributes:
    lower: the token in lower case.
    lemma: also in the singular.
    row: of the word table, or `NONE`.
    """

    lower: str
    lemma: str
    row: int
    flags: int


class Glossary:
    def __init__(self, english: English, words: Words) -> None:
        self.english = english
        self.table = words.table
        self.dictionary = words.dictionary
        self.entry = lru_cache(REMEMBERED)(self._entry)

    def _entry(self, token: str) -> Entry:
        lower = token.lower().replace("\u2019", "'")
        is_code = _is_code(token)
        lemma = self._lemma(token, lower, is_code)
        row = self._row(lower, lemma)
        flags = UNKNOWN if row == NONE else int(self.table.traits[row, vectors.FLAGS])
        flags |= (
            CAPITAL * token[0].isupper() | CODE * is_code | _closed_flags(token, lower, is_code)
        )
        if not is_code and lower.endswith(("ed", "ing")):
            flags |= PARTICIPLE
        return Entry(lower, lemma, row, flags)

    def _lemma(self, token: str, lower: str, is_code: bool) -> str:
        if is_code:  # "MSCs", but not "AIDS"
            is_plural = token.endswith("s") and token[-2:-1].isupper() and len(token) > 2
            return lower[:-1] if is_plural else lower
        if lower in closed.FUNCTION_WORDS or " " in lower:
            return lower
        row = self.table.index.get(lower)
        is_proper = (
            row is not None and not self.table.traits[row, vectors.FLAGS] & vectors.LOWER_CASE
        )
        if token[0].isupper() and is_proper and lower in self.dictionary.index:
            return lower  # "Wales"
        start, hyphen, last = lower.rpartition("-")
        lemma = self.english.singular(last)
        is_new = (
            lemma == last and last not in self.english.nouns and last not in self.english.irregular
        )
        if is_new and last.endswith("s") and not last.endswith(("ss", "us", "is")):
            lemma = (
                last[:-1]
                if last[:-1] in self.table.index or last.endswith(closed.PLURALS)
                else last
            )
        return start + hyphen + lemma

    def _row(self, lower: str, lemma: str) -> int:
        index = self.table.index
        forms = (lemma, lower, lemma.replace("-", ""), lemma.replace("-", " "))
        last = lemma.replace("-", " ").rpartition(" ")[2]
        return next(
            (index[f] for f in forms if f in index),
            index.get(last, NONE) if last.isalpha() and len(last) > 2 else NONE,
        )


def _is_code(token: str) -> bool:
    if token.islower() and token.isascii():
        return token[0].isalpha() and any(map(str.isdigit, token))
    first, *_ = parts = token.split("-")
    has_inner_capital = any(any(map(str.isupper, part[1:])) for part in parts)
    is_mixed = first[:1].isalpha() and any(map(str.isdigit, token))
    return (has_inner_capital or is_mixed) and not parts[-1].endswith(("ed", "ing"))


def _closed_flags(token: str, lower: str, is_code: bool) -> int:
    if not any(map(str.isalpha, token)):
        return NO_TERM | (NUMBER if token[0].isdigit() else MARK)
    if token[0].isdigit() and not _LIKE_A_NAME.fullmatch(token):
        return NO_TERM | NUMBER
    if _PANEL.fullmatch(token):
        return NO_TERM | LETTER * (len(token) == 1) | FUNCTION * (lower in ("a", "i"))
    flags = 0
    if not _LATIN_SCRIPT.search(lower) and not (len(token) < 4 and _GREEK.match(token)):
        flags |= OTHER_SCRIPT | NO_TERM
    if lower in closed.FUNCTION_WORDS and not (is_code and lower in closed.ALSO_ACRONYMS):
        flags |= FUNCTION | NO_TERM
    if lower in closed.FOREIGN_WORDS and not is_code:
        flags |= FOREIGN
    if token in closed.UNITS or lower in closed.NO_TERMS or token == closed.REFERENCE:
        flags |= NO_TERM
    if len(token) == 1 or len(token) > 60 or lower == "'s":
        flags |= NO_TERM
    return (
        flags
        | NUMBER * (lower in closed.NUMBERS)
        | MEASURE * (lower.removesuffix("s") in closed.MEASURES)
    )
