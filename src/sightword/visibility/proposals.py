"""The candidate terms of some records, and each place where one is mentioned."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from sightword.arrays import Array, Bools, Ints
from sightword.records import Picture
from sightword.words import speech
from sightword.words.candidates import Extractor, Mention
from sightword.words.cleaning import LABEL
from sightword.words.passages import Passages


class Proposals:
    """A term is one candidate of one record. Terms come in the order of their records.

    A record's own `candidates` are found in its text where they can be, and otherwise stand
    alone in a text of their own, which is neither caption nor context.

    Attributes:
        keys, forms, nouns, record: (terms,); see `Mention`.
        is_found: (terms,) whether the extractor found it.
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
        self._take_translations([text for text, _, _ in texts])
        found = extractor(passages)
        self.group_start, self.group_end = found.group_start, found.group_end
        is_prose = (self.is_caption | self.is_context)[passages.text[found.columns[2]]]
        keys, columns = list(compress(found.keys, is_prose.tolist())), found.columns[:, is_prose]
        wanted = {
            at: [extractor.given(spelling) for spelling in record.candidates]
            for at, record in enumerate(records)
            if record.candidates is not None
        }
        added = [mention for at in wanted for mention in self._added(at, wanted[at], keys, columns)]
        if added:
            columns = np.hstack([columns, np.array([mention[1:] for mention in added]).T])
        self._gather(keys + [mention[0] for mention in added], columns, len(keys))
        self.given: dict[int, list[int]] = {}
        for at, own in wanted.items():
            terms = {self.keys[term]: term for term in self.of_record(at)}
            self.given[at] = [terms[key] for key, _, _ in own]

    def __len__(self) -> int:
        return len(self.keys)

    def _take_translations(self, texts: Sequence[str]) -> None:
        """Journals in other languages give the English caption, with its label, as context."""
        is_foreign = self.by_record(self.is_caption & ~self.passages.is_english) > 0
        for text in np.flatnonzero(self.is_context & is_foreign[self.owner]).tolist():
            if LABEL.match(texts[text]):
                self.is_caption[text], self.is_context[text] = True, False

    def _added(
        self, record: int, given: Sequence[tuple[str, int, int]], keys: Sequence[str], columns: Ints
    ) -> Iterator[Mention]:
        """Those of a record's own candidates that are not among the `keys` that were found."""
        passages, spellings = self.passages, self.records[record].candidates or ()
        texts = np.flatnonzero(self.owner == record).tolist()
        prose, alone = texts[: len(texts) - len(given)], texts[len(texts) - len(given) :]
        own = np.flatnonzero(self.owner[passages.text[columns[2]]] == record).tolist()
        seen, finder = {keys[mention] for mention in own}, _Finder(passages, prose)
        for term, spelling, text in zip(given, spellings, alone, strict=True):
            if term[0] not in seen:
                seen.add(term[0])
                start = int(passages.starts[text])
                places = list(finder(spelling)) or [(start, max(passages.ends[text], start + 1))]
                yield from ((*term, *place) for place in places)

    def _gather(self, keys: list[str], columns: Ints, found: int) -> None:
        """Join the mentions of one key in one record to a term. The first `found` are our own."""
        distinct, key = speech.numbered(keys)
        forms, nouns, start, end = columns
        record = self.owner[self.passages.text[start]]
        # Terms are in the order of their first mention, whatever else is in the batch.
        by_place = np.lexsort((-end, start))
        _, first, pair = np.unique(
            (record * len(distinct) + key)[by_place], return_index=True, return_inverse=True
        )
        by_term = np.argsort(first[pair], kind="stable")
        order = by_place[by_term]
        is_first = np.diff(pair[by_term], prepend=-1) != 0
        self.first = np.flatnonzero(is_first)
        self.term, self.start, self.end = np.cumsum(is_first) - 1, start[order], end[order]
        firsts = order[self.first]
        self.keys = list(map(distinct.__getitem__, key[firsts].tolist()))
        self.forms, self.nouns, self.record = forms[firsts], nouns[firsts], record[firsts]
        self.is_found = firsts < found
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

    def total(self, values: Array) -> Array:
        return np.bincount(self.term, values, len(self))

    def by_record(self, values: Array) -> Array:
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
