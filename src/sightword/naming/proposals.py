"""The ways of proposing names to rank."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sightword.arrays import Floats, Ints, top_k
from sightword.naming.concepts import PRESENT, sum_by
from sightword.naming.evidence import Evidence
from sightword.words.lexicon import NONE


@dataclass(frozen=True)
class Proposals:
    """Attributes:
    names: (pictures, proposals), with `NONE` where a picture has fewer.
    backs: like `evidence.traces`; the proposal that each entry speaks for, or `NONE`.
    weights: (pictures, detected concepts, 1) how much each concept counts.
    """

    evidence: Evidence
    names: Ints
    backs: Ints
    weights: Floats

    def pick(self, scores: Floats) -> Floats:
        """(pictures, all names) -> (pictures, proposals)."""
        return np.take_along_axis(scores, self.names, axis=1)

    def total(self, values: Floats) -> Floats:
        """The weighted sum of `values`, which broadcast to `backs`, behind each proposal."""
        return sum_by(self.backs, self.weights * values, self.names.shape[1])

    def mean(self, values: Floats) -> Floats:
        return self.total(values) / (self.support + 1e-9)

    @cached_property
    def support(self) -> Floats:
        return self.total(np.ones(1, np.float32))

    @cached_property
    def concepts(self) -> Ints:
        """The sense of each name that the picture supports best, or `NONE`."""
        found = self.evidence.detections
        senses = self.evidence.lexicon.senses[self.names]
        pictures = np.arange(len(senses))[:, None, None]
        own = np.exp(found.own(senses))
        support = np.where(senses == NONE, -1, np.maximum(found.mass[pictures, senses], own))
        support[..., 0] *= 3  # the usual sense, unless another is clearly better
        return np.take_along_axis(senses, support.argmax(axis=2)[..., None], axis=2)[..., 0]


def from_all_sides(evidence: Evidence) -> Proposals:
    """The best names by equation 2, by the direct classifiers, and by their own likeness."""
    named = evidence.by_name(evidence.described * evidence.chosen)
    return _union(evidence, (named, 16), (evidence.direct, 32), (evidence.likeness, 12))


def one_for_each_concept(evidence: Evidence) -> Proposals:
    """The paper's way: each concept that is present, under its likeliest name."""
    best = evidence.chosen.argmax(axis=2)[..., None]
    names = np.take_along_axis(evidence.traces, best, axis=2)[..., 0]
    names = np.where(evidence.detections.presence >= PRESENT, names, NONE)
    is_best = np.arange(evidence.traces.shape[2]) == best
    backs = np.where(is_best, np.arange(names.shape[1])[:, None], NONE)
    return Proposals(evidence, names, backs, np.ones((*names.shape, 1), np.float32))


def from_direct(evidence: Evidence) -> Proposals:
    return _union(evidence, (evidence.direct, 32))


def from_hierarchy(evidence: Evidence) -> Proposals:
    """The names with the most probability under them, and the direct classifiers' best."""
    return _union(evidence, (evidence.by_name(np.ones(1, np.float32)), 32), (evidence.direct, 24))


PROPOSING: dict[str, Callable[[Evidence], Proposals]] = {
    way.__name__: way for way in (from_all_sides, one_for_each_concept, from_direct, from_hierarchy)
}


def _union(evidence: Evidence, *sources: tuple[Floats, int]) -> Proposals:
    """So many of the best names of each source in turn, passing over those already taken.

    Each is backed by every detected concept that has it in its trace.
    """
    pictures, width = sources[0][0].shape
    # Breaks the ties among zeros and floors, which are slow to partition.
    slope = np.linspace(0, 1e-9, width)
    names = np.empty((pictures, 0), np.int64)
    for scores, count in sources:
        free = scores - slope
        np.put_along_axis(free, names, -np.inf, axis=1)
        names = np.concatenate([names, top_k(free, count)], axis=1)
    position = np.full((pictures, width + 1), NONE, np.int16)
    np.put_along_axis(position, names, np.arange(names.shape[1], dtype=np.int16), axis=1)
    backs = position[np.arange(pictures)[:, None, None], evidence.traces]
    return Proposals(evidence, names, backs, evidence.detections.probability[..., None])
