"""Trains the paper's order-independent continuous bag of words."""

from collections.abc import Callable, Sequence

import numpy as np

from sightword.arrays import Floats, sigmoid
from sightword.naming.concepts import sum_by
from sightword.naming.context import CONTEXT, SUBSETS, WordContext
from sightword.naming.examples import Examples
from sightword.training.descent import descend

DIMENSIONS, BATCH, MOST_WORDS = 100, 128, 2000


def train_bags(
    parameters: Sequence[Floats],
    bags: Callable[[], Floats],
    steps: int,
    rate: float,
    decay: float,
    random: np.random.Generator,
) -> None:
    """Train input vectors, output vectors and biases in place. `bags` draws rows of ones and zeros.

    Each step takes a random part of a bag as the context, and predicts the rest. Every other word
    is a negative example.
    """
    inputs, outputs, bias = parameters

    def gradients() -> list[Floats]:
        words = bags()
        in_context = words * (random.random(words.shape, np.float32) < 0.5)
        context = in_context / np.maximum(in_context.sum(axis=1, keepdims=True), 1)
        hidden = context @ inputs
        error = (sigmoid(hidden @ outputs.T + bias) - words) * (1 - in_context) / len(words)
        return [context.T @ (error @ outputs), error.T @ hidden, error.sum(axis=0)]

    descend(parameters, gradients, steps, rate, decay)


def fit_context(examples: Examples, name_count: int, random: np.random.Generator) -> WordContext:
    """Each picture's nouns are one bag."""
    counts = examples.counts(name_count)
    words = np.argsort(-counts, kind="stable")[: min(MOST_WORDS, (counts > 1).sum())]
    rows = np.full(name_count + 1, len(words), np.int16)
    rows[words] = np.arange(len(words))
    shape = (len(words) + 1, DIMENSIONS)
    inputs, outputs = 0.1 * random.standard_normal(shape, np.float32), np.zeros(shape, np.float32)
    bias = np.log((np.pad(counts[words], (0, 1)) + 0.5) / (2 * len(examples)))

    def bags() -> Floats:
        batch = examples.sample(BATCH, random)
        nouns = np.minimum(sum_by(rows[batch.names], np.sign(batch.uses), len(bias)), 1)
        nouns[:, -1] = 0
        return nouns

    train_bags([inputs, outputs, bias], bags, max(100, len(examples) // 8), 0.02, 0.1, random)
    inputs[-1] = 0  # an unknown word is no context
    subsets = (random.random((SUBSETS, CONTEXT)) < 0.5).astype(np.float32)
    return WordContext(rows, inputs, outputs, bias, subsets)
