"""Tells English from other languages. In doubt it is English: captions are short, and full of
Latin names and jargon."""

import re
from collections.abc import Sequence

from sightword.words import glossary, vectors
from sightword.words.glossary import Entry

# Under so many words, only a foreign function word or another script decides.
SHORT = 4
_LATIN_ENDING = re.compile(r"(?:a|ae|us|um|is|ii?|[eo]s|on|ns|ex|ix|or|e|ops|er)$")
_NO_WORD = glossary.MARK | glossary.NUMBER | glossary.LETTER | glossary.CODE
_IN_WORDNET = vectors.NOUN | vectors.ADJECTIVE | vectors.VERB_OR_ADVERB


def is_english(entries: Sequence[Entry]) -> bool:
    words = [e for e in entries if not e.flags & _NO_WORD and len(e.lower) > 1]
    other_script = sum(len(e.lower) for e in entries if e.flags & glossary.OTHER_SCRIPT)
    if other_script > 0.3 * sum(len(e.lower) for e in words):
        return sum(bool(e.flags & glossary.FUNCTION) for e in words) > 1
    english = foreign = strange = 0
    for at, word in enumerate(words):
        before, after = words[max(at - 1, 0)], words[min(at + 1, len(words) - 1)]
        if word.flags & glossary.FOREIGN:
            foreign += not _is_in_a_name(word, before, after, at)
        elif word.flags & glossary.FUNCTION:
            english += 1
        elif is_known(word.flags):
            english += 1
        elif not word.flags & glossary.CAPITAL and not _is_epithet(word, before):
            strange += 1
    unexplained = len(words) - english - foreign
    if foreign:
        return (
            english >= foreign + min(unexplained, strange + foreign)
            or not unexplained + foreign - 1
        )
    return len(words) < SHORT or strange < 2 or english >= strange


def is_known(flags: int) -> bool:
    return bool(flags & (_IN_WORDNET | glossary.PARTICIPLE) and not flags & glossary.UNKNOWN)


def _is_in_a_name(word: Entry, before: Entry, after: Entry, at: int) -> bool:
    """As in "Rio de Janeiro" and "Los Angeles". German nouns have capitals too."""
    if word.lower not in _IN_NAMES:
        return False
    is_inside = at > 0 and before.flags & glossary.CAPITAL or before.lower in _IN_NAMES
    return bool(
        after.flags & (glossary.CAPITAL | glossary.FOREIGN)
        and (is_inside or word.flags & glossary.CAPITAL)
    )


def _is_epithet(word: Entry, before: Entry) -> bool:
    """The second word of a Latin name."""
    is_latin = word.lower.isascii() and _LATIN_ENDING.search(word.lower)
    return bool(
        is_latin and before.flags & glossary.CAPITAL and not before.flags & glossary.FOREIGN
    )


_IN_NAMES = {
    "de",
    "la",
    "le",
    "les",
    "du",
    "des",
    "el",
    "los",
    "las",
    "del",
    "da",
    "do",
    "dos",
    "di",
    "della",
    "van",
    "von",
    "der",
    "den",
    "en",
    "sur",
}
