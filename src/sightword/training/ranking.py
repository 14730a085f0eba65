"""Fits rankers with the logistic loss, so that their scores are probabilities."""

from collections.abc import Mapping, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from sightword.arrays import Floats
from sightword.ranking.ranker import Ranker
from sightword.training.descent import Batch, new_network, trained


def fit_ranker(
    features: Mapping[str, Floats],
    targets: Floats,
    offsets: Floats,
    random: np.random.Generator,
    hidden: Sequence[int] = (48, 24),
    leaning: Mapping[str, float] | None = None,
) -> Ranker:
    """All arrays share a shape. `offsets` are added to the logits in training only.

    `leaning` gives features more weight than the data would. The scores are then calibrated anew.
    """
    table = np.stack([values.ravel() for values in features.values()], axis=1, dtype=np.float32)
    mean = table.mean(axis=0, dtype=np.float64).astype(np.float32)
    spread = table.std(axis=0, dtype=np.float64).astype(np.float32) + 1e-6
    table = (table - mean) / spread
    targets, offsets = targets.reshape(-1, 1), offsets.reshape(-1, 1)

    def batch() -> Batch:
        rows = random.integers(len(table), size=1024)
        return table[rows], targets[rows], offsets[rows]

    scorer = trained(new_network([len(features), *hidden, 1], random), batch, 3000, 5e-3, decay=0.2)
    extra = spread * np.array([(leaning or {}).get(name, 0) for name in features], np.float32)
    if leaning:
        logits = scorer(table) + table @ extra[:, None]
        platt = LogisticRegression(C=100).fit(np.hstack([logits, offsets]), targets.ravel() > 0.5)
        slope = np.float32(platt.coef_[0, 0])
        extra *= slope
        scorer.weights[-1][:] *= slope
        scorer.biases[-1][:] = scorer.biases[-1] * slope + platt.intercept_
    return Ranker(list(features), mean, spread, scorer, extra)
