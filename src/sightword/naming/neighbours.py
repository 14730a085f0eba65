"""What people said of the training pictures nearest to this one (the paper's KNN-rank)."""

from functools import cached_property

import numpy as np

from sightword.arrays import Floats, Ints, softmax, top_k, unit
from sightword.naming.concepts import sum_by
from sightword.naming.examples import Examples

# The paper takes 500 of 760,000 pictures. From a small collection we take one in so many.
MOST, ONE_IN, LEAST = 500, 50, 10
# A neighbour's vote falls by a factor of e with each step of this size in its likeness.
FADING = 0.07


class Memory:
    """The training pictures, ready to be searched."""

    def __init__(self, examples: Examples, mean: Floats, name_count: int) -> None:
        self._examples = examples
        self._mean = mean
        self._name_count = name_count
        self._directions = unit(examples.vectors - mean)
        self._listed = examples.listed

    def nearest(self, embeddings: Floats) -> tuple[Ints, Floats]:
        """The rows of each picture's neighbours, nearest first, and their cosines."""
        likeness = unit(embeddings - self._mean) @ self._directions.T
        rows = top_k(likeness, int(np.clip(len(self._examples) // ONE_IN, LEAST, MOST)))
        return rows, np.take_along_axis(likeness, rows, axis=1)

    def votes(self, rows: Ints, likeness: Floats) -> Floats:
        """(pictures, names): the weighted share of the neighbours for which each was used."""
        return self._summed(rows, softmax(likeness / FADING)[..., None] * self._listed[rows])

    def tf_idf(self, rows: Ints) -> Floats:
        """(pictures, names), with the neighbours' nouns as one document."""
        return self._summed(rows, self._listed[rows]) * self._idf

    def _summed(self, rows: Ints, amounts: Floats) -> Floats:
        return sum_by(self._examples.names[rows], amounts, self._name_count)

    @cached_property
    def _idf(self) -> Floats:
        return np.log((len(self._examples) + 1) / (self._examples.counts(self._name_count) + 1))
