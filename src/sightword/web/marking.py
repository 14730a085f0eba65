"""Finds where a picture's terms stand in its caption and sentences."""

import re
from collections.abc import Callable, Iterator, Sequence

from sightword.options import MIN_SCORE
from sightword.records import Term

_WORD = re.compile(r"[^\W_]+(?:[-'\u2019][^\W_]+)*")
LONGEST = 6


def marked(
    text: str, terms: Sequence[Term], key: Callable[[str], str]
) -> Iterator[tuple[str, str]]:
    """The text in pieces, each with "visible", "keyword", both or nothing."""
    marks = {
        key(term.term): " ".join(
            n for n in ("visible", "keyword") if (getattr(term, n) or 0) >= MIN_SCORE
        )
        for term in terms
    }
    starts = {own.split()[0][:2] for own in marks if own}
    words, done = list(_WORD.finditer(text)), 0
    for at, first in enumerate(words):
        if first.start() >= done and (first[0][:2].casefold() in starts or key(first[0]) in marks):
            for last in reversed(words[at : at + LONGEST]):
                if mark := marks.get(key(phrase := text[first.start() : last.end()])):
                    yield text[done : first.start()], ""
                    yield phrase, mark
                    done = last.end()
                    break
    yield text[done:], ""
