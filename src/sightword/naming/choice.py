"""Whether a detected concept would be described (equation 3), and by which name (equation 4)."""

from dataclasses import dataclass

import numpy as np

from sightword.arrays import Floats, Ints, sigmoid, softmax
from sightword.ranking.network import Network
from sightword.words.lexicon import NONE, Lexicon


@dataclass(frozen=True)
class IsDescribed:
    """p(u = 1 | x, s) = sigmoid(w[s] . x + b[s]).

    Attributes:
        classifiers: linear, with an output for each concept that had enough examples.
        output: (detectable concepts,) each concept's own output, or its nearest ancestor's.
    """

    classifiers: Network
    output: Ints

    def logits(self, scenes: Floats, concepts: Ints) -> Floats:
        """`concepts` is (pictures, k), and so is the result."""
        return np.take_along_axis(self.classifiers(scenes), self.output[concepts], axis=1)

    def __call__(self, scenes: Floats, concepts: Ints) -> Floats:
        return sigmoid(self.logits(scenes, concepts))


@dataclass(frozen=True)
class NameChoice:
    """p(y | x, s, u = 1), proportional to exp(w[y] . x + prior[s, y] + a d[y]) over the trace of s.

    In the paper each concept has its own w[y]. By default all concepts that can be called y share
    it, so what tells "apple" from "fruit" holds for a variety that was never in training.

    Attributes:
        classifiers: linear.
        output: like the lexicon's `traces`; the output of `classifiers` for each entry.
        prior: like the lexicon's `traces`.
        direct_weight: a, for the logit d[y] of the name's direct classifier. The paper has none.
    """

    classifiers: Network
    output: Ints
    prior: Floats
    direct_weight: float = 0.0

    def __call__(self, lexicon: Lexicon, scenes: Floats, concepts: Ints, direct: Floats) -> Floats:
        """(pictures, k, trace length), as is `direct`. Zero where a trace has ended."""
        traces = lexicon.traces[concepts]
        outputs = self.output[concepts].reshape(len(scenes), -1)
        seen = np.take_along_axis(self.classifiers(scenes), outputs, axis=1).reshape(traces.shape)
        # A name that is very unlikely to be listed is no less likely than one never met.
        logits = seen + self.prior[concepts] + self.direct_weight * np.maximum(direct, -6)
        return softmax(np.where(traces == NONE, -1e4, logits)) * (traces != NONE)


@dataclass(frozen=True)
class ConceptRecord:
    """What training found for each detectable concept: the paper's AUX features.

    Attributes:
        shares: like the lexicon's `traces`; each name's share of the concept's uses.
        described_accuracy, choice_accuracy: of its two classifiers, by cross-validation.
    """

    shares: Floats
    described_accuracy: Floats
    choice_accuracy: Floats
