"""All that a model has learned about naming, short of how to rank."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sightword.arrays import Bools, Floats, Ints
from sightword.naming.choice import ConceptRecord, IsDescribed, NameChoice
from sightword.naming.concepts import ConceptDetectors, TextClassifier
from sightword.naming.context import WordContext
from sightword.naming.examples import Examples
from sightword.naming.neighbours import Memory
from sightword.ranking.network import Network
from sightword.words.lexicon import Lexicon

# Takes centred embeddings to about unit variance in each dimension.
SPREAD = 30
# Being a box is one input among 769, and has to be heard.
BOX_WEIGHT = 40


@dataclass(frozen=True)
class PictureSpace:
    """Attributes:
    mean: (768,) of the training pictures.
    axes: (k, 768) their main directions of variation, scaled to like variance.
    """

    mean: Floats
    axes: Floats

    def centred(self, embeddings: Floats) -> Floats:
        return SPREAD * (embeddings - self.mean)

    def with_box(self, embeddings: Floats, boxed: Bools) -> Floats:
        """The centred embeddings, and one more column that says which are of a box."""
        return np.column_stack([self.centred(embeddings), np.float32(BOX_WEIGHT) * boxed])

    def scenes(self, embeddings: Floats) -> Floats:
        """A short summary, for classifiers that have few examples each."""
        return (embeddings - self.mean) @ self.axes.T


@dataclass(frozen=True)
class DirectToNoun:
    """p(y | x) for the commonest names, without traces.

    It finds what is small or in the background, which the concept detectors pass over.

    Attributes:
        names: the name of each output of `network`.
        reads_concepts: its input is the concepts' scores, and not `PictureSpace.with_box`.
    """

    network: Network
    names: Ints
    reads_concepts: bool = False


@dataclass(frozen=True)
class Knowledge:
    """Attributes:
    likeness: over the lexicon's names, each by the text vector of the name itself.
    spread: (names,) the standard deviation of each name's cosine with pictures.
    counts: (names,) for how many training examples each was used.
    pictures: the training pictures, for nearest neighbours and for training further.
    record, context: only where the ranker reads the paper's AUX and WORD2VEC features.
    """

    lexicon: Lexicon
    space: PictureSpace
    detectors: ConceptDetectors
    likeness: TextClassifier
    described: IsDescribed
    choice: NameChoice
    direct: DirectToNoun
    spread: Floats
    counts: Floats
    pictures: Examples
    record: ConceptRecord | None = None
    context: WordContext | None = None

    @cached_property
    def memory(self) -> Memory:
        return Memory(self.pictures, self.space.mean, len(self.lexicon.names))

    @cached_property
    def mean_name(self) -> Floats:
        return self.likeness.vectors.mean(axis=0)
