"""Turns named features into one probability."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sightword.arrays import Floats, sigmoid
from sightword.ranking.network import Network


@dataclass(frozen=True)
class Ranker:
    """Attributes:
    features: the names of the features that it reads, in order.
    mean, spread: standardise each feature.
    scorer: gives one logit for each row.
    leaning: a weight for each feature, whose sum is added to that logit.
    """

    features: list[str]
    mean: Floats
    spread: Floats
    scorer: Network
    leaning: Floats

    def __call__(self, features: Mapping[str, Floats]) -> Floats:
        """The features share a shape, and the result has it too."""
        table = np.stack([features[name] for name in self.features], axis=-1, dtype=np.float32)
        rows = (table.reshape(-1, len(self.features)) - self.mean) / self.spread
        return sigmoid(self.scorer(rows)[:, 0] + rows @ self.leaning).reshape(table.shape[:-1])
