"""Labelled pictures as arrays: what a model is trained on, and what it remembers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sightword.arrays import Array, Bools, Floats, Ints
from sightword.words.lexicon import NONE

MOST_NAMES, MOST_CONCEPTS = 32, 12
# `visible` is defined by this many describers.
DESCRIBERS = 5
# More describers list more nouns: the log odds of a noun grow by this times the log of their count.
LISTING_GROWTH = 0.7


@dataclass(frozen=True)
class Examples:
    """Attributes:
    vectors: (examples, 768) embeddings.
    names: (examples, MOST_NAMES) the names used for each, filled out with `NONE`.
    uses: like `names`; how many describers used each.
    describers: (examples,) how many described each. Zero if only its concepts are known.
    concepts: (examples, MOST_CONCEPTS) those known to be in it, filled out with `NONE`.
    boxed: (examples,) whether it is one object in a box, and not a whole picture.
    photos: (examples,) equal for examples from one file, which are held out together.
    """

    vectors: Floats
    names: Ints
    uses: Floats
    describers: Floats
    concepts: Ints
    boxed: Bools
    photos: Ints

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: Array | slice) -> "Examples":
        return Examples(*(column[rows] for column in vars(self).values()))

    def sample(self, count: int, random: np.random.Generator) -> "Examples":
        return self[random.integers(len(self), size=count)]

    @property
    def described(self) -> "Examples":
        return self[self.describers > 0]

    @property
    def listed(self) -> Floats:
        """Like `names`: the target of training. Of many describers, five are drawn."""
        describers = np.maximum(self.describers[:, None], 1)
        among_five = 1 - (1 - np.minimum(self.uses / describers, 1)) ** DESCRIBERS
        return np.where(describers > DESCRIBERS, among_five, np.minimum(self.uses, 1))

    @property
    def offset(self) -> Floats:
        """(examples, 1) to add to a logit for five describers, to suit `listed`."""
        describers = np.clip(self.describers[:, None], 1, DESCRIBERS)
        return LISTING_GROWTH * np.log(describers / DESCRIBERS)

    def at(self, names: Ints, values: Floats) -> Floats:
        """`values`, which is shaped like `self.names`, looked up for (examples, k) other names."""
        is_same = (names[..., None] == self.names[:, None]) & (names[..., None] != NONE)
        return (is_same * values[:, None]).max(axis=2)

    def counts(self, width: int) -> Floats:
        """(width,) for how many examples each name was used."""
        return np.bincount(self.names[self.names != NONE], minlength=width).astype(np.float32)


def unlabelled(vectors: Floats) -> Examples:
    count = len(vectors)
    return Examples(
        vectors,
        np.full((count, MOST_NAMES), NONE, np.int16),
        np.zeros((count, MOST_NAMES), np.float32),
        np.zeros(count, np.float32),
        np.full((count, MOST_CONCEPTS), NONE, np.int16),
        np.zeros(count, bool),
        np.arange(count),
    )


def joined(parts: Sequence[Examples]) -> Examples:
    columns = zip(*(vars(part).values() for part in parts), strict=True)
    return Examples(*map(np.concatenate, columns))


def folds_by_photo(photos: Ints, count: int, random: np.random.Generator) -> Ints:
    """A fold from 0 to `count` - 1 for each row, the same for all rows of a photo."""
    distinct, position = np.unique(photos, return_inverse=True)
    return (random.permutation(len(distinct)) % count)[position]
