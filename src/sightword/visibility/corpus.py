"""What is learned from a collection's text without labels: idf, and its own word vectors."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sightword.arrays import Array, Floats, Ints
from sightword.words.vectors import unpacked


def hashed(keys: Sequence[str]) -> Ints:
    return np.array([zlib.crc32(key.encode("utf-8", "replace")) for key in keys], np.uint32)


@dataclass(frozen=True)
class Frequencies:
    """Attributes:
    figures: how many were counted.
    terms: the sorted hashes of the terms that more than one had.
    counts: like `terms`; how many figures had each.
    """

    figures: int
    terms: Ints
    counts: Ints

    def idf(self, hashes: Ints) -> Floats:
        """log((N - df) / df) / log N."""
        at = np.searchsorted(self.terms, hashes).clip(max=len(self.terms) - 1)
        counts = np.where(self.terms[at] == hashes, self.counts[at], 1)
        return np.log(np.maximum(self.figures - counts, 1) / counts) / np.log(self.figures)


@dataclass(frozen=True)
class OwnVectors:
    """Vectors of the general table's space, trained further on a collection's text."""

    words: list[str]
    directions: Array

    @cached_property
    def _index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def in_place_of(self, general: Floats, words: Sequence[str]) -> Floats:
        rows = np.array([self._index.get(word, -1) for word in words])
        is_own = (rows >= 0) & general.any(axis=1)
        vectors = general.copy()
        vectors[is_own] = unpacked(self.directions[rows[is_own]])
        return vectors
