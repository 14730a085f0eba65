"""One pass over a collection, in bounded memory: counts of its terms, and samples of the rest."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Generic, TypeVar

import numpy as np

from sightword.records import Picture
from sightword.visibility.corpus import Frequencies, hashed
from sightword.visibility.proposals import Proposals
from sightword.words.candidates import Extractor

Item = TypeVar("Item")

BATCH_CHARACTERS = 150_000
MOST_TERMS = 400_000
# A collection's counts are added to so many figures' worth of the base model's, so that ten
# articles do not replace what thousands taught.
PRIOR_FIGURES = 2000


class Sample(Generic[Item]):
    """Keeps a fair sample of all that is added (reservoir sampling)."""

    def __init__(self, size: int, random: np.random.Generator) -> None:
        self.items: list[Item] = []
        self.seen = 0
        self._size, self._random = size, random

    def add(self, item: Item) -> None:
        self.seen += 1
        if len(self.items) < self._size:
            self.items.append(item)
        elif (at := self._random.integers(self.seen)) < self._size:
            self.items[at] = item


def in_batches(records: Iterable[Picture]) -> Iterator[list[Picture]]:
    batch, characters = [], 0
    for record in records:
        batch.append(record)
        if (characters := characters + record.characters + 100) > BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def count_terms(
    records: Iterable[Picture], extractor: Extractor, base: Frequencies | None
) -> Frequencies:
    counts: Counter[int] = Counter()
    figures = 0
    for batch in in_batches(replace(record, candidates=None) for record in records):
        figures += len(batch)
        counts.update(hashed(Proposals(batch, extractor).keys).tolist())
        if len(counts) > 2 * MOST_TERMS:
            counts = Counter(dict(counts.most_common(MOST_TERMS)))
    totals: dict[int, float] = dict(counts)
    if base:
        share = min(PRIOR_FIGURES / base.figures, 1)
        figures += round(share * base.figures)
        for term, count in zip(base.terms.tolist(), base.counts.tolist(), strict=True):
            totals[term] = totals.get(term, 0) + share * count
    kept = sorted((term, round(count)) for term, count in totals.items() if count >= 1.5)
    terms, kept_counts = np.array(kept or [(0, 1)], np.uint32).T
    return Frequencies(max(figures, 2), terms.copy(), kept_counts.copy())
