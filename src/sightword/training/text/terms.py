"""The terms of labelled records as one table, to train on or to score against."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from sightword.arrays import Array, Bools, Floats, Ints
from sightword.records import Picture
from sightword.training.text.counting import in_batches
from sightword.training.text.labels import Marks, targets
from sightword.visibility.features import FEATURES, Corpus, Features
from sightword.visibility.proposals import Proposals
from sightword.visibility.scoring import Scorer, unless_denied, vector_inputs
from sightword.words.candidates import Extractor
from sightword.words.concreteness import Concreteness


@dataclass(frozen=True)
class Terms:
    """One row for each term of each record.

    Attributes:
        targets: (rows, 3) visible, keyword and "in the alt text"; NaN where unknown.
        record: rises with the rows.
        is_scored: it is among the record's `candidates`, or the record has none.
        is_found: we would propose it ourselves.
    """

    features: dict[str, Floats]
    vectors: Floats
    targets: Floats
    keys: Array
    record: Ints
    is_scored: Bools
    is_found: Bools

    def __len__(self) -> int:
        return len(self.record)

    def __getitem__(self, rows: Array) -> "Terms":
        columns = {name: column[rows] for name, column in self._columns().items()}
        return replace(self, features={n: v[rows] for n, v in self.features.items()}, **columns)

    def _columns(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in _COLUMNS}

    def logits(self, scorer: Scorer) -> Floats:
        return unless_denied(scorer(self.features, self.vectors), self.features["denied"])

    @property
    def labelled_records(self) -> int:
        return len(np.unique(self.record[~np.isnan(self.targets).all(axis=1)]))

    @cached_property
    def by_record(self) -> list[slice]:
        bounds = [0, *(np.flatnonzero(np.diff(self.record)) + 1).tolist(), len(self)]
        return [slice(start, end) for start, end in pairwise(bounds) if start < end]


_COLUMNS = ("vectors", "targets", "keys", "record", "is_scored", "is_found")


def tabulate(
    records: Sequence[Picture],
    marks: Sequence[Marks],
    extractor: Extractor,
    corpus: Corpus,
    concreteness: Concreteness,
) -> Terms | None:
    """None if the records have no term."""

    def parts() -> Iterator[Terms]:
        done = 0
        for batch in in_batches(records):
            if len(proposals := Proposals(batch, extractor)):
                features = Features(proposals, corpus, concreteness)
                is_scored = np.array([r.candidates is None for r in batch])[proposals.record]
                is_scored[[term for given in proposals.given.values() for term in given]] = True
                yield Terms(
                    {name: features[name] for name in FEATURES},
                    vector_inputs(features).astype(np.float16),
                    np.column_stack(
                        list(targets(proposals, marks[done : done + len(batch)]).values())
                    ),
                    np.array(proposals.keys, object),
                    proposals.record + done,
                    is_scored,
                    proposals.is_found,
                )
            done += len(batch)

    if not (every := list(parts())):
        return None
    return Terms(
        {name: np.concatenate([part.features[name] for part in every]) for name in FEATURES},
        *(np.concatenate([getattr(part, name) for part in every]) for name in _COLUMNS),
    )


def folds_of(groups: Sequence[str], count: int, random: np.random.Generator) -> Ints:
    """(records,) a fold for each, such that no group is split and the folds are of like size."""
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    loads, fold = np.zeros(min(count, len(sizes)), int), np.zeros(len(sizes), int)
    for at in np.argsort(random.random(len(sizes)) - sizes):
        fold[at] = loads.argmin()
        loads[fold[at]] += sizes[at]
    return fold[group]


def cross_validated(
    folds: Ints, train: Callable[[Ints], Scorer], score: Callable[[Scorer, Ints], Floats]
) -> Floats:
    """(rows, 2) logits, each from a scorer that was trained on the rows of the other folds.

    A row of a fold under 0 is always trained on, and never scored.
    """
    logits = np.zeros((len(folds), 2), np.float32)
    for fold in np.unique(folds[folds >= 0]):
        rows = np.flatnonzero(folds == fold)
        logits[rows] = score(train(np.flatnonzero(folds != fold)), rows)
    return logits
