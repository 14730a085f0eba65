"""What a model's classifiers say of some pictures. Each answer is worked out when first needed."""

from functools import cached_property

import numpy as np

from sightword.arrays import Bools, Floats, Ints, log_softmax
from sightword.naming.concepts import Detections, detect, sum_by
from sightword.naming.knowledge import Knowledge

# The logit or log probability given to what is too unlikely to estimate.
FLOOR = -12.0


class Evidence:
    """Shapes are given for P pictures, D detected concepts in each, traces of T and N names."""

    def __init__(self, knowledge: Knowledge, embeddings: Floats, boxed: Bools) -> None:
        self.knowledge = knowledge
        self.lexicon = knowledge.lexicon
        self.embeddings = embeddings
        self.boxed = boxed

    @cached_property
    def detections(self) -> Detections:
        return detect(self.knowledge.detectors, self.lexicon, self.embeddings)

    @cached_property
    def concept_scores(self) -> Floats:
        """(P, detectable concepts), zero for those not detected."""
        found = self.detections
        return sum_by(found.concepts, np.sqrt(found.probability), self.lexicon.detectable)

    @cached_property
    def traces(self) -> Ints:
        """(P, D, T)."""
        return self.lexicon.traces[self.detections.concepts]

    @cached_property
    def scenes(self) -> Floats:
        return self.knowledge.space.scenes(self.embeddings)

    @cached_property
    def described(self) -> Floats:
        """(P, D, 1): equation 3."""
        return self.knowledge.described(self.scenes, self.detections.concepts)[..., None]

    @cached_property
    def chosen(self) -> Floats:
        """(P, D, T): equation 4."""
        direct = self.direct[np.arange(len(self.traces))[:, None, None], self.traces]
        return self.knowledge.choice(self.lexicon, self.scenes, self.detections.concepts, direct)

    def by_name(self, values: Floats) -> Floats:
        """(P, N): `values` (P, D, T) summed over the concepts, weighted by their probability."""
        weighted = self.detections.probability[..., None] * values
        return sum_by(self.traces, weighted, len(self.lexicon.names))

    @cached_property
    def direct(self) -> Floats:
        """(P, N) logits of the direct classifiers."""
        direct, space = self.knowledge.direct, self.knowledge.space
        inputs = (
            self.concept_scores
            if direct.reads_concepts
            else space.with_box(self.embeddings, self.boxed)
        )
        logits = np.full((len(inputs), len(self.lexicon.names)), FLOOR, np.float32)
        logits[:, direct.names] = np.maximum(direct.network(inputs), FLOOR)
        return logits

    @cached_property
    def likeness(self) -> Floats:
        """(P, N) log probabilities, by the text vectors of the names themselves."""
        return log_softmax(self.knowledge.likeness.logits(self.embeddings))

    @cached_property
    def neighbours(self) -> tuple[Ints, Floats]:
        return self.knowledge.memory.nearest(self.embeddings)
