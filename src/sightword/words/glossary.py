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
    PLURAL,
    COMPOUND,  # with a hyphen, and neither a code nor in the dictionary
    FOREIGN,
    OTHER_SCRIPT,
) = (1 << bit for bit in range(5, 19))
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
    noun: of the dictionary, or `NONE`.
    """

    lower: str
    lemma: str
    row: int
    noun: int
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
        flags |= PLURAL * (lemma != lower)
        nouns = self.dictionary.index
        noun = nouns.get(lemma, NONE)
        if is_code and flags & vectors.LOWER_CASE:
            noun = NONE  # "PET" is no pet
        elif noun == NONE and "-" in lemma and not is_code:
            noun = nouns.get(lemma.replace("-", " "), NONE)
            if noun == NONE:
                flags, noun = flags | COMPOUND, nouns.get(lemma.rpartition("-")[2], NONE)
        return Entry(lower, lemma, row, noun, flags)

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
        return start + hyphen + self._singular(last)

    def _singular(self, word: str) -> str:
        english, index = self.english, self.table.index
        lemma = english.singular(word)
        if word in english.irregular:
            return closed.SINGULARS.get(word, lemma)
        # "crosses" is more likely of "cross" than of "crosse".
        is_ambiguous = word.endswith(("sses", "ches", "shes", "xes")) and word[:-2] in english.nouns
        if is_ambiguous and self._commonness(word[:-2]) > self._commonness(lemma) + 10:
            return word[:-2]
        is_new = (
            lemma == word and word not in english.nouns and not word.endswith(("ss", "us", "is"))
        )
        if is_new and word.endswith("s") and (word[:-1] in index or word.endswith(closed.PLURALS)):
            return word[:-1]
        return lemma

    def _commonness(self, word: str) -> int:
        row = self.table.index.get(word)
        return 0 if row is None else int(self.table.traits[row, vectors.COMMONNESS])

    def _row(self, lower: str, lemma: str) -> int:
        """Failing all else, a compound such as "GFP-labelled" is taken for its last part."""
        index = self.table.index
        spaced = lemma.replace("-", " ")
        last = spaced.rpartition(" ")[2]
        forms = (lemma, lower, lemma.replace("-", ""), spaced, last * (len(last) > 2))
        return next((index[form] for form in forms if form in index), NONE)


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
