"""Fits the rankers of terms: our network, and the paper's logistic regression and SVM."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from sightword.arrays import Floats, Ints, sigmoid
from sightword.ranking.kernel import RadialKernel
from sightword.ranking.network import Network
from sightword.ranking.ranker import Scaling, table
from sightword.training.descent import Batch, copied, new_network, trained
from sightword.training.ranking import standardising
from sightword.training.text.terms import Terms
from sightword.visibility.features import PAPER
from sightword.visibility.scoring import VISIBLE, Scorer

HIDDEN, BATCH, RATE = 64, 512, 5e-3
# Noise on the inputs keeps the network from learning its few labels by heart.
FEATURE_NOISE, VECTOR_NOISE = 0.3, 0.4
PIXEL_NOISE = 0.5  # of those
# The paper's, and the most terms that an SVM is trained on: its time grows with their square.
GAMMA, COST, MOST_FOR_SVM = 0.01, 10, 8000
# What a place in the alt text adds to a term's logit of being visible, and what none takes away.
# Half of the visible terms are in the alt text, and one in ten of the others.
IN_ALT, NOT_IN_ALT = 1.6, -0.6
ALT = 2


def new_scorer(
    features: Mapping[str, Floats], vectors: int, hidden: int, random: np.random.Generator
) -> Scorer:
    outputs = 3 if vectors else 2
    network = new_network([len(features) + vectors, hidden, outputs], random)
    return Scorer(standardising(features), network, reads_vectors=vectors > 0)


def taught(
    start: Scorer,
    features: Mapping[str, Floats],
    vectors: Floats | None,
    targets: Floats,
    draws: Ints,
    steps: int,
    rate: float,
    random: np.random.Generator,
    noise: float = 1.0,
) -> Scorer:
    """Train the network on. `draws` are the rows to draw from, each as often as it is there."""
    scaled = start.scaling(features)
    width = scaled.shape[1] + (0 if vectors is None else vectors.shape[1])
    spread = noise * np.where(np.arange(width) < scaled.shape[1], FEATURE_NOISE, VECTOR_NOISE)

    def batch() -> Batch:
        rows = random.choice(draws, BATCH)
        inputs = scaled[rows] if vectors is None else np.hstack([scaled[rows], vectors[rows]])
        inputs += spread.astype(np.float32) * random.standard_normal(inputs.shape, np.float32)
        return inputs, targets[rows, : len(start.network.biases[-1])], 0.0

    return replace(start, network=trained(start.network, batch, steps, rate, decay=1.0))


def averaged(members: Sequence[Scorer]) -> Scorer:
    """One wider network that gives the mean logits of several with one hidden layer."""
    (first, last), (first_bias, last_bias) = (
        zip(*(getattr(member.network, part) for member in members), strict=True)
        for part in ("weights", "biases")
    )
    network = Network(
        [np.vstack(first), np.hstack(last) / np.float32(len(members))],
        [np.concatenate(first_bias), np.mean(last_bias, axis=0)],
    )
    return replace(members[0], network=network)


def filled_in(targets: Floats, logits: Floats) -> Floats:
    """Where a label is missing, an earlier model's opinion stands in, moved by any alt text."""
    guesses = logits.copy()
    guesses[:, VISIBLE] += np.nan_to_num(NOT_IN_ALT + (IN_ALT - NOT_IN_ALT) * targets[:, ALT])
    filled = targets.copy()
    filled[:, :2] = np.where(np.isnan(targets[:, :2]), sigmoid(guesses), targets[:, :2])
    return filled


def calibrated(scorer: Scorer, held_out: Floats, targets: Floats) -> Scorer:
    """Under Platt's scaling, as fitted to the logits of scorers that did not see their terms."""
    network = copied(scorer.network)
    for output, (slope, shift) in enumerate(platt(held_out, targets)):
        network.weights[-1][output] *= slope
        network.biases[-1][output] = network.biases[-1][output] * slope + shift
    return replace(scorer, network=network)


def platt(logits: Floats, targets: Floats) -> Floats:
    """(2, 2): for each output a slope and a shift."""
    lines = np.array([[1, 0], [1, 0]], np.float32)
    for output, line in enumerate(lines):
        known = ~np.isnan(targets[:, output])
        is_right = targets[known, output] > 0.5
        if is_right.any() and not is_right.all():
            fitted = LogisticRegression().fit(logits[known, output, None], is_right)
            line[:] = max(fitted.coef_[0, 0], 0.05), fitted.intercept_[0]
    return lines


def paper_scorer(terms: Terms, targets: Floats, svm: bool, random: np.random.Generator) -> Scorer:
    """Section 5.3: one classifier for each output, on the six features as they are.

    The classes are weighted to be equal, so a logit above 0 is a prediction, and no probability.
    """
    rows = random.permutation(len(terms))[: MOST_FOR_SVM if svm else None]
    inputs = table(terms.features, PAPER)[rows]
    weights, biases = (
        np.zeros((2, len(rows) if svm else len(PAPER)), np.float32),
        np.zeros(2, np.float32),
    )
    for output in range(2):
        known = np.flatnonzero(~np.isnan(targets[rows, output]))
        is_right = targets[rows[known], output] > 0.5
        if is_right.all() or not is_right.any():
            continue
        if svm:
            fitted = SVC(C=COST, gamma=GAMMA, class_weight="balanced").fit(inputs[known], is_right)
            weights[output, known[fitted.support_]] = fitted.dual_coef_[0]
        else:
            fitted = LogisticRegression(class_weight="balanced", max_iter=500).fit(
                inputs[known], is_right
            )
            weights[output] = fitted.coef_[0]
        biases[output] = fitted.intercept_[0]
    scaling = Scaling(
        list(PAPER), np.zeros(len(PAPER), np.float32), np.ones(len(PAPER), np.float32)
    )
    if not svm:
        return Scorer(scaling, Network([weights], [biases]))
    used = weights.any(axis=0)
    return Scorer(
        scaling, Network([weights[:, used]], [biases]), kernel=RadialKernel(inputs[used], GAMMA)
    )
