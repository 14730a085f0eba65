"""What each term means, and how near that is to what its record is about."""

from functools import cached_property

import numpy as np

from sightword.arrays import Array, Bools, Floats, Ints, summed, unit
from sightword.visibility.corpus import OwnVectors
from sightword.visibility.proposals import Proposals
from sightword.words import glossary, speech, vectors
from sightword.words.candidates import LONGEST
from sightword.words.concreteness import Concreteness
from sightword.words.lexicon import NONE


class Meaning:
    def __init__(
        self, proposals: Proposals, concreteness: Concreteness, own: OwnVectors | None
    ) -> None:
        self._proposals = proposals
        self._passages = passages = proposals.passages
        self._dictionary = passages.glossary.dictionary
        self._own = own
        # By distinct token. A common word says little about a text.
        self._concreteness = concreteness.of_words(passages.lemmas, passages.word_rows)
        commonness = passages.traits[:, vectors.COMMONNESS] / np.float32(255)
        self._weights = 1.05 - commonness
        # The tokens of each term, from its head backwards. The margin's token fills the row out.
        places = proposals.end[proposals.first, None] - 1 - np.arange(LONGEST)
        self.words = passages.ids[places] * (places >= proposals.start[proposals.first, None])
        self.head = self.words[:, 0]
        self._is_content = ~passages.has(glossary.NO_TERM) & passages.is_english[passages.text]

    def concreteness(self, head_only: bool) -> Floats:
        """The paper's rule for a phrase is the greatest of its words."""
        is_word = self._passages.word_flags & glossary.NO_TERM == 0
        values = self._concreteness * is_word
        return np.maximum(values[self.head] if head_only else values[self.words].max(axis=1), 1)

    def trait(self, column: int) -> Floats:
        return self._passages.traits[self.head, column] / np.float32(255)

    @cached_property
    def caption_concreteness(self) -> Floats:
        """(records,) the mean over the caption's content words; NaN without any."""
        passages, proposals = self._passages, self._proposals
        counted = self._is_content & proposals.is_caption[passages.text]
        sums, counts = (
            proposals.by_record(passages.by_text(values))
            for values in (counted * self._concreteness[passages.ids], counted)
        )
        return np.where(counts > 0, sums / np.maximum(counts, 1), np.nan)

    @cached_property
    def _summed_terms(self) -> Floats:
        return self._term_sums(self._passages.vectors * self._weights[:, None])

    def _term_sums(self, table: Floats) -> Floats:
        sums = table[self.head]
        for column in self.words.T[1:]:
            longer = np.flatnonzero(column)
            sums[longer] += table[column[longer]]
        return sums

    @cached_property
    def terms(self) -> Floats:
        """(terms, dimensions) of unit length."""
        return unit(self._summed_terms)

    def _record_sums(self, weights: Array, table: Floats | None = None) -> Floats:
        """(records, dimensions): the vectors of each one's tokens, by the weight of each token."""
        passages, records = self._passages, len(self._proposals.records)
        table = passages.vectors if table is None else table
        places = np.flatnonzero(weights * self._is_content)
        owners = self._proposals.owner[passages.text[places]]
        rows = table[passages.ids[places]]
        rows *= weights[places, None].astype(np.float32)
        return summed(rows, np.bincount(owners, minlength=records))

    @cached_property
    def _in_caption(self) -> Bools:
        return self._proposals.is_caption[self._passages.text]

    @cached_property
    def caption(self) -> Floats:
        return self._record_sums(self._in_caption * self._weights[self._passages.ids])

    @cached_property
    def _place(self) -> Ints:
        passages = self._passages
        return np.abs(np.arange(len(passages.ids)) - passages.starts[passages.text])

    @cached_property
    def opening(self) -> Floats:
        """(records, dimensions) of the caption's first few words."""
        fading = np.maximum(1 - self._place / 14, 0) ** 2
        return self._record_sums(self._in_caption * self._weights[self._passages.ids] * fading)

    @cached_property
    def context(self) -> Floats:
        in_context = self._proposals.is_context[self._passages.text]
        return self._record_sums(in_context * self._weights[self._passages.ids])

    @cached_property
    def subject(self) -> Floats:
        """(records, dimensions): a first guess at what is shown. It is the caption's concrete
        nouns, the more so the earlier they stand."""
        passages = self._passages
        weights = (self._weights * (self._concreteness / 5) ** 4)[passages.ids]
        is_noun = passages.classes == speech.NOUN
        return self._record_sums(self._in_caption * is_noun * weights * 8 / (8 + self._place))

    def nearness(self, records: Floats) -> Floats:
        """(terms,) each one's cosine with its record's vector."""
        return np.einsum("td,td->t", self.terms, unit(records)[self._proposals.record])

    def nearness_to_the_rest(self) -> Floats:
        """Its cosine with all the record's other words."""
        rest, share = self._rest
        return np.einsum("td,td->t", self.terms, rest) / share

    @cached_property
    def _rest(self) -> tuple[Floats, Floats]:
        proposals = self._proposals
        mentions = proposals.total(proposals.in_caption | proposals.in_context).astype(np.float32)
        rest = (self.caption + self.context)[proposals.record]
        rest -= mentions[:, None] * self._summed_terms
        return rest, np.sqrt(np.einsum("td,td->t", rest, rest)) + 0.3

    def caption_similarity(self) -> Floats:
        """The paper's: the cosine with the mean of the caption's words, in a collection's own
        vectors where it has some."""
        if self._own is None:
            return self.nearness(self.caption)
        table = self._own.in_place_of(self._passages.vectors, self._passages.lemmas)
        table *= self._weights[:, None]
        captions = unit(self._record_sums(self._in_caption, table))[self._proposals.record]
        return np.einsum("td,td->t", unit(self._term_sums(table)), captions)

    @cached_property
    def senses(self) -> Ints:
        """(terms,) the synset that fits, of the term or else of its head."""
        # Its own first words say most: "xylem" settles which "cell" is meant.
        modifiers = (
            self._summed_terms - self._passages.vectors[self.head] * self._weights[self.head, None]
        )
        rest, length = self._rest
        proposals = self._proposals
        is_name = self._passages.is_name[proposals.end[proposals.first] - 1]
        return self._dictionary.fitting(
            proposals.nouns, rest / length[:, None] + modifiers, is_name
        )

    @cached_property
    def ancestors(self) -> Ints:
        return self._dictionary.ancestors(self.senses)

    def share_of(self, weights: Array) -> Floats:
        """(terms,) the share that its own words have of the caption's tokens, by `weights`."""
        passages, proposals = self._passages, self._proposals
        places = np.flatnonzero(self._is_content & self._in_caption)
        owners = proposals.owner[passages.text[places]]
        weighted = (weights * self._weights[passages.ids] ** 2)[places]
        _, lemmas = speech.numbered(passages.lemmas)
        pairs, pair = np.unique(
            owners * len(lemmas) + lemmas[passages.ids[places]], return_inverse=True
        )
        sums = np.append(np.bincount(pair, weighted), 0)
        wanted = proposals.record[:, None] * len(lemmas) + lemmas[self.words]
        at = np.searchsorted(pairs, wanted)
        own = (sums[at] * (np.append(pairs, -1)[at] == wanted)).sum(axis=1)
        totals = np.bincount(owners, weighted, len(proposals.records))
        return own / (totals[proposals.record] + 0.01)

    def early_share(self) -> Floats:
        return self.share_of(8 / (8 + self._place))

    def is_above(self, others: Bools) -> Bools:
        """(terms,) whether it is a broader word for one of the record's `others`."""
        record = self._proposals.record * len(self._dictionary.parent)
        above = (record[others, None] + self.ancestors[others])[self.ancestors[others] != NONE]
        return np.isin(record + self.senses, above) & (self.senses != NONE)
