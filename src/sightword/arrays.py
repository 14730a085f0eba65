"""Array types, and the few numeric functions that every layer needs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Array = NDArray[Any]


def unit(vectors: Floats) -> Floats:
    """Scale the last axis to length one. A zero vector stays zero."""
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors))[..., None], 1e-12)


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def log_sum_exp(logits: Floats) -> Floats:
    """log(sum(exp(logits))) over the last axis, which is kept with length one."""
    top = logits.max(axis=-1, keepdims=True)
    return top + np.log(np.exp(logits - top).sum(axis=-1, keepdims=True))


def log_softmax(logits: Floats) -> Floats:
    return logits - log_sum_exp(logits)


def softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def top_k(scores: Floats, k: int) -> Ints:
    """Indices of the `k` largest scores along the last axis, best first."""
    k = min(k, scores.shape[-1])
    best = np.argpartition(-scores, k - 1, axis=-1)[..., :k]
    order = np.argsort(-np.take_along_axis(scores, best, axis=-1), axis=-1, kind="stable")
    return np.take_along_axis(best, order, axis=-1)


def rolled(values: Array, steps: int) -> Array:
    """As `np.roll` on one axis, at a tenth of its cost for each call."""
    return np.concatenate((values[-steps:], values[:-steps]))


def summed(rows: Floats, counts: Ints) -> Floats:
    """The sums of the first `counts[0]` rows, of the next `counts[1]`, and so on."""
    ends = np.cumsum(counts).tolist()
    sums = np.zeros((len(counts), *rows.shape[1:]), rows.dtype)
    if rows.ndim == 1:
        sums[:] = np.bincount(np.repeat(np.arange(len(counts)), counts), rows, len(counts))
        return sums
    ones = np.ones(counts.max(initial=0), rows.dtype)
    # A product for each is several times quicker than numpy's own `reduceat` on a matrix.
    for target, end, count in zip(sums, ends, counts.tolist(), strict=True):
        np.dot(ones[:count], rows[end - count : end], target)
    return sums


def quantise(rows: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Round each row to int8 with a scale of its own: `rows ≈ values * scales`."""
    scales = np.maximum(np.abs(rows).max(axis=-1, keepdims=True), 1e-12) / 127
    return np.rint(rows / scales).astype(np.int8), scales.astype(np.float32)
