"""The candidate terms of some records, and each place where one is mentioned."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from sightword.arrays import Array, Bools, Floats, Ints
from sightword.records import Picture
from sightword.words import speech
from sightword.words.candidates import Candidate, Extractor
from sightword.words.passages import Passages


class Proposals:
    """A term is one candidate of one record. Terms come in the order of their records.

    A record's own `candidates` are found in its text where they can be, and otherwise stand
    alone in a text of their own, which is neither caption nor context.

    Attributes:
        candidates, record: (terms,).
        given: for each record with `candidates`, the term of each.
        term, start, end: (mentions,) sorted by term, and then by place.
        group_start, group_end: (tokens,) the bounds of the noun phrase that each is in.
        owner, is_caption, is_context: (texts,) each one's record, and what it is to it.
    """

    def __init__(self, records: Sequence[Picture], extractor: Extractor) -> None:
        self.records = records
        texts = [
            (text, at, role)
            for at, record in enumerate(records)
            for role, some in enumerate((record.captions, record.context, record.candidates or ()))
            for text in some
        ]
        self.passages = passages = Passages([text for text, _, _ in texts], extractor.glossary)
        self.owner, roles = np.array([text[1:] for text in texts], int).reshape(-1, 2).T
        self.is_caption, self.is_context = roles == 0, roles == 1
        self.group_start = np.arange(len(passages.tokens))
        self.group_end = self.group_start + 1
        self.candidates: list[Candidate] = []
        self.given: dict[int, list[int]] = {}
        self._terms: list[dict[str, int]] = [{} for _ in records]
        self._owners: list[int] = []
        self._mentions: list[int] = []  # term, start, end, term, ...
        self._add_found(extractor)
        self._found = len(self.candidates)
        for at, record in enumerate(records):
            if record.candidates is not None:
                self._add_given(at, record.candidates, extractor)
        self._sort()

    def __len__(self) -> int:
        return len(self.candidates)

    def _add_found(self, extractor: Extractor) -> None:
        is_prose = (self.is_caption | self.is_context).tolist()
        text_of, owner = self.passages.text.tolist(), self.owner.tolist()
        candidates, mentions, bounds = self.candidates, self._mentions, []
        for start, end, found in extractor.groups(self.passages):
            if is_prose[text := text_of[start]]:
                bounds += (start, end)
                terms = self._terms[owner[text]]
                for candidate, first, last in found:
                    if (term := terms.setdefault(candidate.key, len(candidates))) == len(
                        candidates
                    ):
                        candidates.append(candidate)
                        self._owners.append(owner[text])
                    mentions += (term, start + first, start + last)
        self.groups = np.array(bounds, int).reshape(-1, 2)
        lengths = self.groups[:, 1] - self.groups[:, 0]
        inside = np.repeat(self.groups[:, 0] - np.cumsum(lengths) + lengths, lengths)
        inside += np.arange(len(inside))
        self.group_start[inside], self.group_end[inside] = np.repeat(self.groups, lengths, axis=0).T

    def _add_given(self, record: int, given: Sequence[str], extractor: Extractor) -> None:
        texts = np.flatnonzero(self.owner == record).tolist()
        prose, alone = texts[: len(texts) - len(given)], texts[len(texts) - len(given) :]
        passages, terms = self.passages, self._terms[record]
        finder = _Finder(passages, prose)
        self.given[record] = []
        for spelling, text in zip(given, alone, strict=True):
            candidate = extractor.given(spelling)
            if candidate.key not in terms:
                terms[candidate.key] = len(self.candidates)
                self.candidates.append(candidate)
                self._owners.append(record)
                start = int(passages.starts[text])
                places = list(finder(spelling)) or [(start, max(passages.ends[text], start + 1))]
                for place in places:
                    self._mentions += (terms[candidate.key], *place)
            self.given[record].append(terms[candidate.key])

    def _sort(self) -> None:
        order = np.argsort(self._owners, kind="stable")
        renumbered = np.argsort(order)
        self.candidates = [self.candidates[term] for term in order.tolist()]
        self.record = np.array(self._owners, int)[order]
        self.is_found = order < self._found
        self.given = {record: renumbered[terms].tolist() for record, terms in self.given.items()}
        term, start, end = np.array(self._mentions, int).reshape(-1, 3).T
        by_term = np.argsort(renumbered[term], kind="stable")
        self.term, self.start, self.end = renumbered[term][by_term], start[by_term], end[by_term]
        self.first = np.flatnonzero(np.diff(self.term, prepend=-1))
        self.bounds = np.searchsorted(self.record, np.arange(len(self.records) + 1))

    def of_record(self, record: int) -> range:
        return range(self.bounds[record], self.bounds[record + 1])

    @cached_property
    def text(self) -> Ints:
        """(mentions,)."""
        return self.passages.text[self.start]

    @cached_property
    def in_caption(self) -> Bools:
        return self.is_caption[self.text]

    @cached_property
    def in_context(self) -> Bools:
        return self.is_context[self.text]

    @cached_property
    def is_head(self) -> Bools:
        """(mentions,) whether it ends its noun phrase."""
        return self.group_end[self.end - 1] == self.end

    def most(self, values: Array) -> Array:
        """(terms,) the greatest of each one's mentions."""
        return np.maximum.reduceat(values, self.first)

    def total(self, values: Array) -> Floats:
        return np.bincount(self.term, values, len(self))

    def by_record(self, values: Array) -> Floats:
        """(records,) the sum over each one's texts."""
        return np.bincount(self.owner, values, len(self.records))


class _Finder:
    """Finds a term in some texts, whatever its case, number and hyphens."""

    def __init__(self, passages: Passages, texts: Sequence[int]) -> None:
        self._entry = passages.glossary.entry
        self._parts: list[tuple[set[str], int]] = []
        for text in texts:
            for at in range(passages.starts[text], passages.ends[text] + 1):
                self._parts += [(forms, at) for forms in self._forms(passages.tokens[at])]
        self._places: dict[str, list[int]] = {}
        for place, (forms, _) in enumerate(self._parts):
            for form in forms:
                self._places.setdefault(form, []).append(place)

    def _forms(self, token: str) -> Iterator[set[str]]:
        for part in filter(None, token.replace(". ", "-").split("-")):
            entry = self._entry(part)
            yield {entry.lemma, entry.lower, entry.lower.removesuffix("s")}

    def __call__(self, term: str) -> Iterator[tuple[int, int]]:
        tokens = speech.tokenise(term.replace(". ", "-"))
        wanted = [forms for token in tokens for forms in self._forms(token)]
        for place in sorted(
            {p for form in wanted[0] for p in self._places.get(form, ())} if wanted else ()
        ):
            there = self._parts[place : place + len(wanted)]
            if len(there) == len(wanted) and all(
                a & b for a, (b, _) in zip(wanted, there, strict=True)
            ):
                yield there[0][1], there[-1][1] + 1
