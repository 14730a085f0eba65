"""Turns named features into one probability."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from sightword.arrays import Floats, sigmoid
from sightword.ranking.network import Network


class Named(Protocol):
    """Arrays of one shape, by name."""

    def __getitem__(self, name: str, /) -> Floats: ...


@dataclass(frozen=True)
class Scaling:
    """Attributes:
    features: the names of the features to read, in order.
    mean, spread: standardise each feature.
    products: whether the products of all pairs of features follow them.
    """

    features: list[str]
    mean: Floats
    spread: Floats
    products: bool = False

    def __call__(self, features: Named) -> Floats:
        """One row for each element of the features' arrays."""
        rows = (table(features, self.features) - self.mean) / self.spread
        if not self.products:
            return rows
        first, second = np.triu_indices(len(self.features))
        return np.hstack([rows, rows[:, first] * rows[:, second]])


@dataclass(frozen=True)
class Ranker:
    """Attributes:
    scorer: gives one logit for each scaled row.
    leaning: a weight for each column of those rows, whose sum is added to that logit.
    """

    scaling: Scaling
    scorer: Network
    leaning: Floats

    def __call__(self, features: Named) -> Floats:
        """The result has the shape of the features."""
        rows = self.scaling(features)
        logits = self.scorer(rows)[:, 0] + rows @ self.leaning
        return sigmoid(logits).reshape(features[self.scaling.features[0]].shape)


def table(features: Named, names: Sequence[str]) -> Floats:
    return np.stack([features[name].ravel() for name in names], axis=1, dtype=np.float32)
