"""Gives each figure the sentences that refer to it, whatever the article's format."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from sightword.readers.articles.article import Figure
from sightword.words.sentences import sentence_ends

_DASH = r"\s*(?:[-\u2010-\u2015\u2212]|to|through)\s*"
_NUMBER = r"\d{1,3}(?![\d%]|\.\d)"
_PANELS = rf"(?:\s?\(?[A-Za-z](?:{_DASH}[A-Za-z])?\b\)?)?"
_FIGURE = r"fig(?:ure|ura)?s?\.?\s*"
# "Figure 2", "Figs. 1a and 3", "Figs 1-4". Not "Supplementary Figure 2" or "Figure 2-supplement".
_NAMED = re.compile(
    rf"(?<!supplementary )(?<!supplemental )(?<!data )\b{_FIGURE}({_NUMBER}{_PANELS}"
    rf"(?:(?:{_DASH}|\s*(?:,|&|,? and)\s*){_NUMBER}{_PANELS})*)(?!{_DASH}(?:figure|source|video))",
    re.IGNORECASE,
)
# "Fig. 4 of Smith et al." is another article's.
_IS_CITED = re.compile(
    r" (?:of|in|from) (?:[A-Z][\w-]+ (?:et al|and|&|\(?\d{4})|[Rr]ef\b|\[\d)"
).match
_STEP = re.compile(rf"({_DASH})?(\d+)")
_IS_DASH = re.compile(rf"{_PANELS}{_DASH}(?:{_FIGURE})?", re.IGNORECASE).fullmatch
_PLAIN_LABEL = re.compile(rf"(?:{_FIGURE})?(\d{{1,3}})\W*", re.IGNORECASE)
LEADING_LABEL = re.compile(rf"({_FIGURE}\d+)\s*[.:|\u2013\u2014]\s+", re.IGNORECASE)


@dataclass(frozen=True)
class Link:
    """Where a paragraph's markup points at figures."""

    start: int
    end: int
    figures: Sequence[str]


@dataclass(frozen=True)
class Paragraph:
    text: str
    links: list[Link] = field(default_factory=list)


def add_context(figures: Sequence[Figure], paragraphs: Iterable[Paragraph]) -> None:
    """A sentence refers to a figure by a link, or by naming it."""
    finder = _Finder(figures)
    found: dict[str, dict[str, None]] = {figure.id: {} for figure in figures}
    for paragraph in paragraphs:
        if mentions := sorted([*finder.linked(paragraph), *finder.named(paragraph)]):
            bounds = [0, *sentence_ends(paragraph.text)]
            sentences = [" ".join(paragraph.text[a:b].split()) for a, b in pairwise(bounds)]
            for at, name in mentions:
                if name in found:
                    found[name][sentences[min(bisect_right(bounds, at), len(sentences)) - 1]] = None
    for figure in figures:
        figure.context += filter(None, found[figure.id])


class _Finder:
    def __init__(self, figures: Sequence[Figure]) -> None:
        self._figures = figures
        self._position = {figure.id: at for at, figure in enumerate(figures)}
        # The first has the number: a reply to reviewers may count from one again.
        self._by_number = {
            int(plain[1]): figure.id
            for figure in reversed(figures)
            if (plain := _PLAIN_LABEL.fullmatch(figure.label or ""))
        }

    def linked(self, paragraph: Paragraph) -> Iterator[tuple[int, str]]:
        for link in paragraph.links:
            yield from ((link.start, figure) for figure in link.figures)
        for first, last in pairwise(paragraph.links):
            if first.figures and last.figures and _IS_DASH(paragraph.text[first.end : last.start]):
                between = self._between(first.figures[-1], last.figures[0])
                yield from ((first.start, figure) for figure in between)

    def _between(self, first: str, last: str) -> list[str]:
        """Those labelled like the first: the supplements of Figure 2 are not in "Figs 1-4"."""
        start, end = self._position.get(first), self._position.get(last)
        if start is None or end is None:
            return []
        series = _series(self._figures[start])
        return [f.id for f in self._figures[start + 1 : end] if _series(f) == series]

    def named(self, paragraph: Paragraph) -> Iterator[tuple[int, str]]:
        for match in _NAMED.finditer(paragraph.text):
            if _IS_CITED(paragraph.text, match.end()):
                continue
            numbers: list[int] = []
            for dash, number in _STEP.findall(match[1]):
                numbers += range(numbers[-1] + 1, int(number) + 1) if dash else [int(number)]
            # A link knows better than its words which figure is meant, but may omit the others.
            linked = [link for link in paragraph.links if link.start <= match.start(1) < link.end]
            if not linked or self._by_number.get(numbers[0]) in linked[0].figures:
                named = (self._by_number.get(number) for number in numbers)
                yield from ((match.start(), figure) for figure in named if figure)


def _series(figure: Figure) -> str:
    return re.sub(r"[\W\d]", "", figure.label or "").lower()
