"""Builds the concept detectors: from text vectors, and from any labelled pictures."""

from dataclasses import replace

import numpy as np

from sightword.arrays import Floats, unit
from sightword.naming.concepts import ConceptDetectors, likeness_classifier
from sightword.ranking.network import Network
from sightword.training.examples import Examples
from sightword.words.lexicon import NONE, Lexicon

# Logits added to a concept that people have a word for, and to one met in labelled pictures.
NAMED, MET = 1.0, 1.5
# Logits for each unit of likeness to a concept's pictures, beyond what other pictures often have.
PULL, USUAL_LIKENESS = 15.0, 0.3


def text_detectors(lexicon: Lexicon, vectors: Floats, picture_mean: Floats) -> ConceptDetectors:
    plain = likeness_classifier(vectors, picture_mean)
    is_named = np.isin(np.arange(len(vectors)), lexicon.senses).astype(np.float32)
    nothing = Network([vectors[:0]], [plain.bias[:0]])
    return ConceptDetectors(
        replace(plain, bias=plain.bias + NAMED * is_named), np.zeros(0, int), nothing
    )


def corrected(detectors: ConceptDetectors, pictures: Examples, mean: Floats) -> ConceptDetectors:
    """Pull each labelled concept towards the mean of its pictures, the more so the more it has."""
    labels = pictures.concepts
    met = np.unique(labels[(labels != NONE) & (labels < len(detectors.by_text.bias))])
    weights = np.zeros((len(met), len(mean)), np.float32)
    biases = np.zeros(len(met), np.float32)
    for row, concept in enumerate(met):
        own = pictures.vectors[labels == concept]
        pull = PULL * len(own) / (len(own) + 2)
        weights[row] = pull * unit(own.mean(axis=0) - mean)
        biases[row] = MET - pull * USUAL_LIKENESS - weights[row] @ mean
    old, kept = detectors.correction, ~np.isin(detectors.learned, met)
    correction = Network(
        [np.concatenate([old.weights[0][kept], weights])],
        [np.concatenate([old.biases[0][kept], biases])],
    )
    return ConceptDetectors(detectors.by_text, np.r_[detectors.learned[kept], met], correction)
