"""The radial basis function. A linear model of its values is an RBF support vector machine."""

from dataclasses import dataclass

import numpy as np

from sightword.arrays import Floats


@dataclass(frozen=True)
class RadialKernel:
    centres: Floats
    gamma: float

    def __call__(self, rows: Floats) -> Floats:
        """(rows, centres): exp(-gamma |row - centre|²)."""
        values = rows @ (2 * self.centres.T)
        values -= (rows**2).sum(axis=1, keepdims=True)
        values -= (self.centres**2).sum(axis=1)
        values *= self.gamma
        return np.exp(values, out=values)
