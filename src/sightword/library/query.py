"""Splits what a user asks for into words and phrases, to be there or not."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from sightword.errors import UsageError
from sightword.words.closed import FUNCTION_WORDS

MAX_CHARACTERS, LONGEST_PHRASE = 1000, 4
_PART = re.compile(r'(-|NOT\s+)?(?:["\u201c\u201e]([^"\u201c\u201d]*)["\u201c\u201d]?|([^\s,]+))')
_DENYING = ("without", "not", "no")


@dataclass(frozen=True)
class Query:
    """Attributes:
    text: all that is wanted, as it was written.
    loose: the wanted phrases that had no quotation marks, whose words may also stand apart.
    """

    wanted: list[str]
    excluded: list[str]
    text: str
    loose: list[str]


def alternatives(query: str) -> list[str]:
    """The parts between each "or" that is not within quotation marks."""
    if len(query) > MAX_CHARACTERS:
        raise UsageError(f"the query is over the limit of {MAX_CHARACTERS:,} characters")
    return re.split(r'(?<=\S)\s+(?:or|OR)\s+(?=\S)(?=(?:[^"]*"[^"]*")*[^"]*$)', query)


def parse(query: str, is_phrase: Callable[[str], bool]) -> Query:
    """Words in quotation marks are a phrase, and so are those that `is_phrase` knows as one."""
    parts = [
        (bool(sign), quoted.strip() or word, not word)
        for sign, quoted, word in _PART.findall(query)
    ]
    wanted, excluded, written, loose = [], [], [], []
    denying = False
    for is_excluded, text, is_quoted in _with_phrases([p for p in parts if p[1]], is_phrase):
        is_filler = not is_quoted and text.lower() in FUNCTION_WORDS and len(parts) > 1
        if is_filler and text.lower() in _DENYING:
            denying = True
        elif is_filler:
            written += [text] * (not denying)
        elif is_excluded or denying:
            excluded.append(text)
            denying = False
        else:
            wanted.append(text)
            written.append(text)
            loose += [text] * (" " in text and not is_quoted)
    return Query(wanted, excluded, " ".join(written), loose)


def _with_phrases(
    parts: Sequence[tuple[bool, str, bool]], is_phrase: Callable[[str], bool]
) -> Iterator[tuple[bool, str, bool]]:
    at = 0
    while at < len(parts):
        is_excluded, text, is_quoted = parts[at]
        length = 1
        for end in range(at + 2, min(at + LONGEST_PHRASE, len(parts)) + 1):
            if is_quoted or parts[end - 1][0] or parts[end - 1][2]:
                break
            if is_phrase(phrase := " ".join(part[1] for part in parts[at:end])):
                text, length = phrase, end - at
        yield is_excluded, text, is_quoted
        at += length
