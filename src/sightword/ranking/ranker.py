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
class SecondOpinion:
    """Lifts a low chance towards `ceiling`, by the share sigmoid(bias + the weighted features)."""

    weights: dict[str, float]
    bias: float
    ceiling: float

    def __call__(self, chance: Floats, features: Named) -> Floats:
        weighted = [weight * features[name] for name, weight in self.weights.items()]
        share = sigmoid(self.bias + np.sum(weighted, axis=0))
        return chance + share * np.maximum(self.ceiling - chance, 0)


@dataclass(frozen=True)
class Ranker:
    """`scorer` gives one logit for each scaled row."""

    scaling: Scaling
    scorer: Network
    second: SecondOpinion | None = None

    def __call__(self, features: Named) -> Floats:
        """The result has the shape of the features."""
        shape = features[self.scaling.features[0]].shape
        chance = sigmoid(self.scorer(self.scaling(features))).reshape(shape)
        return self.second(chance, features) if self.second else chance


def table(features: Named, names: Sequence[str]) -> Floats:
    return np.stack([features[name].ravel() for name in names], axis=1, dtype=np.float32)
