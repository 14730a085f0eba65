"""Every noun of WordNet with its senses, and the sense that fits a text."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sightword.arrays import Array, Bools, Floats, Ints
from sightword.words.lexicon import NONE
from sightword.words.vectors import unpacked

MOST_SENSES = 6
# Steps of `Dictionary.rarity` to one unit of log probability.
RARITY_STEPS = 20
# How much a sense's likeness to the text weighs against how common it is.
FIT = 14.0
# How much a capital letter speaks for "Turkey" the country.
CAPITAL = 12.0


@dataclass(frozen=True)
class Dictionary:
    """Tables by synset have one more row, for `NONE`.

    Attributes:
        listing: the nouns and set phrases in lower case, one a line.
        counts: (nouns,) how many senses each has here.
        is_proper: (nouns,) whether it has a capital letter in all of them.
        senses: the synsets of the first noun, then of the second, and so on; likeliest first.
        rarity: like `senses`; minus the log of each one's prior chance in a caption.
        is_place: like `senses`; whether the noun is the name of a place in it.
        headword, number: (synsets,) make an id such as "dog.n.01".
        parent: (synsets,) the first hypernym.
        classes: (synsets,) the lexicographer file.
        is_physical: (synsets,).
        has_gloss, glosses: which synsets have a vector, and those vectors, packed.
    """

    listing: str
    counts: Array
    is_proper: Bools
    senses: Ints
    rarity: Array
    is_place: Bools
    headword: Ints
    number: Array
    parent: Ints
    classes: Array
    is_physical: Bools
    has_gloss: Bools
    glosses: Array

    @cached_property
    def nouns(self) -> list[str]:
        return self.listing.split("\n")

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.nouns, range(len(self.nouns)), strict=True))

    def id(self, synset: int) -> str | None:
        if synset not in self._ids:
            word = self.nouns[self.headword[synset]].replace(" ", "_")
            self._ids[synset] = f"{word}.n.{self.number[synset]:02}"
        return self._ids[synset]

    @cached_property
    def _ids(self) -> dict[int, str | None]:
        return {NONE: None}

    def synset(self, synset_id: str | None) -> int:
        """The inverse of `id`."""
        noun = self.index.get((synset_id or "").rpartition(".n.")[0].replace("_", " "))
        if noun is None:
            return NONE
        own = self.senses[self._starts[noun] :][: self.counts[noun]].tolist()
        return next((synset for synset in own if self.id(synset) == synset_id), NONE)

    def likeliest(self, noun: int) -> int:
        return int(self.senses[self._starts[noun]])

    @cached_property
    def names_place(self) -> Bools:
        """(nouns + 1,) whether it does in any sense."""
        return np.append(np.logical_or.reduceat(self.is_place, self._starts), False)

    def fitting(self, nouns: Ints, surroundings: Floats, is_name: Bools) -> Ints:
        """The synset of each noun, given a vector of the text around it, of about unit length."""
        chosen = np.where(nouns == NONE, NONE, self.senses[self._starts[nouns]])
        several = np.flatnonzero((nouns != NONE) & (self.counts[nouns] > 1))
        steps = np.arange(MOST_SENSES)
        is_real = steps < self.counts[nouns[several], None]
        at = self._starts[nouns[several], None] + steps * is_real
        rows, place = np.unique(self._gloss_rows[self.senses[at]], return_inverse=True)
        glosses = unpacked(self.glosses[rows])[place.reshape(at.shape)]
        around = surroundings[several, : glosses.shape[2]]
        scores = FIT * np.einsum("nsd,nd->ns", glosses, around) - self.rarity[at] / RARITY_STEPS
        scores += CAPITAL * (self.is_place[at] & is_name[several, None])
        chosen[several] = self.senses[at[np.arange(len(at)), scores.argmax(axis=1)]]
        return chosen

    def ancestors(self, synsets: Ints, depth: int = 10) -> Ints:
        """(synsets, depth), nearest first, filled out with `NONE`."""
        steps = [synsets]
        for _ in range(depth):
            steps.append(self.parent[steps[-1]])
        return np.stack(steps[1:], axis=1)

    @cached_property
    def _starts(self) -> Ints:
        return np.cumsum(self.counts, dtype=np.int64) - self.counts

    @cached_property
    def _gloss_rows(self) -> Ints:
        return np.cumsum(self.has_gloss) - 1
