"""Made-up picture embeddings for labels that have no picture, of which there are far more."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from sightword.arrays import Floats, unit
from sightword.naming.examples import MOST_CONCEPTS, MOST_NAMES, Examples
from sightword.naming.knowledge import Knowledge
from sightword.words.lexicon import NONE, Lexicon

# How strongly the map from words to pictures is held to a multiple of the identity.
RIDGE = 4.0
# A concept that is known to be there counts this much beside a name that everyone used.
CONCEPT_WEIGHT = 0.4
# So large a share of the words is left out of each stand-in, to be guessed from the others.
LEFT_OUT = 0.25
NOISE, NOISE_SAMPLES, FOLDS = 1.0, 10_000, 3
# The share of stand-ins that get an object, and the share of those that show nothing else.
WITH_OBJECT, OBJECT_ALONE = 0.25, 0.4


class StandIns:
    """Sums the text vectors of an example's words, maps the sum to where its picture would lie,
    and adds noise for what words leave out. Map and noise are learned from `pictures`."""

    def __init__(
        self, knowledge: Knowledge, pictures: Examples, random: np.random.Generator
    ) -> None:
        self._random = random
        self._name_count = len(knowledge.lexicon.names)
        names, concepts = knowledge.likeness.vectors, knowledge.detectors.by_text.vectors
        # What all prompts share ("this is a photo of") is no part of any thing.
        self._texts = np.concatenate([unit(v - v.mean(axis=0)) for v in (names, concepts)])
        self._objects, self._object_shares = _lone_objects(knowledge.lexicon)

        words = self._words(pictures)
        self._word_mean, self._mean = words.mean(axis=0), pictures.vectors.mean(axis=0)
        words, seen = words - self._word_mean, pictures.vectors - self._mean
        self._to_picture = _linear_map(words, seen)
        missed = np.empty_like(seen)
        for fold in range(FOLDS):
            held = np.arange(len(words)) % FOLDS == fold
            missed[held] = seen[held] - words[held] @ _linear_map(words[~held], seen[~held])
        missed = missed[random.permutation(len(missed))[:3000]]
        # Half as the held-out errors vary, and half evenly, for pictures unlike these.
        shaped = random.standard_normal((NOISE_SAMPLES, len(missed)), np.float32) @ missed
        even = random.standard_normal(shaped.shape, np.float32) * missed.std()
        self._noise = (shaped / len(missed) ** 0.5 + even) * 0.5**0.5

    def pictured(self, examples: Examples) -> Examples:
        """The examples with a made-up picture for each."""
        return replace(
            examples, vectors=self._noisy(self._mapped(self._words(examples, LEFT_OUT)), NOISE)
        )

    def noisy(self, examples: Examples, strength: float) -> Examples:
        return replace(examples, vectors=self._noisy(examples.vectors, strength))

    def for_texts(self, vectors: Floats) -> Floats:
        """A made-up picture for each text vector, of which there are many of all sorts."""
        return self._noisy(self._mapped(unit(vectors - vectors.mean(axis=0))), NOISE)

    def for_concepts(self, concepts: np.ndarray) -> Floats:
        return self._noisy(self._mapped(self._texts[self._name_count + concepts]), NOISE)

    def with_objects(self, scenes: Examples, share: float = WITH_OBJECT) -> Examples:
        """Captions cover few kinds of thing, so put an object from the lexicon into some."""
        random = self._random
        rows = np.flatnonzero(random.random(len(scenes)) < share)
        objects = self._objects[np.searchsorted(self._object_shares[:-1], random.random(len(rows)))]
        alone = (random.random(len(rows)) < OBJECT_ALONE) | scenes.boxed[rows]
        size = np.where(alone, 1, random.uniform(0.4, 0.8, len(rows))).astype(np.float32)[:, None]
        placed = scenes[np.arange(len(scenes))]
        placed.vectors[rows] = (
            self._mean
            + size * (self.for_concepts(objects.concepts[:, 0]) - self._mean)
            + np.sqrt(1 - size**2) * (scenes.vectors[rows] - self._mean)
        )
        # An object's few names take the last places, which the scene seldom fills.
        replaced = alone[:, None] | (objects.names[:, ::-1] != NONE)
        placed.names[rows] = np.where(replaced, objects.names[:, ::-1], scenes.names[rows])
        placed.uses[rows] = np.where(replaced, objects.uses[:, ::-1], scenes.uses[rows])
        placed.describers[rows] = np.where(alone, 2, np.minimum(scenes.describers[rows], 5))
        return placed

    def _words(self, examples: Examples, left_out: float = 0) -> Floats:
        shares = np.sqrt(np.minimum(examples.uses / np.maximum(examples.describers, 1)[:, None], 1))
        columns = np.hstack([examples.names, self._name_count + examples.concepts.astype(int)])
        weights = np.hstack([shares, CONCEPT_WEIGHT * (examples.concepts != NONE)])
        weights *= columns < len(self._texts)  # the broadest concepts have no text vector
        # The first name is the most used, and stays.
        weights[:, 1:] *= self._random.random((len(weights), weights.shape[1] - 1)) >= left_out
        cells = np.nonzero(weights)
        shape = (len(examples), len(self._texts))
        bag = sparse.csr_array((weights[cells], (cells[0], columns[cells])), shape, np.float32)
        return unit(bag @ self._texts)

    def _mapped(self, words: Floats) -> Floats:
        return self._mean + (words - self._word_mean) @ self._to_picture

    def _noisy(self, vectors: Floats, strength: float) -> Floats:
        return (
            vectors
            + strength * self._noise[self._random.integers(NOISE_SAMPLES, size=len(vectors))]
        )


def _lone_objects(lexicon: Lexicon) -> tuple[Examples, Floats]:
    """Each concept under its everyday names, and the running sum of how often to draw each."""
    is_everyday = (lexicon.traces != NONE) & lexicon.everyday[lexicon.traces]
    concepts = np.flatnonzero(is_everyday.any(axis=1))
    traces, levels, is_everyday = (
        a[concepts] for a in (lexicon.traces, lexicon.levels, is_everyday)
    )
    nearest = np.arange(len(concepts)), is_everyday.argmax(axis=1)
    uses = np.where(levels == levels[nearest][:, None], 1, 0.25) * is_everyday
    rest = ((0, 0), (0, MOST_NAMES - traces.shape[1]))
    objects = Examples(
        np.zeros((len(concepts), 0), np.float32),
        np.pad(np.where(is_everyday, traces, NONE), rest, constant_values=NONE),
        np.pad(uses.astype(np.float32), rest),
        np.ones(len(concepts), np.float32),
        np.pad(concepts[:, None], ((0, 0), (0, MOST_CONCEPTS - 1)), constant_values=NONE),
        np.zeros(len(concepts), bool),
        concepts,
    )
    # A name with hundreds of kinds ("bird") is drawn more often, but not hundreds of times more.
    weights = np.bincount(traces[nearest])[traces[nearest]] ** -0.75
    return objects, np.cumsum(weights / weights.sum())


def _linear_map(words: Floats, pictures: Floats) -> Floats:
    identity = np.eye(words.shape[1], dtype=np.float32)
    gain = (words * pictures).sum() / ((words**2).sum() + 1e-6)
    rest = np.linalg.solve(words.T @ words + RIDGE * identity, words.T @ (pictures - gain * words))
    return gain * identity + rest
