"""Which concepts are in a picture (the paper's equation 1)."""

from dataclasses import dataclass

import numpy as np

from sightword.arrays import Floats, Ints, log_softmax, sigmoid, top_k
from sightword.ranking.network import Network
from sightword.words.lexicon import NONE, Lexicon

# Concepts kept for each picture. The rest hold too little probability to matter.
DETECTED = 48
# The encoder's own scale is 113. Some texts are near every picture, and lose this share of that.
SCALE, HUB_CORRECTION = 115.0, 0.45
# The paper takes a concept to be in a picture from this presence.
PRESENT = 0.95


@dataclass(frozen=True)
class TextClassifier:
    """A softmax over the likeness of a picture to one text vector for each class.

    Attributes:
        vectors: (classes, 768) of unit length.
        bias: (classes,) offsets the classes that are somewhat like every picture.
        scale: turns a cosine into a logit.
    """

    vectors: Floats
    bias: Floats
    scale: float

    def logits(self, embeddings: Floats) -> Floats:
        return (self.scale * embeddings) @ self.vectors.T + self.bias


def likeness_classifier(vectors: Floats, picture_mean: Floats) -> TextClassifier:
    return TextClassifier(vectors, -SCALE * HUB_CORRECTION * (vectors @ picture_mean), SCALE)


@dataclass(frozen=True)
class Learned:
    """Linear classifiers of embeddings, for the concepts that had labelled pictures.

    Attributes:
        output: (detectable concepts,) each concept's output of `classifiers`, or `NONE`.
    """

    classifiers: Network
    output: Ints

    def __call__(self, embeddings: Floats) -> tuple[Ints, Floats]:
        """The concepts that have a classifier, and their logits (pictures, those concepts)."""
        concepts = np.flatnonzero(self.output != NONE)
        return concepts, self.classifiers(embeddings)[:, self.output[concepts]]


@dataclass(frozen=True)
class ConceptDetectors:
    """Attributes:
    by_text: from the lexicon's text vectors, which every concept has.
    pulls: added to those logits, for a labelled concept and the kinds of it.
    present: equation 1 itself, for the concepts with enough labelled pictures.
    """

    by_text: TextClassifier
    pulls: Learned
    present: Learned

    def logits(self, embeddings: Floats) -> Floats:
        logits = self.by_text.logits(embeddings)
        concepts, pulls = self.pulls(embeddings)
        logits[:, concepts] += pulls
        return logits


@dataclass(frozen=True)
class Detections:
    """Attributes:
    log_probability: (pictures, detectable concepts) a softmax, in which the concepts compete.
    concepts: (pictures, DETECTED) those most surely present, best first.
    probability: like `concepts`; their share of that softmax.
    presence: like `concepts`; p(s = 1 | x), each concept on its own and at even prior odds.
    mass: (pictures, concepts + 1) the probability of each concept or any kind of it.
        The last column is zero, so that `NONE` can index it.
    """

    log_probability: Floats
    concepts: Ints
    probability: Floats
    presence: Floats
    mass: Floats

    def own(self, concepts: Ints) -> Floats:
        """The log probability of each picture's `concepts`. One without a detector has none."""
        has_detector = (concepts != NONE) & (concepts < self.log_probability.shape[1])
        columns = (concepts * has_detector).reshape(len(concepts), -1)
        found = np.take_along_axis(self.log_probability, columns, axis=1).reshape(concepts.shape)
        return np.where(has_detector, found, -np.inf)


def detect(detectors: ConceptDetectors, lexicon: Lexicon, embeddings: Floats) -> Detections:
    log_probability = log_softmax(detectors.logits(embeddings))
    # Without labels, the odds of a concept are its probability over that of an average concept.
    odds = log_probability + np.float32(np.log(lexicon.detectable))
    labelled, learned_odds = detectors.present(embeddings)
    odds[:, labelled] = learned_odds
    concepts = top_k(odds, DETECTED)
    probability = np.exp(np.take_along_axis(log_probability, concepts, axis=1))
    presence = sigmoid(np.take_along_axis(odds, concepts, axis=1))
    mass = sum_by(lexicon.above[concepts], probability[..., None], len(lexicon.concepts) + 1)
    return Detections(log_probability, concepts, probability, presence, mass)


def sum_by(columns: Ints, amounts: Floats, width: int) -> Floats:
    """(pictures, width): each picture's `amounts` added into its `columns`, skipping `NONE`."""
    pictures = np.arange(len(columns)).reshape(-1, *[1] * (columns.ndim - 1))
    real = columns != NONE
    totals = np.zeros(len(columns) * width, np.float32)
    cells = (pictures * width + columns)[real]
    np.add.at(totals, cells, np.broadcast_to(amounts, columns.shape)[real].astype(np.float32))
    return totals.reshape(len(columns), width)
