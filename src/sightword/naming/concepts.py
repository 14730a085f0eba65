"""Which concepts are in a picture (the paper's equation 1)."""

from dataclasses import dataclass

import numpy as np

from sightword.arrays import Floats, Ints, log_softmax, top_k
from sightword.ranking.network import Network
from sightword.words.lexicon import NONE, Lexicon

# Concepts kept for each picture. The rest hold too little probability to matter.
DETECTED = 48
# The encoder's own scale is 113. Some texts are near every picture, and lose this share of that.
SCALE, HUB_CORRECTION = 115.0, 0.45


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
class ConceptDetectors:
    """A linear classifier for each detectable concept.

    Attributes:
        by_text: from the lexicon's text vectors, which every concept has.
        learned: the concepts for which there were labelled pictures.
        correction: linear, with an output for each of `learned`, added to its logit.
    """

    by_text: TextClassifier
    learned: Ints
    correction: Network

    def logits(self, embeddings: Floats) -> Floats:
        logits = self.by_text.logits(embeddings)
        logits[:, self.learned] += self.correction(embeddings)
        return logits


@dataclass(frozen=True)
class Detections:
    """Attributes:
    log_probability: (pictures, detectable concepts) log p(s | x).
    concepts: (pictures, DETECTED) the likeliest concepts, best first.
    probability: like `concepts`.
    mass: (pictures, concepts + 1) the probability of each concept or any kind of it.
        The last column is zero, so that `NONE` can index it.
    """

    log_probability: Floats
    concepts: Ints
    probability: Floats
    mass: Floats


def detect(detectors: ConceptDetectors, lexicon: Lexicon, embeddings: Floats) -> Detections:
    log_probability = log_softmax(detectors.logits(embeddings))
    concepts = top_k(log_probability, DETECTED)
    probability = np.exp(np.take_along_axis(log_probability, concepts, axis=1))
    mass = sum_by(lexicon.above[concepts], probability[..., None], len(lexicon.concepts) + 1)
    return Detections(log_probability, concepts, probability, mass)


def sum_by(columns: Ints, amounts: Floats, width: int) -> Floats:
    """(pictures, width): each picture's `amounts` added into its `columns`, skipping `NONE`."""
    pictures = np.arange(len(columns)).reshape(-1, *[1] * (columns.ndim - 1))
    real = columns != NONE
    totals = np.zeros(len(columns) * width, np.float32)
    cells = (pictures * width + columns)[real]
    np.add.at(totals, cells, np.broadcast_to(amounts, columns.shape)[real].astype(np.float32))
    return totals.reshape(-1, width)
