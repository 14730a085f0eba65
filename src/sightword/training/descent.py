"""Gradient descent in numpy, for the models that scikit-learn cannot fit or continue."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from sightword.arrays import Floats, sigmoid
from sightword.naming.knowledge import SPREAD, PictureSpace
from sightword.ranking.network import Network

# Inputs, targets from 0 to 1 (NaN where unknown), and an offset that is added to the logits.
Batch = tuple[Floats, Floats, Floats | float]


def descend(
    parameters: Sequence[Floats],
    gradients: Callable[[], Sequence[Floats]],
    steps: int,
    rate: float,
    decay: float = 0.0,
) -> None:
    """AdamW (Loshchilov and Hutter, 2019), in place, with a rate that warms up and then falls."""
    means = [np.zeros_like(parameter) for parameter in parameters]
    squares = [np.zeros_like(parameter) for parameter in parameters]
    for step in range(1, steps + 1):
        now = rate * min(step / (0.05 * steps), 1) * (1 - (step - 1) / steps)
        unbias = (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for value, slope, mean, square in zip(parameters, gradients(), means, squares, strict=True):
            # In place, with the gradient as scratch space: new arrays cost more than the sums.
            slope *= 0.1
            mean *= 0.9
            mean += slope
            square *= 0.99
            square += np.square(slope, out=slope)
            np.sqrt(square, out=slope)
            slope += 1e-8
            np.divide(mean, slope, out=slope)
            slope *= now * unbias
            if decay and value.ndim > 1:
                value *= 1 - now * decay
            value -= slope


def new_network(sizes: Sequence[int], random: np.random.Generator) -> Network:
    return Network(
        [random.standard_normal((b, a), np.float32) * a**-0.5 for a, b in pairwise(sizes)],
        [np.zeros(size, np.float32) for size in sizes[1:]],
    )


def zero_network(inputs: int, outputs: int) -> Network:
    return Network([np.zeros((outputs, inputs), np.float32)], [np.zeros(outputs, np.float32)])


def on_embeddings(linear: Network, space: PictureSpace) -> Network:
    """A linear model of centred embeddings, as one of the embeddings themselves."""
    weights = SPREAD * linear.weights[0]
    return Network([weights], [linear.biases[0] - weights @ space.mean])


def copied(network: Network) -> Network:
    return Network([w.copy() for w in network.weights], [b.copy() for b in network.biases])


def trained(
    start: Network, batch: Callable[[], Batch], steps: int, rate: float, decay: float = 0.0
) -> Network:
    """A copy of `start`, trained further with the logistic loss on each output."""
    network = copied(start)

    def gradients() -> list[Floats]:
        inputs, targets, offset = batch()
        *values, logits = network.activations(inputs)
        error = np.nan_to_num(sigmoid(logits + offset) - targets, copy=False) / len(inputs)
        of_weights: list[Floats] = []
        of_biases: list[Floats] = []
        for layer in reversed(range(len(values))):
            of_weights.insert(0, error.T @ values[layer])
            of_biases.insert(0, error.sum(axis=0))
            if layer:
                error = (error @ network.weights[layer]) * (values[layer] > 0)
        return of_weights + of_biases

    descend(network.parameters, gradients, steps, rate, decay)
    return network
