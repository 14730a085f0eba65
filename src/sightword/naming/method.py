"""The one pipeline: propose names, compute their features, rank."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sightword.arrays import Bools, Floats
from sightword.naming.evidence import Evidence
from sightword.naming.examples import Examples
from sightword.naming.features import Features
from sightword.naming.knowledge import Knowledge
from sightword.naming.proposals import PROPOSING
from sightword.ranking.ranker import Ranker
from sightword.words.lexicon import NONE

# Pictures taken at once from a large set, which bounds the memory in use.
CHUNK = 128


@dataclass(frozen=True)
class Method:
    """The shipped model, the paper's method and each baseline differ only in these three.

    Attributes:
        proposing: a key of `PROPOSING`.
    """

    knowledge: Knowledge
    proposing: str
    ranker: Ranker

    def __call__(self, embeddings: Floats, boxed: Bools) -> tuple[Features, Floats]:
        """The proposals with their features, and their scores. An empty place scores -1."""
        features = proposed(self.knowledge, self.proposing, embeddings, boxed)
        return features, np.where(features.names == NONE, -1, self.ranker(features))


def proposed(knowledge: Knowledge, proposing: str, embeddings: Floats, boxed: Bools) -> Features:
    return Features(PROPOSING[proposing](Evidence(knowledge, embeddings, boxed)))


def in_chunks(examples: Examples) -> Iterator[Examples]:
    return (examples[at : at + CHUNK] for at in range(0, len(examples), CHUNK))
