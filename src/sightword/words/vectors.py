"""What words mean, as static vectors, with a few more traits of each word."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from sightword.arrays import Array, Floats, Ints, summed, unit
from sightword.words.lexicon import NONE

PIECES = 2**14
# The columns of `WordTable.traits`. The first seven run from 0 to 255.
SENSES = ("visual", "auditory", "haptic", "interoceptive", "gustatory", "olfactory")
PHYSICAL, COMMONNESS, FIRST_CLASS, SECOND_CLASS, FIRST_SHARE, FLAGS = range(6, 12)
# WordNet's lexicographer files are the classes. This one is for a word that it lacks.
NO_CLASS = 45
# Bits of the flags: what the word can be.
NOUN, ADJECTIVE, VERB_OR_ADVERB, RELATIONAL, LOWER_CASE = 1, 2, 4, 8, 16
IN_WORDNET = NOUN | ADJECTIVE | VERB_OR_ADVERB

_LEVELS = np.array([(byte >> 4, byte & 15) for byte in range(256)], np.float32) - 7.5


def packed(vectors: Floats) -> Array:
    """Four bits a number. Only a vector's direction is kept."""
    steps = vectors / (0.335 * np.sqrt(np.mean(vectors**2, axis=1, keepdims=True)) + 1e-12)
    levels = np.clip(np.floor(steps + 8), 0, 15).astype(np.uint8)
    return levels[:, ::2] << 4 | levels[:, 1::2]


def unpacked(rows: Array) -> Floats:
    pairs = _LEVELS.view(np.int64)[:, 0].take(rows)  # both numbers of a byte in one step
    return unit(pairs.view(np.float32))


@lru_cache(30_000)
def pieces(word: str) -> Ints:
    """Hashes of the word's runs of three to five letters, as in fastText."""
    marked = f"<{word[:40]}>".encode(errors="replace")
    runs = [marked[at : at + n] for n in (3, 4, 5) for at in range(len(marked) - n + 1)]
    return np.array([zlib.crc32(run) % PIECES for run in runs] or [0], np.int16)


def mean_of_pieces(table: Floats, words: Sequence[str]) -> Floats:
    """For each word, the mean of its pieces' rows of `table`."""
    own = list(map(pieces, words))
    counts = np.fromiter(map(len, own), int, len(own))
    sums = summed(table[np.concatenate(own)], counts)
    return np.divide(sums.T, counts, dtype=np.float32).T


@dataclass(frozen=True)
class WordTable:
    """Attributes:
    listing: the words in lower case, one a line. A few are of two words.
    directions: (words, dimensions / 2) their vectors, `packed`.
    traits: (words, 12) uint8; see the columns above.
    piece_directions, piece_lengths: (PIECES, ...) make a vector for any other word.
    """

    listing: str
    directions: Array
    traits: Array
    piece_directions: Array
    piece_lengths: Floats

    @cached_property
    def words(self) -> list[str]:
        return self.listing.split("\n")

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    def vectors(self, words: Sequence[str], rows: Ints) -> Floats:
        """Unit vectors. `rows` are the words' own, or `NONE`."""
        vectors = unpacked(self.directions[rows])
        if len(unknown := np.flatnonzero(rows == NONE)):
            vectors[unknown] = unit(
                mean_of_pieces(self._pieces, [words[at] for at in unknown.tolist()])
            )
        return vectors

    @cached_property
    def _pieces(self) -> Floats:
        return unpacked(self.piece_directions) * self.piece_lengths[:, None]
