"""How well a name suits the other names for a picture (the paper's WORD2VEC features)."""

from dataclasses import dataclass

import numpy as np

from sightword.arrays import Floats, Ints, sigmoid, unit
from sightword.words.lexicon import NONE

CONTEXT, SUBSETS = 6, 10


@dataclass(frozen=True)
class WordContext:
    """A continuous bag of words without order: p(y | c) = sigmoid(v[y] . mean(u[c]) + b[y]).

    Attributes:
        rows: (names + 1,) each name's row in the tables below. Unknown names share the last.
        inputs, outputs: u and v, (rows, 100).
        bias: b.
        subsets: (SUBSETS, CONTEXT) ones and zeros. They are drawn once, so that results repeat.
    """

    rows: Ints
    inputs: Floats
    outputs: Floats
    bias: Floats
    subsets: Floats

    def __call__(self, names: Ints, context: Ints) -> tuple[Floats, Floats, Floats, Floats]:
        """The greatest and the mean cosine of each name with the context, then the greatest and
        the mean probability over the subsets. A name is never its own context.

        `names` is (pictures, proposals), as are the results; `context` is (pictures, CONTEXT).
        """
        counted = (context[:, None] != names[..., None]) & (context[:, None] != NONE)
        own, others = self.rows[names], self.inputs[self.rows[context]]
        cosines = unit(self.inputs[own]) @ unit(others).transpose(0, 2, 1) * counted
        pulls = self.outputs[own] @ others.transpose(0, 2, 1) * counted
        sizes = np.maximum(counted @ self.subsets.T, 1)
        chances = sigmoid(pulls @ self.subsets.T / sizes + self.bias[own][..., None])
        mean_cosine = cosines.sum(axis=2) / np.maximum(counted.sum(axis=2, dtype=np.float32), 1)
        return cosines.max(axis=2), mean_cosine, chances.max(axis=2), chances.mean(axis=2)
