"""Fits rankers, whose scores are probabilities."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.svm import LinearSVC

from sightword.arrays import Array, Floats
from sightword.naming.examples import Examples
from sightword.naming.knowledge import Knowledge
from sightword.naming.method import in_chunks, proposed
from sightword.ranking.network import Network
from sightword.ranking.ranker import Ranker, Scaling, table
from sightword.training.descent import Batch, new_network, trained
from sightword.words.lexicon import NONE

PAIRS = 20_000
PAIR_COSTS = (1e-4, 1e-3, 1e-2)


@dataclass(frozen=True)
class Rows:
    """Proposals to learn from.

    Attributes:
        features: each (rows,).
        targets: (rows,) from 0 to 1.
        offsets: (rows,) added to the logits in training only.
    """

    features: dict[str, Floats]
    targets: Floats
    offsets: Floats

    def __len__(self) -> int:
        return len(self.targets)

    def __getitem__(self, rows: Array) -> "Rows":
        features = {name: values[rows] for name, values in self.features.items()}
        return Rows(features, self.targets[rows], self.offsets[rows])


def stacked(parts: Iterable[Rows]) -> Rows:
    parts = list(parts)
    return Rows(
        {name: np.concatenate([p.features[name] for p in parts]) for name in parts[0].features},
        np.concatenate([part.targets for part in parts]),
        np.concatenate([part.offsets for part in parts]),
    )


def ranking_rows(
    knowledge: Knowledge, proposing: str, features: Sequence[str], examples: Examples
) -> Rows:
    """The knowledge should not have seen the examples: on its own it is too good."""

    def of(some: Examples) -> Rows:
        found = proposed(knowledge, proposing, some.vectors, some.boxed)
        real = found.names != NONE
        return Rows(
            {name: found[name][real] for name in features},
            some.at(found.names, some.listed)[real],
            np.broadcast_to(some.offset, real.shape)[real],
        )

    return stacked(map(of, in_chunks(examples)))


def fit_network_ranker(
    rows: Rows, random: np.random.Generator, hidden: Sequence[int] = (48, 24)
) -> Ranker:
    new = Ranker(
        standardising(rows.features), new_network([len(rows.features), *hidden, 1], random)
    )
    return refitted(new, rows, random, int(np.clip(len(rows) // 60, 300, 5000)), 5e-3)


def refitted(
    start: Ranker, rows: Rows, random: np.random.Generator, steps: int, rate: float
) -> Ranker:
    """Train the scorer on with the logistic loss."""
    inputs = start.scaling(rows.features)
    targets, offsets = rows.targets[:, None], rows.offsets[:, None]

    def batch() -> Batch:
        some = random.integers(len(inputs), size=1024)
        return inputs[some], targets[some], offsets[some]

    return replace(start, scorer=trained(start.scorer, batch, steps, rate, decay=0.2))


def fit_rank_svm(rows: Rows, random: np.random.Generator, products: bool) -> Ranker:
    """Equation 5: a linear SVM on the differences of right and wrong proposals, from any two
    pictures. Its cost is tuned on the last quarter of the rows."""
    scaling = replace(standardising(rows.features), products=products)
    inputs, is_right = scaling(rows.features), rows.targets > 0.5

    def weights(end: int, cost: float) -> Floats:
        right, wrong = np.flatnonzero(is_right[:end]), np.flatnonzero(~is_right[:end])
        if not len(right) or not len(wrong):
            return np.zeros(inputs.shape[1], np.float32)
        count = min(PAIRS, max(2, len(right) * len(wrong)))
        differences = inputs[random.choice(right, count)] - inputs[random.choice(wrong, count)]
        signs = np.resize([1, -1], count)  # the solver wants two classes
        svm = LinearSVC(C=cost, loss="hinge", fit_intercept=False, tol=0.01, random_state=0)
        return svm.fit(differences * signs[:, None], signs).coef_[0].astype(np.float32)

    cut, cost = 3 * len(rows) // 4, PAIR_COSTS[1]
    if len(set(is_right[cut:].tolist())) == 2:
        cost = max(
            PAIR_COSTS, key=lambda c: roc_auc_score(is_right[cut:], inputs[cut:] @ weights(cut, c))
        )
    return _calibrated(scaling, weights(len(rows), cost), rows)


def by_feature(name: str) -> Ranker:
    """Ranks by one feature that lies from 0 to 1."""
    one = np.ones(1, np.float32)
    return _linear(Scaling([name], 0 * one, one), one)


def _calibrated(scaling: Scaling, weights: Floats, rows: Rows) -> Ranker:
    """A linear ranker under Platt's scaling, which keeps the order."""
    margins, is_right = scaling(rows.features) @ weights, rows.targets > 0.5
    if is_right.all() or not is_right.any():
        return _linear(scaling, weights)
    platt = LogisticRegression(C=100).fit(np.column_stack([margins, rows.offsets]), is_right)
    return _linear(scaling, np.float32(max(platt.coef_[0, 0], 1e-3)) * weights, platt.intercept_[0])


def standardising(features: Mapping[str, Floats]) -> Scaling:
    values = table(features, list(features))
    mean, spread = np.array([f(values, 0, np.float64) for f in (np.mean, np.std)], np.float32)
    return Scaling(list(features), mean, np.where(spread > 1e-5, spread, np.float32(1)))


def _linear(scaling: Scaling, weights: Floats, bias: float = 0) -> Ranker:
    return Ranker(scaling, Network([weights[None]], [np.full(1, bias, np.float32)]))
