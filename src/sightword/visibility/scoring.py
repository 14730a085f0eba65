"""From features to two probabilities for each term: visible, and keyword."""

from dataclasses import dataclass

import numpy as np

from sightword.arrays import Floats, unit
from sightword.ranking.kernel import RadialKernel
from sightword.ranking.network import Network
from sightword.ranking.ranker import Named, Scaling
from sightword.visibility.features import Corpus, Features

VISIBLE, KEYWORD = 0, 1
# Vectors are inputs too: the term's, and the start of its caption's. They get unit variance here.
CAPTION_DIMENSIONS, VECTOR_SCALE = 16, 6
# Few labels show a denial, so it is a rule: such a term's logit of being visible is at most this.
DENIED = -3.0


@dataclass(frozen=True)
class Scorer:
    """The shipped ranker, the paper's two and the one that sees pixels differ only in these.

    Attributes:
        network: gives the logits `VISIBLE` and `KEYWORD`, and any more that it was trained on.
        reads_vectors: `vector_inputs` follow the scaled features.
        kernel: stands between the two, in a support vector machine.
    """

    scaling: Scaling
    network: Network
    reads_vectors: bool = False
    kernel: RadialKernel | None = None

    def inputs(self, features: Named, vectors: Floats | None) -> Floats:
        rows = self.scaling(features)
        return np.hstack([rows, vectors]) if self.reads_vectors and vectors is not None else rows

    def __call__(self, features: Named, vectors: Floats | None = None) -> Floats:
        """(terms, 2) logits."""
        rows = self.inputs(features, vectors)
        # In float32 the last digit would depend on what else is in the batch.
        parts = (rows[at : at + 1024].astype(float) for at in range(0, max(len(rows), 1), 1024))
        logits = [self.network(self.kernel(part) if self.kernel else part) for part in parts]
        return np.concatenate(logits)[:, :2].astype(np.float32)


@dataclass(frozen=True)
class VisibilityModel:
    """`with_pixels` reads the logits of `from_text`, and the features of `fusion.likeness`."""

    corpus: Corpus
    from_text: Scorer
    with_pixels: Scorer

    def __call__(self, features: Features) -> Floats:
        vectors = vector_inputs(features) if self.from_text.reads_vectors else None
        return unless_denied(self.from_text(features, vectors), features["denied"])


def vector_inputs(features: Features) -> Floats:
    captions = unit(features.meaning.caption)[:, :CAPTION_DIMENSIONS]
    return VECTOR_SCALE * np.hstack([features.meaning.terms, captions[features.proposals.record]])


def unless_denied(logits: Floats, denied: Floats) -> Floats:
    logits[:, VISIBLE] = np.where(
        denied, np.minimum(logits[:, VISIBLE] - 2, DENIED), logits[:, VISIBLE]
    )
    return logits
