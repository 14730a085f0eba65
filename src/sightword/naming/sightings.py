"""Concepts seen in labelled pictures, with the names that describers gave them."""

from dataclasses import dataclass

import numpy as np

from sightword.arrays import Array, Floats, Ints
from sightword.naming.concepts import detect
from sightword.naming.evidence import Evidence
from sightword.naming.examples import Examples
from sightword.naming.knowledge import Knowledge
from sightword.naming.method import CHUNK
from sightword.words.lexicon import NONE


@dataclass(frozen=True)
class Sightings:
    """One concept in one example, for each row.

    Attributes:
        examples: (rows,) the example's position.
        photos: (rows,) its photo.
        concepts: (rows,).
        scenes: the example's summary, as `PictureSpace.scenes` gives it.
        uses: (rows, trace length) how many describers used each name of the concept's trace.
        direct: like `uses`; the logit of each name's direct classifier.
        listed: (rows, 1) whether any name of the trace was used, as `Examples.listed` counts.
        offset: (rows, 1), as for `Examples`.
    """

    examples: Ints
    photos: Ints
    concepts: Ints
    scenes: Floats
    uses: Floats
    direct: Floats
    listed: Floats
    offset: Floats

    def __len__(self) -> int:
        return len(self.concepts)

    def __getitem__(self, rows: Array) -> "Sightings":
        return Sightings(*(column[rows] for column in vars(self).values()))

    def __add__(self, other: "Sightings") -> "Sightings":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Sightings(*(np.concatenate(pair) for pair in pairs))

    def sample(self, count: int, random: np.random.Generator) -> "Sightings":
        return self[random.integers(len(self), size=count)]

    @property
    def described(self) -> "Sightings":
        return self[self.uses.sum(axis=1) > 0]

    @property
    def shares(self) -> Floats:
        """Like `uses`, and summing to one wherever the concept was described."""
        return self.uses / np.maximum(self.uses.sum(axis=1, keepdims=True), 1e-9)

    def by_concept(self) -> dict[int, Ints]:
        """The rows of each concept."""
        order = np.argsort(self.concepts, kind="stable")
        concepts, starts = np.unique(self.concepts[order], return_index=True)
        return dict(zip(concepts.tolist(), np.split(order, starts[1:]), strict=False))


def sighted(knowledge: Knowledge, examples: Examples, rows: Ints, concepts: Ints) -> Sightings:
    """The sightings of `concepts[i]` in `examples[rows[i]]`."""
    traces = knowledge.lexicon.traces[concepts]
    uses, direct = np.zeros((2, *traces.shape), np.float32)
    listed = np.zeros((len(rows), 1), np.float32)
    for at in range(0, len(rows), 1024):
        part = slice(at, at + 1024)
        some = examples[rows[part]]
        uses[part] = some.at(traces[part], some.uses)
        listed[part] = some.at(traces[part], some.listed).max(axis=1, keepdims=True)
        distinct, position = np.unique(rows[part], return_inverse=True)
        evidence = Evidence(knowledge, examples.vectors[distinct], examples.boxed[distinct])
        direct[part] = evidence.direct[position[:, None], traces[part]]
    photos, scenes = examples.photos[rows], knowledge.space.scenes(examples.vectors)[rows]
    return Sightings(rows, photos, concepts, scenes, uses, direct, listed, examples.offset[rows])


def present(knowledge: Knowledge, examples: Examples, threshold: float) -> Sightings:
    """Each concept that is labelled, or detected with a presence of at least `threshold`."""
    pairs = []
    for at in range(0, len(examples), CHUNK):
        some = examples[at : at + CHUNK]
        found = detect(knowledge.detectors, knowledge.lexicon, some.vectors)
        concepts = np.hstack(
            [np.where(found.presence >= threshold, found.concepts, NONE), some.concepts]
        )
        rows, columns = np.nonzero((concepts != NONE) & (concepts < knowledge.lexicon.detectable))
        pairs.append(np.unique([rows + at, concepts[rows, columns]], axis=1))
    return sighted(knowledge, examples, *np.hstack(pairs))
