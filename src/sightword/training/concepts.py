"""Builds the concept detectors: from text vectors, and from any labelled pictures."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from sightword.arrays import Floats, Ints, unit
from sightword.naming.concepts import ConceptDetectors, Learned, likeness_classifier
from sightword.naming.examples import Examples
from sightword.naming.knowledge import Knowledge
from sightword.ranking.network import Network
from sightword.training.descent import Batch, on_embeddings, trained, zero_network
from sightword.words.lexicon import NONE, Lexicon

# Logits added to a concept that people have a word for, and to one met in labelled pictures.
NAMED, MET = 1.0, 1.5
# Logits for each unit of likeness to a concept's pictures, beyond what other pictures often have.
PULL, USUAL_LIKENESS = 15.0, 0.3
# Equation 1 is fitted for a concept that so many pictures show, and as many do not.
LEAST_PICTURES = 10


def text_detectors(lexicon: Lexicon, vectors: Floats, picture_mean: Floats) -> ConceptDetectors:
    plain = likeness_classifier(vectors, picture_mean)
    is_named = np.isin(np.arange(len(vectors)), lexicon.senses).astype(np.float32)
    nothing = Learned(zero_network(len(picture_mean), 0), np.full(len(vectors), NONE, np.int16))
    return ConceptDetectors(replace(plain, bias=plain.bias + NAMED * is_named), nothing, nothing)


def with_labelled_concepts(
    knowledge: Knowledge, pictures: Examples, random: np.random.Generator
) -> Knowledge:
    """Learn from the pictures' `concepts`. What was learned of other concepts is kept."""
    pictures = pictures[pictures.concepts[:, 0] != NONE]
    if not len(pictures):
        return knowledge
    rows, columns = np.nonzero(pictures.concepts != NONE)
    concepts, position = np.unique(pictures.concepts[rows, columns], return_inverse=True)
    shows = sparse.csr_array((np.ones(len(rows), np.float32), (rows, position))).sign()

    old = knowledge.detectors
    pulls = _pulls(shows, pictures.vectors, knowledge.space.mean)
    nearest = _nearest_above(knowledge.lexicon, concepts)
    detectors = replace(old, pulls=_merged(old.pulls, pulls, nearest))

    counts = shows.sum(axis=0)
    is_common = np.minimum(counts, len(pictures) - counts) >= LEAST_PICTURES
    common = np.flatnonzero(is_common & (concepts < knowledge.lexicon.detectable))
    if len(common):
        output = np.full(knowledge.lexicon.detectable, NONE)
        output[concepts[common]] = np.arange(len(common))
        classifiers = _logistic(knowledge, shows[:, common], pictures.vectors, random)
        detectors = replace(detectors, present=_merged(old.present, classifiers, output))
    return replace(knowledge, detectors=detectors)


def _pulls(shows: sparse.csr_array, vectors: Floats, mean: Floats) -> Network:
    """Pull each concept towards its pictures, the more so the more of them it has.

    Ridge regression finds each one's own direction, apart from the concepts that it is seen with.
    """
    together = sparse.csc_array(shows.T @ shows + 2 * sparse.eye_array(shows.shape[1]))
    directions = unit(splu(together).solve(shows.T @ (vectors - mean)))
    counts = shows.sum(axis=0)
    pull = PULL * counts / (counts + 2)
    weights = pull[:, None] * directions
    biases = MET - pull * USUAL_LIKENESS - weights @ mean
    return Network([weights.astype(np.float32)], [biases.astype(np.float32)])


def _logistic(
    knowledge: Knowledge, shows: sparse.csr_array, vectors: Floats, random: np.random.Generator
) -> Network:
    """Equation 1. The log prior odds are an offset, so the classifiers speak at even odds."""
    share = shows.mean(axis=0)
    inputs, offset = knowledge.space.centred(vectors), np.log(share / (1 - share))

    def batch() -> Batch:
        rows = random.integers(len(inputs), size=128)
        return inputs[rows], shows[rows].toarray(), offset

    network = trained(zero_network(inputs.shape[1], len(share)), batch, 200, 4e-3, decay=1.0)
    return on_embeddings(network, knowledge.space)


def _nearest_above(lexicon: Lexicon, concepts: Ints) -> Ints:
    """For each detectable concept, the position in `concepts` of itself or its nearest ancestor."""
    position = np.full(len(lexicon.concepts) + 1, NONE)
    position[concepts] = np.arange(len(concepts))
    above = position[lexicon.above[: lexicon.detectable]]
    return above[np.arange(len(above)), (above != NONE).argmax(axis=1)]


def _merged(old: Learned, new: Network, output: Ints) -> Learned:
    """`output` is as in `Learned`, for `new`, which takes the place of what it overlaps."""
    everywhere = np.where(output == NONE, old.output, output + len(old.classifiers.biases[0]))
    kept, position = np.unique(np.r_[NONE, everywhere], return_inverse=True)
    pairs = zip(old.classifiers.parameters, new.parameters, strict=True)
    weights, biases = (np.concatenate(pair)[kept[1:]] for pair in pairs)
    return Learned(Network([weights], [biases]), (position[1:] - 1).astype(np.int16))
