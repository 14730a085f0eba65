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
    """A chance of at most `ceiling`: that times sigmoid(bias + the weighted features)."""

    weights: dict[str, float]
    bias: float
    ceiling: float

    def __call__(self, features: Named) -> Floats:
        weighted = [weight * features[name] for name, weight in self.weights.items()]
        return self.ceiling * sigmoid(self.bias + np.sum(weighted, axis=0))


@dataclass(frozen=True)
class Ranker:
    """Attributes:
    scorer: gives one logit for each scaled row.
    second: if there is one, the result is the chance that either it or the scorer is right.
    """

    scaling: Scaling
    scorer: Network
    second: SecondOpinion | None = None

    def __call__(self, features: Named) -> Floats:
        """The result has the shape of the features."""
        shape = features[self.scaling.features[0]].shape
        chance = sigmoid(self.scorer(self.scaling(features))).reshape(shape)
        return chance + (1 - chance) * self.second(features) if self.second else chance


def table(features: Named, names: Sequence[str]) -> Floats:
    return np.stack([features[name].ravel() for name in names], axis=1, dtype=np.float32)
