"""The concepts that can be detected, the names that can be given, and how they relate."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sightword.arrays import Bools, Ints

# Fills out the rows of the tables below.
NONE = -1


@dataclass(frozen=True)
class Lexicon:
    """Concepts are WordNet noun synsets and names are terms. The tables hold their positions.

    Attributes:
        concepts: synset ids. The detectable ones come first, then their other ancestors.
        lemmas: each concept's words, the usual one first, without Latin names.
        above: (concepts, depth) each concept itself, then its ancestors, nearest first.
        names: the terms that may come from the pixels.
        everyday: (names,) whether each is a word that everyone uses.
        senses: (names, senses) the concepts that each name can mean.
        traces: (detectable concepts, length) the names that each could be given.
        levels: like `traces`; how many named hypernyms up each of those names is.
        same_thing: groups of names for one thing, beyond those that share a concept.
        general: the names to fall back on, such as "animal".
        vague: the names that give way to finer ones.
        narrower: names that WordNet lacks, and that are only a kind of their concept.
        neutral: a gendered name -> the name to use without gender.
    """

    concepts: list[str]
    lemmas: list[list[str]]
    above: Ints
    names: list[str]
    everyday: Bools
    senses: Ints
    traces: Ints
    levels: Ints
    same_thing: list[list[str]]
    general: list[str]
    vague: list[str]
    narrower: list[str]
    neutral: dict[str, str]

    @property
    def detectable(self) -> int:
        return len(self.traces)

    @cached_property
    def name_index(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def concept_index(self) -> dict[str, int]:
        return {concept: index for index, concept in enumerate(self.concepts)}

    @cached_property
    def by_lemma(self) -> dict[str, list[int]]:
        """The concepts that WordNet gives each word, in lower case, whether or not it is a name."""
        concepts: dict[str, list[int]] = {}
        for concept, lemmas in enumerate(self.lemmas):
            for lemma in lemmas:
                concepts.setdefault(lemma.lower(), []).append(concept)
        return concepts

    @cached_property
    def is_phrase(self) -> Bools:
        return np.array([" " in name for name in self.names])

    @cached_property
    def kinds(self) -> Ints:
        """(concepts + 1,) how many detectable concepts fall under each; zero for `NONE`."""
        above = self.above[: self.detectable]
        return np.bincount(above[above != NONE], minlength=len(self.concepts) + 1)

    def lineage(self, concept: int) -> frozenset[int]:
        """The concept and its ancestors. A name without a concept (`NONE`) has no lineage."""
        if concept not in self._lineages:
            self._lineages[concept] = frozenset(self.above[concept].tolist()) - {NONE}
        return self._lineages[concept]

    @cached_property
    def _lineages(self) -> dict[int, frozenset[int]]:
        return {NONE: frozenset()}

    def finer(self, specific: str, concept: str | None) -> str | None:
        """The concept of the `specific` of a term of this concept."""
        above, own = (
            self.concept_index.get(concept or "", NONE),
            self.by_lemma.get(specific.lower(), []),
        )
        best = [c for c in own if above in self.lineage(c)] or own
        return self.concepts[best[0]] if best else None

    def sense(self, name: str) -> int:
        """The name's usual concept."""
        return int(self.senses[self.name_index[name], 0])

    def is_human(self, concept: int) -> bool:
        return not self.lineage(concept).isdisjoint((self.sense("person"), self.sense("people")))

    @cached_property
    def synonyms(self) -> dict[str, set[str]]:
        """For each name in `same_thing`, the names in its groups, itself among them."""
        synonyms: dict[str, set[str]] = {}
        for group in self.same_thing:
            for name in group:
                synonyms.setdefault(name, set()).update(group)
        return synonyms

    def trace(self, concept: str) -> list[str]:
        """The names that a detectable concept could be given, the most specific first."""
        return [self.names[n] for n in self.traces[self.concept_index[concept]] if n != NONE]


def padded(rows: Sequence[Sequence[int]], width: int | None = None) -> Ints:
    """Rows of positions as one table, filled out with `NONE`, and cut to any given `width`."""
    table = np.full((len(rows), width or max(1, *map(len, rows))), NONE, np.int16)
    for target, row in zip(table, rows, strict=True):
        target[: len(row)] = row[:width]
    return table
