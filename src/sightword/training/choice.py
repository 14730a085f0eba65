"""Trains the is-described and name-choice classifiers, on the concepts detected in examples."""

from dataclasses import dataclass, replace

import numpy as np

from sightword.arrays import Floats, Ints, sigmoid, softmax
from sightword.naming.choice import IsDescribed, NameChoice
from sightword.naming.concepts import ConceptDetectors, sum_by
from sightword.naming.evidence import PictureSpace
from sightword.ranking.network import Network
from sightword.training.descent import copied, descend
from sightword.training.examples import Examples
from sightword.words.lexicon import NONE, Lexicon

# A concept or a name gets a classifier of its own from this many examples.
LEAST_EXAMPLES = 40
BATCH = 512
DECAY = 0.5


@dataclass(frozen=True)
class Sightings:
    """One detected concept in one example, for each row.

    Attributes:
        scenes: the example's summary, as `PictureSpace.scenes` gives it.
        concepts: (rows,).
        used: (rows, trace length) whether a describer used each name of the concept's trace.
        offset: (rows, 1), as for `Examples`.
    """

    scenes: Floats
    concepts: Ints
    used: Floats
    offset: Floats

    def __getitem__(self, rows: Ints) -> "Sightings":
        return Sightings(self.scenes[rows], self.concepts[rows], self.used[rows], self.offset[rows])

    def __add__(self, other: "Sightings") -> "Sightings":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Sightings(*(np.concatenate(pair) for pair in pairs))

    def sample(self, count: int, random: np.random.Generator) -> "Sightings":
        return self[random.integers(len(self.concepts), size=count)]

    @property
    def described(self) -> "Sightings":
        return self[np.flatnonzero(self.used.any(axis=1))]


def sightings(
    examples: Examples,
    lexicon: Lexicon,
    detectors: ConceptDetectors,
    space: PictureSpace,
    each: int,
    random: np.random.Generator,
) -> Sightings:
    """`each` concepts for every example, drawn by their probability in it."""
    drawn = []
    for at in range(0, len(examples), 512):
        cumulative = softmax(detectors.logits(examples.vectors[at : at + 512])).cumsum(axis=1)
        drawn += [np.searchsorted(row[:-1], random.random(each)) for row in cumulative]
    concepts = np.concatenate(drawn)
    rows = np.repeat(np.arange(len(examples)), each)
    traces = lexicon.traces[concepts]
    used = examples.names[rows[:, None], traces].toarray() * (traces != NONE)
    return Sightings(space.scenes(examples.vectors)[rows], concepts, used, examples.offset[rows])


def new_described(lexicon: Lexicon, seen: Sightings) -> IsDescribed:
    above = lexicon.above[seen.concepts]
    examples = np.bincount(above[above != NONE], minlength=len(lexicon.concepts) + 1)
    # Concepts that WordNet alone distinguishes share the classifier of the word for them.
    is_named = np.isin(np.arange(len(examples)), lexicon.senses)
    has_own = (examples >= LEAST_EXAMPLES) & is_named
    lineages = lexicon.above[: lexicon.detectable]
    nearest = lineages[np.arange(len(lineages)), has_own[lineages].argmax(axis=1)]
    owners, output = np.unique(np.where(has_own[nearest], nearest, NONE), return_inverse=True)
    return IsDescribed(_zero_classifiers(len(owners), seen), output)


def new_choice(lexicon: Lexicon, seen: Sightings) -> NameChoice:
    traces = lexicon.traces[seen.described.concepts]
    is_common = np.bincount(traces[traces != NONE], minlength=len(lexicon.names)) >= LEAST_EXAMPLES
    output = np.where(is_common, is_common.cumsum() - 1, is_common.sum())
    prior = np.zeros(lexicon.traces.shape, np.float32)
    return NameChoice(_zero_classifiers(int(is_common.sum()) + 1, seen), output, prior)


def _zero_classifiers(count: int, seen: Sightings) -> Network:
    return Network(
        [np.zeros((count, seen.scenes.shape[1]), np.float32)], [np.zeros(count, np.float32)]
    )


def fit_described(
    start: IsDescribed, seen: Sightings, steps: int, random: np.random.Generator
) -> IsDescribed:
    model = replace(start, classifiers=copied(start.classifiers))

    def gradients() -> list[Floats]:
        batch = seen.sample(BATCH, random)
        concepts = batch.concepts[:, None]
        chance = sigmoid(model.logits(batch.scenes, concepts) + batch.offset)
        error = chance - batch.used.max(axis=1, keepdims=True)
        return _linear_gradients(model.classifiers, batch.scenes, model.output[concepts], error)

    descend(model.classifiers.parameters, gradients, steps, rate=0.01, decay=DECAY)
    return model


def fit_choice(
    start: NameChoice,
    lexicon: Lexicon,
    counts: Floats,
    seen: Sightings,
    steps: int,
    random: np.random.Generator,
) -> NameChoice:
    """The prior moves only along `_prior_features`, so it reaches concepts never seen."""
    model = replace(start, classifiers=copied(start.classifiers), prior=start.prior.copy())
    features = _prior_features(lexicon, counts)
    weights = np.zeros(features.shape[-1], np.float32)
    seen = seen.described

    def gradients() -> list[Floats]:
        batch = seen.sample(BATCH, random)
        concepts = batch.concepts
        model.prior[concepts] = start.prior[concepts] + features[concepts] @ weights
        chance = model(lexicon, batch.scenes, concepts[:, None])[:, 0]
        error = chance - batch.used / batch.used.sum(axis=1, keepdims=True)
        outputs = model.output[lexicon.traces[concepts]]
        return [
            np.einsum("rt,rtf->f", error, features[concepts]) / BATCH,
            *_linear_gradients(model.classifiers, batch.scenes, outputs, error),
        ]

    descend([weights, *model.classifiers.parameters], gradients, steps, rate=0.01, decay=DECAY)
    return replace(model, prior=start.prior + features @ weights)


def _prior_features(lexicon: Lexicon, counts: Floats) -> Floats:
    """(detectable concepts, trace length, features): what makes a name the basic-level one."""
    frequency = np.log1p(counts)[lexicon.traces] * (lexicon.traces != NONE)
    # The most used name that lies below this one on the trace, and would be said first.
    finer = np.maximum.accumulate(np.pad(frequency, ((0, 0), (1, 0)))[:, :-1], axis=1)
    breadth = np.log1p(lexicon.kinds[lexicon.senses[:, 0]])[lexicon.traces]
    levels = [lexicon.levels == level for level in range(3)]
    return np.stack([frequency, finer, breadth, frequency == 0, *levels], axis=-1, dtype=np.float32)


def _linear_gradients(
    classifiers: Network, scenes: Floats, outputs: Ints, error: Floats
) -> list[Floats]:
    by_output = sum_by(outputs, error / len(scenes), len(classifiers.biases[0]))
    return [by_output.T @ scenes, by_output.sum(axis=0)]
