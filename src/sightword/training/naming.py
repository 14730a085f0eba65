"""Trains the naming pipeline: first on captions alone, then on pictures, and last the ranker."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sightword.arrays import Floats, Ints
from sightword.naming.concepts import ConceptDetectors, TextClassifier
from sightword.naming.evidence import DirectToNoun, PictureSpace, Proposer
from sightword.training import choice
from sightword.training.concepts import corrected
from sightword.training.descent import Batch, new_network, trained
from sightword.training.examples import Examples, joined
from sightword.training.standins import StandIns
from sightword.words.lexicon import Lexicon

SCENE_AXES = 64
HIDDEN = 512
# A name that is not an everyday one gets an output of the direct network from this many uses.
LEAST_USES = 8
FOLDS = 5


def picture_space(pictures: Floats) -> PictureSpace:
    mean = pictures.mean(axis=0)
    variance, directions = np.linalg.eigh(np.cov(pictures - mean, rowvar=False))
    axes = (directions / np.sqrt(np.maximum(variance, 1e-9))).T[::-1][:SCENE_AXES]
    # Shrunk, so that the gradient steps that suit a bias also suit these weights.
    return PictureSpace(mean, np.ascontiguousarray(axes / 3, np.float32))


class NamingTrainer:
    """Holds what the stages share: the stand-ins, and the concepts detected in them."""

    def __init__(
        self,
        lexicon: Lexicon,
        detectors: ConceptDetectors,
        likeness: TextClassifier,
        pictures: Examples,
        standins: StandIns,
        random: np.random.Generator,
    ) -> None:
        self._lexicon = lexicon
        self._detectors = detectors
        self._likeness = likeness
        self._pictures = pictures
        self._standins = standins
        self._random = random
        self._space = picture_space(pictures.vectors)
        self._sightings = self._sighted(standins.draw(40_000), each=4)

    def from_captions(self) -> Proposer:
        captions = self._standins.captions
        counts = np.asarray(captions.names.sum(axis=0) + self._pictures.names.sum(axis=0)).ravel()
        is_everyday = np.arange(len(counts)) < self._lexicon.everyday
        common = np.flatnonzero(is_everyday | (counts >= LEAST_USES))
        network = new_network([len(self._space.mean), HIDDEN, len(common)], self._random)
        network.weights[-1][:] *= 0.1
        network.biases[-1][:] = np.log((counts[common] + 1) / len(captions))
        network = trained(
            network,
            lambda: self._batch(self._standins.draw_with_objects(256), common),
            2200,
            3e-3,
            decay=0.1,
        )
        untrained = Proposer(
            self._lexicon,
            self._space,
            self._detectors,
            self._likeness,
            choice.new_described(self._lexicon, self._sightings),
            choice.new_choice(self._lexicon, self._sightings),
            DirectToNoun(network, common),
            (self._pictures.vectors @ self._likeness.vectors.T).std(axis=0),
            counts,
        )
        return self._with_choice(untrained, self._sightings, steps=1200)

    def adapted(self, proposer: Proposer, pictures: Examples) -> Proposer:
        """Train on with real pictures, among stand-ins so that nothing is forgotten."""

        def batch() -> Batch:
            real = pictures[self._random.integers(len(pictures), size=128)]
            mixed = joined([self._standins.noisy(real, 0.6), self._standins.draw_with_objects(64)])
            return self._batch(mixed, proposer.direct.names)

        direct = replace(
            proposer.direct, network=trained(proposer.direct.network, batch, 250, 5e-4)
        )
        seen = self._sighted(pictures, each=16)
        seen += self._sightings.sample(len(seen.concepts), self._random)
        detectors = corrected(proposer.detectors, pictures, self._space.mean)
        return self._with_choice(replace(proposer, direct=direct, detectors=detectors), seen, 200)

    def held_out(self, start: Proposer) -> list[tuple[Proposer, Ints]]:
        """For each fold, a proposer that has not seen it, and its rows.

        The ranker learns from these: on its own training pictures a proposer is too good.
        """
        fold = self._random.permutation(len(self._pictures)) % FOLDS
        return [
            (self.adapted(start, self._pictures[fold != k]), np.flatnonzero(fold == k))
            for k in range(FOLDS)
        ]

    def _sighted(self, examples: Examples, each: int) -> choice.Sightings:
        return choice.sightings(
            examples, self._lexicon, self._detectors, self._space, each, self._random
        )

    def _batch(self, examples: Examples, names: Ints) -> Batch:
        targets = examples.names[:, names].toarray()
        return self._space.centred(examples.vectors), targets, examples.offset

    def _with_choice(self, proposer: Proposer, seen: choice.Sightings, steps: int) -> Proposer:
        return replace(
            proposer,
            described=choice.fit_described(proposer.described, seen, steps, self._random),
            choice=choice.fit_choice(
                proposer.choice, self._lexicon, proposer.counts, seen, steps, self._random
            ),
        )


def ranking_rows(
    folds: Sequence[tuple[Proposer, Ints]], pictures: Examples
) -> tuple[dict[str, Floats], Floats, Floats]:
    """Features, targets and offsets of all proposals, each shaped (pictures, proposals)."""
    parts = [
        (proposer(pictures.vectors[chunk]), chunk)
        for proposer, rows in folds
        for chunk in np.array_split(rows, len(rows) // 256 + 1)
    ]
    rows = np.concatenate([chunk for _, chunk in parts])
    names = np.concatenate([proposals.names for proposals, _ in parts])
    features = {
        name: np.concatenate([proposals.features[name] for proposals, _ in parts])
        for name in parts[0][0].features
    }
    targets = pictures.names[rows[:, None], names].toarray()
    return features, targets, np.broadcast_to(pictures.offset[rows], names.shape)
