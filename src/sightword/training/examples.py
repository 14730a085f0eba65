"""Labelled pictures, and captions that stand in for pictures, as arrays to train on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from sightword.arrays import Array, Floats, Ints, unit
from sightword.vision.store import text_embeddings
from sightword.words.lexicon import NONE, Lexicon
from sightword.words.phrases import English

# `visible` is defined by this many describers.
DESCRIBERS = 5
# More describers list more nouns: the log odds of a noun grow by this times the log of their count.
LISTING_GROWTH = 0.7


@dataclass(frozen=True)
class Examples:
    """Attributes:
    vectors: (examples, 768) embeddings.
    names: sparse (examples, names); whether a describer used each name.
    describers: (examples,) how many described each.
    concepts: (examples,) the one concept that each is known to show, or `NONE`.
    """

    vectors: Floats
    names: Any
    describers: Floats
    concepts: Ints

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: Array) -> "Examples":
        return Examples(*(column[rows] for column in vars(self).values()))

    @property
    def offset(self) -> Floats:
        """(examples, 1) to add to a logit for five describers, to suit these examples' labels."""
        return LISTING_GROWTH * np.log(self.describers[:, None] / DESCRIBERS)


def joined(parts: Sequence[Examples]) -> Examples:
    return Examples(
        np.concatenate([part.vectors for part in parts]),
        sparse.vstack([part.names for part in parts], "csr"),
        np.concatenate([part.describers for part in parts]),
        np.concatenate([part.concepts for part in parts]),
    )


def caption_vectors(captions: Sequence[Sequence[str]]) -> Floats:
    """One vector for each picture's captions."""
    starts = np.cumsum([0, *map(len, captions)])[:-1]
    return unit(np.add.reduceat(text_embeddings([t for texts in captions for t in texts]), starts))


def caption_nouns(
    captions: Sequence[Sequence[str]], english: English, known: Iterable[str]
) -> list[set[str]]:
    """For each picture, the nouns and known phrases of all its captions."""
    found = iter(english.noun_phrases([text for texts in captions for text in texts], set(known)))
    return [{noun for _ in texts for noun in next(found)} for texts in captions]


def labelled(
    lexicon: Lexicon, vectors: Floats, nouns: Sequence[Iterable[str]], describers: Sequence[int]
) -> Examples:
    credited = {noun: _credited(lexicon, noun) for noun in set().union(*nouns)}
    rows = [sorted({name for noun in row for name in credited[noun]}) for row in nouns]
    columns = np.array([name for row in rows for name in row], np.int32)
    names = sparse.csr_matrix(
        (np.ones(len(columns), np.float32), columns, np.cumsum([0, *map(len, rows)])),
        (len(rows), len(lexicon.names)),
    )
    return Examples(vectors, names, np.array(describers, np.float32), np.full(len(rows), NONE))


def _credited(lexicon: Lexicon, noun: str) -> list[int]:
    """To say "tennis ball" is to say "ball" and "tennis"; to say "hot dog" is not to say "dog"."""
    index = lexicon.name_index
    if noun not in index:
        return []
    credited = [index[noun]]
    first, *rest = noun.split()
    if rest:
        if rest[-1] in index and _meanings(lexicon, noun) & _senses(lexicon, rest[-1]):
            credited.append(index[rest[-1]])
        if first in index and lexicon.concept_index["sport.n.01"] in _meanings(lexicon, first):
            credited.append(index[first])
    return credited


def _senses(lexicon: Lexicon, name: str) -> set[int]:
    return set(lexicon.senses[lexicon.name_index[name]].tolist())


def _meanings(lexicon: Lexicon, name: str) -> set[int]:
    """Every concept that the name can be a kind of."""
    return {above for sense in _senses(lexicon, name) for above in lexicon.lineage(sense)}
