"""Finds where sentences end, in prose that is full of abbreviations."""

import re
from itertools import pairwise

_ABBREVIATIONS = frozenset(
    "al approx ca cf co dept dr e.g eq eqs fig figs i.e inc jr ltd mr mrs ms mt no nos nov prof "
    "ref refs resp sp spp ssp st subsp suppl tab u.s var viz vol vs".split()
)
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
        if not is_initial and word.lower() not in _ABBREVIATIONS:
            ends.append(stop.end())
    return [*ends, len(text)]


def sentences(text: str) -> list[str]:
    parts = (text[start:end].strip() for start, end in pairwise([0, *sentence_ends(text)]))
    return [part for part in parts if part]


def _is_common_start(text: str, at: int) -> bool:
    """After "vitamin C." comes "The"; after "J." comes a surname."""
    return text.startswith(("The ", "This ", "These ", "In ", "We ", "As ", "It ", "Fig"), at)
