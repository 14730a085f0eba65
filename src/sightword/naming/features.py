"""Everything that can speak for a proposed name. A ranker lists the features that it reads."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from sightword.arrays import Array, Floats, log_sum_exp, sigmoid, top_k, unit
from sightword.naming.choice import ConceptRecord
from sightword.naming.context import CONTEXT
from sightword.naming.evidence import FLOOR
from sightword.naming.proposals import Proposals
from sightword.words.lexicon import NONE


class Features:
    """`features["described"]` is shaped (pictures, proposals). Only what is read is computed."""

    def __init__(self, proposals: Proposals) -> None:
        self.proposals = proposals
        self.evidence = proposals.evidence
        self.knowledge = proposals.evidence.knowledge
        self.lexicon = proposals.evidence.lexicon
        self.names = proposals.names
        self._computed: dict[str, Floats] = {}

    def __getitem__(self, feature: str) -> Floats:
        if feature not in self._computed:
            values = FEATURES[feature](self).astype(np.float32, copy=False)
            self._computed[feature] = np.broadcast_to(values, self.names.shape)
        return self._computed[feature]

    def of_concepts(self, table: Array) -> Floats:
        """The mean of a table by concept, or by concept and name, over what backs each name."""
        values = table[self.evidence.detections.concepts]
        return self.proposals.mean(values if values.ndim == 3 else values[..., None])

    @property
    def record(self) -> ConceptRecord:
        assert self.knowledge.record, "this model was trained without the AUX features"
        return self.knowledge.record

    @cached_property
    def in_context(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Against the six distinct names that are likeliest to be described."""
        assert self.knowledge.context, "this model was trained without the WORD2VEC features"
        described = np.where(self.names == NONE, -1, self["described"])
        order = top_k(described, described.shape[1])
        ranked = np.take_along_axis(self.names, order, axis=1)
        is_repeat = np.tril(ranked[..., None] == ranked[:, None], -1).any(axis=2)
        first = np.argsort(is_repeat, axis=1, kind="stable")[:, :CONTEXT]
        context = np.take_along_axis(np.where(is_repeat, NONE, ranked), first, axis=1)
        return self.knowledge.context(self.names, context)

    @cached_property
    def rivalry(self) -> dict[str, Floats]:
        """Tells a second thing in the picture from a look-alike of the first."""
        vectors = self.knowledge.likeness.vectors[self.names]
        picture = (self.evidence.embeddings - self.knowledge.space.mean)[..., None]
        words = unit(vectors - self.knowledge.mean_name)
        alike = words @ words.transpose(0, 2, 1)
        fit = words @ picture / np.linalg.norm(picture, axis=1, keepdims=True)
        identity = np.eye(self.names.shape[1], dtype=np.float32)
        others = np.maximum(alike - identity, 0)
        return {
            "cosine": (vectors @ self.evidence.embeddings[..., None])[..., 0],
            "surprise": (vectors @ picture)[..., 0] / self.knowledge.spread[self.names],
            # The name's weight when the picture is written as a sum of the names proposed.
            "own share": np.linalg.solve(alike + 0.5 * identity, fit)[..., 0],
            "better rival": (others * (fit.transpose(0, 2, 1) > fit)).max(axis=2),
            "likely rivals": (others**2 @ self["direct probability"][..., None])[..., 0],
        }


def _log(probability: Floats) -> Floats:
    return np.log(probability + np.float32(np.exp(FLOOR)))


def _knn_rank(f: Features) -> Floats:
    """1 / the name's rank by tf-idf among the neighbours' nouns, or 0 if it is not among them."""
    scores = f.knowledge.memory.tf_idf(f.evidence.neighbours[0])
    own = f.proposals.pick(scores)
    ranks = [
        len(row) - np.searchsorted(np.sort(row), at, "right")
        for row, at in zip(scores, own, strict=True)
    ]
    return (own > 0) / (1 + np.array(ranks))


def _everyday_likeness(f: Features) -> Floats:
    likeness = f.evidence.likeness
    return np.clip(f.proposals.pick(likeness) - log_sum_exp(likeness[:, f.lexicon.everyday]), -7, 1)


def _best(scores: Floats) -> Floats:
    return scores.max(axis=1, keepdims=True)


FEATURES: dict[str, Callable[[Features], Array]] = {
    # The paper's SCORES
    "described": lambda f: f.proposals.mean(f.evidence.described),
    "direct probability": lambda f: sigmoid(f["direct"]),
    "presence": lambda f: f.proposals.mean(f.evidence.detections.presence[..., None]),
    # The paper's AUX
    "share in concept": lambda f: f.of_concepts(f.record.shares),
    "share of pictures": lambda f: f.knowledge.counts[f.names] / len(f.knowledge.pictures),
    "choice accuracy": lambda f: f.of_concepts(f.record.choice_accuracy),
    "described accuracy": lambda f: f.of_concepts(f.record.described_accuracy),
    "trace size": lambda f: f.proposals.mean((f.evidence.traces != NONE).sum(2, keepdims=True)),
    # The paper's KNN-rank and WORD2VEC
    "knn rank": _knn_rank,
    "similarity max": lambda f: f.in_context[0],
    "similarity mean": lambda f: f.in_context[1],
    "context max": lambda f: f.in_context[2],
    "context mean": lambda f: f.in_context[3],
    # Ngram-biased-SVM
    "summed frequency": lambda f: f.proposals.support * f["frequency"],
    "summed height": lambda f: f.proposals.support * f["level"],
    # Through the traces. "named" is equation 2, summed over the concepts.
    "named": lambda f: _log(f.proposals.total(f.evidence.described * f.evidence.chosen)),
    "support": lambda f: _log(f.proposals.support),
    "chosen": lambda f: f.proposals.mean(f.evidence.chosen),
    "level": lambda f: f.of_concepts(f.lexicon.levels),
    "mass": lambda f: _log(np.take_along_axis(f.evidence.detections.mass, f.proposals.concepts, 1)),
    "own concept": lambda f: np.maximum(f.evidence.detections.own(f.proposals.concepts), 2 * FLOOR),
    # Straight from the picture
    "direct": lambda f: f.proposals.pick(f.evidence.direct),
    "votes": lambda f: np.log(
        0.01 + f.proposals.pick(f.knowledge.memory.votes(*f.evidence.neighbours))
    ),
    "likeness": lambda f: np.maximum(f.proposals.pick(f.evidence.likeness), 2 * FLOOR),
    "everyday likeness": _everyday_likeness,
    "cosine": lambda f: f.rivalry["cosine"],
    "surprise": lambda f: f.rivalry["surprise"],
    "own share": lambda f: f.rivalry["own share"],
    "better rival": lambda f: f.rivalry["better rival"],
    "likely rivals": lambda f: f.rivalry["likely rivals"],
    # Of the name alone
    "frequency": lambda f: np.log1p(f.knowledge.counts[f.names]),
    "kinds": lambda f: np.log1p(f.lexicon.kinds[f.proposals.concepts]),
    "everyday": lambda f: f.lexicon.everyday[f.names],
    "phrase": lambda f: f.lexicon.is_phrase[f.names],
    # Of the picture alone
    "best concept": lambda f: _best(f.evidence.detections.log_probability),
    "best likeness": lambda f: _best(f.evidence.likeness),
    "best direct": lambda f: _best(f.evidence.direct),
    "expected nouns": lambda f: sigmoid(f.evidence.direct).sum(axis=1, keepdims=True),
    "unusual": lambda f: np.linalg.norm(f.evidence.embeddings - f.knowledge.space.mean, axis=1)[
        :, None
    ],
    "familiar": lambda f: f.evidence.neighbours[1][:, :5].mean(axis=1, keepdims=True),
    "boxed": lambda f: f.evidence.boxed[:, None],
}
