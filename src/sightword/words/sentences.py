"""Finds where sentences end, in prose that is full of abbreviations."""

import re

from sightword.words.closed import ABBREVIATIONS

_STOP = re.compile(
    r"[.!?][)\]\"'\u2019\u201d]*\s++"
    r"(?!\([^()]{0,40}\)\.)"  # "(Figure 6A)." belongs to the sentence before it
    r"(?=[(\[\"'\u2018\u201c]?(?:[^\W\da-z]|[a-z]+[A-Z]))"
)


def sentence_ends(text: str) -> list[int]:
    """The offset just past each sentence. The last is the length of the text."""
    ends = []
    for stop in _STOP.finditer(text):
        word = text[max(stop.start() - 12, 0) : stop.start()].rpartition(" ")[2].lstrip("([")
        is_initial = len(word) == 1 and word.isupper() and not _is_common_start(text, stop.end())
        if not is_initial and word.lower() not in ABBREVIATIONS:
            ends.append(stop.end())
    return [*ends, len(text)]


def _is_common_start(text: str, at: int) -> bool:
    """After "vitamin C." comes "The"; after "J." comes a surname."""
    return text.startswith(("The ", "This ", "These ", "In ", "We ", "As ", "It ", "Fig"), at)
