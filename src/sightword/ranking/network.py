"""A feed-forward network. With one layer it is a linear model."""

from dataclasses import dataclass

import numpy as np

from sightword.arrays import Floats


@dataclass(frozen=True)
class Network:
    """Dense layers with ReLU between them. Each weight is shaped (outputs, inputs)."""

    weights: list[Floats]
    biases: list[Floats]

    @property
    def parameters(self) -> list[Floats]:
        return self.weights + self.biases

    def __call__(self, inputs: Floats) -> Floats:
        """(rows, inputs) -> logits (rows, outputs)."""
        return self.activations(inputs)[-1]

    def activations(self, inputs: Floats) -> list[Floats]:
        """The inputs, then the output of each layer."""
        values = [inputs]
        for layer, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True), 1):
            summed = values[-1] @ weight.T + bias
            values.append(summed if layer == len(self.weights) else np.maximum(summed, 0))
        return values
