"""The paper's own classifiers: one of each sort for every concept, with nothing shared."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from sightword.arrays import Floats, Ints
from sightword.naming.choice import ConceptRecord, IsDescribed, NameChoice
from sightword.naming.examples import folds_by_photo
from sightword.naming.sightings import Sightings
from sightword.ranking.network import Network
from sightword.training.gain import FOLDS, name_shares
from sightword.words.lexicon import Lexicon

COSTS = (0.03, 0.3, 3.0)
# A class takes part from so many pictures. Of a concept's pictures, at most so many are used.
LEAST_PICTURES, MOST_PICTURES = 3, 400

# Weights (classes, axes) and biases (classes,), whose greatest sum is the answer.
Linear = tuple[Floats, Floats]
# Takes scenes, each row's shares of the classes, and a cost.
Fit = Callable[[Floats, Floats, float], Linear]


def per_concept(
    lexicon: Lexicon, seen: Sightings, counts: Floats, random: np.random.Generator
) -> tuple[IsDescribed, NameChoice, ConceptRecord]:
    """Equations 3 and 4. A concept with too few pictures gets its plain frequencies."""
    axes, shares = seen.scenes.shape[1], name_shares(lexicon, seen, counts)
    # The first output of each sort serves the concepts that have none of their own.
    described: list[Linear] = [(np.zeros((1, axes)), np.array([-2.0]))]
    choices: list[Linear] = [(np.zeros((1, axes)), np.zeros(1))]
    described_output = np.zeros(lexicon.detectable, np.int32)
    choice_output, prior = np.zeros(shares.shape, np.int32), np.log(shares + 1e-9)
    record = ConceptRecord(shares, np.full(lexicon.detectable, 0.5, np.float32), shares.max(axis=1))

    for concept, rows in seen.by_concept().items():
        own = seen[random.permutation(rows)[:MOST_PICTURES]]
        is_described = own.uses.any(axis=1)
        classes = np.column_stack([~is_described, is_described]).astype(np.float32)
        (weights, biases), record.described_accuracy[concept] = _tuned(
            _logistic, own, classes, random
        )
        described_output[concept] = len(described)
        described.append((weights[1:] - weights[:1], biases[1:] - biases[:1]))

        own = own.described
        if (own.uses > 0).sum(axis=0).clip(max=LEAST_PICTURES).tolist().count(LEAST_PICTURES) > 1:
            (weights, prior[concept]), record.choice_accuracy[concept] = _tuned(
                _one_vs_one, own, own.shares, random
            )
            for slot in np.flatnonzero(weights.any(axis=1)):
                choice_output[concept, slot] = len(choices)
                choices.append((weights[slot, None], np.zeros(1)))
    return (
        IsDescribed(_network(described), described_output),
        NameChoice(_network(choices), choice_output, prior),
        record,
    )


def nested_choices(seen: Sightings, folds: Ints, random: np.random.Generator) -> Floats:
    """Scores like `seen.uses`, each fold's from SVMs tuned and fitted within the other folds."""
    scores = np.zeros_like(seen.uses)
    for rows in seen.by_concept().values():
        for fold in range(FOLDS):
            held, others = rows[folds[rows] == fold], rows[folds[rows] != fold]
            if len(held) and len(others):
                own = seen[random.permutation(others)[:MOST_PICTURES]]
                (weights, biases), _ = _tuned(_one_vs_one, own, own.shares, random)
                scores[held] = seen.scenes[held] @ weights.T + biases
    return scores


def _tuned(
    fit: Fit, seen: Sightings, shares: Floats, random: np.random.Generator
) -> tuple[Linear, float]:
    """The classifier at the cost that 3-fold cross-validation prefers, and its accuracy there."""

    def fitted(rows: Any, cost: float) -> Linear:
        is_common = (shares[rows] > 0).sum(axis=0) >= LEAST_PICTURES
        if is_common.sum() < 2:
            return np.zeros((len(is_common), seen.scenes.shape[1])), np.log(
                shares[rows].sum(axis=0) + 0.5
            )
        with config_context(assume_finite=True, skip_parameter_validation=True):
            return fit(seen.scenes[rows], shares[rows] * is_common, cost)

    def accuracy(cost: float) -> float:
        right = 0.0
        for held in (folds == fold for fold in range(FOLDS)):
            weights, biases = fitted(~held, cost)
            answers = (seen.scenes[held] @ weights.T + biases).argmax(axis=1)
            right += float(np.take_along_axis(shares[held], answers[:, None], axis=1).sum())
        return right / len(shares)

    folds = folds_by_photo(seen.photos, FOLDS, random)
    accuracies = {cost: accuracy(cost) for cost in COSTS}
    cost = max(COSTS, key=accuracies.__getitem__)
    return fitted(slice(None), cost), accuracies[cost]


def _logistic(scenes: Floats, shares: Floats, cost: float) -> Linear:
    model = LogisticRegression(C=cost, solver="liblinear", intercept_scaling=10, random_state=0)
    model.fit(scenes, shares[:, 1] > 0)
    return np.pad(model.coef_, ((1, 0), (0, 0))), np.pad(model.intercept_, (1, 0))


def _one_vs_one(scenes: Floats, shares: Floats, cost: float) -> Linear:
    """An SVM for each pair of names. A name's margins are summed, which gives equation 4's form.

    A picture counts for each of its names by that name's share.
    """
    rows, names = np.nonzero(shares)
    svm = SVC(C=cost, kernel="linear").fit(scenes[rows], names, shares[rows, names])
    first, second = svm.classes_[np.array(np.triu_indices(len(svm.classes_), 1))]
    # scikit-learn turns the sign around when there is just one pair.
    sides = (np.eye(shares.shape[1])[first] - np.eye(shares.shape[1])[second]).T * (
        1 if len(first) > 1 else -1
    )
    return sides @ svm.coef_, np.where(sides.any(axis=1), sides @ svm.intercept_, -20)


def _network(outputs: list[Linear]) -> Network:
    weights, biases = (
        np.concatenate(part, dtype=np.float32) for part in zip(*outputs, strict=True)
    )
    return Network([weights], [biases])
