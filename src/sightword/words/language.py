"""Tells English from other languages. In doubt it is English: captions are short, and full of
Latin names and jargon."""

import re
from collections.abc import Sequence

from sightword.words import closed, glossary, vectors
from sightword.words.glossary import Entry

NO_WORD = glossary.MARK | glossary.NUMBER | glossary.LETTER | glossary.CODE
# A text is foreign when the signs of that come to this much, and to more than those of English.
ENOUGH = 2
_LIKE_LATIN = re.compile(r"(?!.*(?:[jkw]|aa|ee|uu))[a-z]+(?:[aei]|u[sm]|[eio]s|on|[nx]s?|[eo]r)")


def is_english(entries: Sequence[Entry]) -> bool:
    words = [entry for entry in entries if not entry.flags & NO_WORD]
    other_script = sum(len(word.lower) for word in words if word.flags & glossary.OTHER_SCRIPT)
    if other_script > 0.3 * sum(len(word.lower) for word in words):
        return sum(bool(word.flags & glossary.FUNCTION) for word in words) > 1
    padded = [words[0], *words, words[-1]] if words else []
    signs = [_sign(*three) for three in zip(padded, padded[1:], padded[2:], strict=False)]
    foreign, english = sum(s for s in signs if s > 0), -sum(s for s in signs if s < 0)
    if (
        foreign >= 1
    ):  # only then do strange names and Latin endings count: German nouns have capitals
        foreign += 0.5 * sum(
            not sign and bool(word.flags & glossary.UNKNOWN)
            for sign, word in zip(signs, words, strict=True)
        )
    return foreign < ENOUGH or foreign <= english


def _sign(before: Entry, word: Entry, after: Entry) -> float:
    """Above 0 for another language, and below for English."""
    flags = word.flags
    if flags & glossary.FOREIGN:
        if _is_in_a_name(before, word, after):
            return 0
        return 1 if word.lower in closed.ALSO_ENGLISH else 3
    if flags & glossary.FUNCTION or word.lower == "'s":
        return 0 if word.lower in closed.ALSO_FOREIGN else -2
    if flags & (vectors.IN_WORDNET | glossary.PARTICIPLE) and not flags & glossary.UNKNOWN:
        return -1 if len(word.lower) > 3 else -0.5
    if flags & (glossary.CAPITAL | glossary.NO_TERM) or not flags & glossary.UNKNOWN:
        return 0
    if not word.lower.isascii():
        return 1
    return 0 if _LIKE_LATIN.fullmatch(word.lower) and not word.lower.endswith("en") else 1


def _is_in_a_name(before: Entry, word: Entry, after: Entry) -> bool:
    """As in "Rio de Janeiro" and "Los Angeles"."""
    is_opened = before.flags & glossary.CAPITAL or before.lower in closed.IN_NAMES
    is_closed = after.flags & glossary.CAPITAL or after.lower in closed.IN_NAMES
    return bool(word.lower in closed.IN_NAMES and is_opened and is_closed)
