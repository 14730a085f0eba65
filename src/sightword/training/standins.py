"""Made-up picture embeddings from captions, of which we have twenty times more than pictures."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from sightword.arrays import Floats, Ints, unit
from sightword.training.examples import Examples, joined
from sightword.words.lexicon import NONE, Lexicon

# How strongly the map from captions to pictures is held to a multiple of the identity.
RIDGE = 8.0
NOISE_SAMPLES = 20_000
FOLDS = 5
# The share of stand-ins that get an object, and the share of those that show nothing else.
WITH_OBJECT, OBJECT_ALONE = 0.3, 0.4


class StandIns:
    """Draws a caption, maps it to where its picture would lie, and adds what captions leave out.

    Both the map and that noise are learned from pictures that have captions.
    """

    def __init__(
        self,
        sources: Sequence[tuple[Examples, float]],
        objects: tuple[Examples, Floats],
        paired_captions: Floats,
        paired_pictures: Floats,
        random: np.random.Generator,
    ) -> None:
        """Each source is captions, and how often to draw each of them. `objects` is the
        result of `lone_objects`."""
        self._random = random
        text_mean = np.mean([captions.vectors.mean(axis=0) for captions, _ in sources], axis=0)
        picture_mean = paired_pictures.mean(axis=0)
        texts, pictures = unit(paired_captions - text_mean), paired_pictures - picture_mean

        self._mean, self._text_mean = picture_mean, text_mean
        self._to_picture = _linear_map(texts, pictures)

        self.captions = joined([captions for captions, _ in sources])
        self.captions.vectors[:] = self._mapped(self.captions.vectors)
        weights = np.concatenate([np.full(len(captions), share) for captions, share in sources])
        self._caption_shares = np.cumsum(weights / weights.sum())

        self._objects, weights = objects
        # What all prompts share ("this is a photo of") is no part of any object.
        centre = (text_mean + self._objects.vectors.mean(axis=0)) / 2
        self._object_offsets = unit(self._objects.vectors - centre) @ self._to_picture
        self._object_shares = np.cumsum(weights / weights.sum())

        missed = np.empty_like(pictures)
        for fold in range(FOLDS):
            held = np.arange(len(texts)) % FOLDS == fold
            missed[held] = pictures[held] - texts[held] @ _linear_map(texts[~held], pictures[~held])
        # Half as the held-out errors vary, and half evenly, for pictures unlike the paired ones.
        shaped = random.standard_normal((NOISE_SAMPLES, len(missed)), np.float32) @ missed
        even = random.standard_normal(shaped.shape, np.float32) * missed.std()
        self._noise = (shaped / len(missed) ** 0.5 + even) * 0.5**0.5

    def draw(self, count: int) -> Examples:
        return self.noisy(self.captions[self._rows(self._caption_shares, count)], 1.0)

    def draw_with_objects(self, count: int) -> Examples:
        """Captions cover few kinds of thing, so put an object from the lexicon into some."""
        placed = int(count * WITH_OBJECT)
        scenes = self.captions[self._rows(self._caption_shares, placed)]
        objects = self._rows(self._object_shares, placed)
        alone = self._random.random(placed) < OBJECT_ALONE
        size = np.where(alone, 1, self._random.uniform(0.4, 0.8, placed)).astype(np.float32)[
            :, None
        ]
        background = np.sqrt(1 - size**2) * (scenes.vectors - self._mean)
        composed = Examples(
            self._mean + size * self._object_offsets[objects] + background,
            scenes.names.multiply(~alone[:, None]).maximum(self._objects.names[objects]),
            np.where(alone, self._objects.describers[objects], scenes.describers),
            scenes.concepts,
        )
        return joined([self.draw(count - placed), self.noisy(composed, 1.0)])

    def _rows(self, cumulative_shares: Floats, count: int) -> Ints:
        return np.searchsorted(cumulative_shares[:-1], self._random.random(count))

    def noisy(self, examples: Examples, strength: float) -> Examples:
        return replace(examples, vectors=examples.vectors + strength * self._noises(len(examples)))

    def for_texts(self, vectors: Floats) -> Floats:
        """A made-up picture for each text vector."""
        return self._mapped(vectors) + self._noises(len(vectors))

    def _mapped(self, texts: Floats) -> Floats:
        return self._mean + unit(texts - self._text_mean) @ self._to_picture

    def _noises(self, count: int) -> Floats:
        return self._noise[self._random.integers(NOISE_SAMPLES, size=count)]


def lone_objects(lexicon: Lexicon, concept_vectors: Floats) -> tuple[Examples, Floats]:
    """Each concept under its nearest everyday names, and how often to draw it."""
    is_everyday = (lexicon.traces != NONE) & (lexicon.traces < lexicon.everyday)
    concepts = np.flatnonzero(is_everyday.any(axis=1))
    traces, levels, is_everyday = (
        a[concepts] for a in (lexicon.traces, lexicon.levels, is_everyday)
    )
    nearest = np.arange(len(concepts)), is_everyday.argmax(axis=1)
    targets = np.where(levels == levels[nearest][:, None], 1, 0.25).astype(np.float32)
    cells = np.nonzero(is_everyday)[0], traces[is_everyday]
    names = sparse.csr_matrix((targets[is_everyday], cells), (len(concepts), len(lexicon.names)))
    # A name with hundreds of kinds ("bird") is drawn more often, but not hundreds of times more.
    weights = np.bincount(traces[nearest])[traces[nearest]] ** -0.75
    describers = np.full(len(concepts), 2, np.float32)
    return Examples(concept_vectors[concepts], names, describers, concepts), weights


def _linear_map(texts: Floats, pictures: Floats) -> Floats:
    identity = np.eye(texts.shape[1], dtype=np.float32)
    gain = (texts * pictures).sum() / len(texts)
    rest = np.linalg.solve(texts.T @ texts + RIDGE * identity, texts.T @ (pictures - gain * texts))
    return gain * identity + rest
