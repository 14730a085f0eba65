"""The baselines' classifiers for each noun, calibrated by Platt's scaling on held-out pictures."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.svm import LinearSVC

from sightword.arrays import Floats, sigmoid
from sightword.naming.evidence import Evidence
from sightword.naming.examples import Examples, folds_by_photo
from sightword.naming.knowledge import DirectToNoun, Knowledge
from sightword.naming.method import in_chunks
from sightword.ranking.network import Network
from sightword.training.descent import Batch, trained, zero_network
from sightword.training.naming import LEAST_USES, batch_of

MOST_NOUNS = 2549  # as in the paper
DECAYS = (1.0, 10.0)
# One picture in so many is held out for Platt's scaling.
HELD_OUT = 6


def logistic_regressions(
    knowledge: Knowledge, examples: Examples, random: np.random.Generator
) -> DirectToNoun:
    """Direct-to-noun: from the embedding. The held-out pictures also choose the penalty."""
    direct, inputs, targets, held = _task(knowledge, examples, random)
    direct.network.biases[0][:] = np.log(targets.mean(axis=0))
    seen = np.flatnonzero(~held)

    def batch() -> Batch:
        rows = random.choice(seen, 128)
        return inputs[rows], targets[rows], 0

    def loss(network: Network) -> float:
        logits = network(inputs[held])
        return float((np.logaddexp(0, logits) - targets[held] * logits).sum())

    steps = max(100, len(seen) // 8)
    tried = (
        _platt(trained(direct.network, batch, steps, 2e-3, decay), inputs[held], targets[held])
        for decay in DECAYS
    )
    return replace(direct, network=min(tried, key=loss))


def svms_on_concepts(
    knowledge: Knowledge, examples: Examples, random: np.random.Generator
) -> DirectToNoun:
    """For Ngram-biased-SVM: from the concepts' scores."""
    direct, _, targets, held = _task(knowledge, examples, random)
    parts = (Evidence(knowledge, some.vectors, some.boxed) for some in in_chunks(examples))
    scores = sparse.vstack([sparse.csr_matrix(part.concept_scores) for part in parts], "csr")
    network, seen = zero_network(scores.shape[1], len(direct.names)), scores[~held].astype(float)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for noun, is_said in enumerate(targets[~held].T > 0.5):
            network.biases[0][noun] = 1 if is_said.all() else -1
            if is_said.any() and not is_said.all():
                svm = LinearSVC(C=0.3, dual=True, tol=0.1, random_state=0).fit(seen, is_said)
                network.weights[0][noun], network.biases[0][noun] = svm.coef_[0], svm.intercept_[0]
    return DirectToNoun(_platt(network, scores[held], targets[held]), direct.names, True)


def _task(
    knowledge: Knowledge, examples: Examples, random: np.random.Generator
) -> tuple[DirectToNoun, Floats, Floats, np.ndarray]:
    counts = examples.counts(len(knowledge.counts))
    names = np.argsort(-counts, kind="stable")[
        : np.clip((counts >= LEAST_USES).sum(), 1, MOST_NOUNS)
    ]
    direct = DirectToNoun(zero_network(len(knowledge.space.mean) + 1, len(names)), names)
    inputs, targets, _ = batch_of(replace(knowledge, direct=direct), examples)
    return (
        direct,
        inputs,
        np.maximum(targets, 1e-6),
        folds_by_photo(examples.photos, HELD_OUT, random) == 0,
    )


def _platt(linear: Network, inputs: Floats, targets: Floats) -> Network:
    """A slope and a shift for each noun. Most nouns are too rare to settle their own, so each is
    drawn towards the pair that suits all nouns together."""
    margins = linear(inputs).astype(np.float64)
    start = np.array([[1.0, 0.0]])
    shared = _newton(margins.reshape(-1, 1), targets.reshape(-1, 1), start, 0.1)
    slopes, shifts = _newton(margins, targets, shared, 5).T.astype(np.float32)
    return Network([slopes[:, None] * linear.weights[0]], [slopes * linear.biases[0] + shifts])


def _newton(margins: Floats, targets: Floats, prior: Floats, pull: float) -> Floats:
    """(columns, 2): a logistic regression on each column of `margins`, held near `prior`."""
    inputs = np.stack([margins.T, np.ones_like(margins.T)], axis=2)
    found = np.repeat(prior, len(inputs) // len(prior), axis=0)
    for _ in range(12):
        chance = sigmoid(inputs @ found[..., None])
        across = inputs.transpose(0, 2, 1)
        slope = across @ (chance - targets.T[..., None]) + pull * (found - prior)[..., None]
        curvature = across @ (inputs * chance * (1 - chance)) + pull * np.eye(2)
        found -= np.linalg.solve(curvature, slope)[..., 0].clip(-1, 1)
    return found
