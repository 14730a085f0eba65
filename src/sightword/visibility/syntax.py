"""What the words around each mention say of it."""

import re
from functools import cached_property

import numpy as np

from sightword.arrays import Bools, Floats, Ints, rolled
from sightword.visibility.proposals import Proposals
from sightword.words import closed, glossary, speech

# The paper's pattern, before its "of".
_DEPICTION = re.compile(r"(photograph(ie|y)?|ct|view|scan|picture|image)s?").fullmatch
_IS_DENIED = re.compile(closed.DENIED_BY).match
_MAY_DENY = {"not", "no", "never", "absent", "invisible", "undetectable", "omitted"}
_IN_A_LIST = {"or", "nor", "of", "any", "other", "a", "an", "the", "with", "for"}


class Syntax:
    """Each array has one element for each mention, unless it says otherwise."""

    def __init__(self, proposals: Proposals) -> None:
        self._proposals = proposals
        self._passages = proposals.passages
        self._first = proposals.group_start[proposals.start]
        self._after = proposals.group_end[proposals.end - 1]
        self._text_start = self._passages.starts[proposals.text]
        self._text_end = self._passages.ends[proposals.text]

    def _count_before(self, marked: Bools) -> Ints:
        """How many tokens are marked between the start of the text and the noun phrase."""
        counts = np.cumsum(marked)
        return counts[self._first - 1] - counts[self._text_start - 1]

    def _last_before(self, marked: Bools) -> Ints:
        return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), 0))[self._first - 1]

    def _nearness(self, marked: Bools) -> Floats:
        """1 / the distance back to a marked token of the same text, or 0."""
        last = self._last_before(marked)
        return (last >= self._text_start) / (self._first - last)

    @cached_property
    def position(self) -> Floats:
        """The paper's: 1 - pos / length in a caption, and otherwise -1."""
        length = np.maximum(self._text_end - self._text_start, 1)
        share = 1 - (self._proposals.start - self._text_start) / length
        return np.where(self._proposals.in_caption, share, -1)

    @cached_property
    def pattern(self) -> Floats:
        """The paper's: 1 / the distance from the end of "picture of the", in a caption."""
        passages = self._passages
        depicts = np.array([bool(_DEPICTION(word)) for word in passages.lowers])[passages.ids]
        ends = rolled(depicts, 1) & passages.among({"of"})
        ends |= rolled(ends, 1) & passages.among(closed.ARTICLES)
        last = self._last_before(ends)
        is_after = self._proposals.in_caption & (last >= self._text_start)
        return is_after / (self._proposals.start - last)

    @cached_property
    def phrases_before(self) -> Ints:
        proposals = self._proposals
        starts = np.zeros(len(self._passages.ids), bool)
        starts[self._first[proposals.is_found[proposals.term]]] = True
        return self._count_before(starts)

    @cached_property
    def _stops(self) -> Bools:
        return self._passages.among({".", "!", "?"}) & rolled(self._passages.opens_sentence, -1)

    @cached_property
    def sentences_before(self) -> Ints:
        return self._count_before(self._stops)

    @cached_property
    def in_brackets(self) -> Bools:
        passages = self._passages
        return self._count_before(passages.among({"("})) > self._count_before(passages.among({")"}))

    @cached_property
    def after_panel(self) -> Floats:
        passages = self._passages
        return self._nearness(passages.among({")"}) & rolled(passages.has(glossary.LETTER), 1))

    def after(self, words: set[str]) -> Floats:
        return self._nearness(self._passages.among(words))

    @cached_property
    def _references(self) -> Bools:
        return self._passages.among({closed.REFERENCE.lower()}) & self._passages.has(
            glossary.NO_TERM
        )

    @cached_property
    def after_reference(self) -> Floats:
        return self._nearness(self._references)

    @cached_property
    def before_reference(self) -> Floats:
        places = np.append(np.flatnonzero(self._references), 10**9)
        following = places[np.searchsorted(places, self._after)]
        return (following < self._text_end) / (following - self._after + 1) ** 0.5

    @cached_property
    def is_denied(self) -> Bools:
        """After "no" or "without", or before "was not seen"."""
        passages = self._passages
        is_listing = passages.among(_IN_A_LIST) | (passages.classes <= speech.ADJECTIVE)
        denies = passages.among(closed.DENYING) & ~passages.has(glossary.CODE)
        denies &= ~rolled(passages.among({"longer", "doubt", "more", "matter"}), -1)
        denies |= passages.among(closed.DENYING_AFTER_NOT) & rolled(passages.among({"not"}), 1)
        # In "no sign of cancer or cysts in the liver", the liver is there.
        is_barrier = ~is_listing & ~self._is_comma_before_or | passages.among({"with"}) | denies
        is_barrier &= ~(passages.has(glossary.PARTICIPLE) & rolled(denies, 1))
        denied = denies[self._last_before(is_barrier)]
        later = np.cumsum(passages.among(_MAY_DENY))
        suspects = np.flatnonzero(later[self._after + 3] > later[self._after - 1])
        for mention, at in zip(suspects.tolist(), self._after[suspects].tolist(), strict=True):
            denied[mention] |= bool(_IS_DENIED(" ".join(passages.words(at, at + 7))))
        return denied

    @property
    def _is_comma_before_or(self) -> Bools:
        """In "no mass, cyst or abscess", and not in "without a lead, the dog runs"."""
        is_or = self._passages.among({"or", "nor"})
        is_near = np.logical_or.reduce([rolled(is_or, -step) for step in range(1, 7)])
        return (
            self._passages.among({","})
            & is_near
            & ~rolled(self._passages.among(closed.ARTICLES), -1)
        )

    def follows(self, words: set[str]) -> Bools:
        """Whether one of `words` stands before its noun phrase, any article aside."""
        lead = self._first - 1 - self._articles[self._first - 1]
        return self._passages.among(words)[lead]

    def precedes(self, words: set[str]) -> Bools:
        return self._passages.among(words)[self._after]

    @cached_property
    def _articles(self) -> Bools:
        return self._passages.among(closed.ARTICLES)

    @property
    def is_indefinite(self) -> Bools:
        return self._passages.among({"a", "an"})[self._first - 1]

    @property
    def precedes_verb(self) -> Bools:
        is_verb = self._passages.classes == speech.VERB
        return is_verb[self._after] | self.precedes({"is", "are", "was", "were", "has", "have"})
