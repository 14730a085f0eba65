"""Everything that speaks for each name in a picture, gathered as named features to rank by."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sightword.arrays import Floats, Ints, log_softmax, log_sum_exp, sigmoid, top_k, unit
from sightword.naming.choice import IsDescribed, NameChoice
from sightword.naming.concepts import ConceptDetectors, Detections, TextClassifier, detect, sum_by
from sightword.ranking.network import Network
from sightword.words.lexicon import NONE, Lexicon

# Names proposed from the traces, from the direct classifiers, and by their own likeness.
FROM_TRACES, FROM_DIRECT, FROM_LIKENESS = 16, 32, 12
# The log probability given to what is too unlikely to estimate.
FLOOR = -12.0
# Takes centred embeddings to about unit variance in each dimension.
SPREAD = 30


@dataclass(frozen=True)
class PictureSpace:
    """Attributes:
    mean: (768,) of the training pictures.
    axes: (k, 768) their main directions of variation, scaled to unit variance.
    """

    mean: Floats
    axes: Floats

    def centred(self, embeddings: Floats) -> Floats:
        return SPREAD * (embeddings - self.mean)

    def scenes(self, embeddings: Floats) -> Floats:
        """A short summary, for classifiers that have few examples each."""
        return (embeddings - self.mean) @ self.axes.T


@dataclass(frozen=True)
class DirectToNoun:
    """p(y | x) for the commonest names, with no concept in between.

    It finds what is small or in the background, which the concept detectors pass over.
    """

    network: Network
    names: Ints


@dataclass(frozen=True)
class Proposals:
    """Attributes:
    names: (pictures, proposals), distinct for each picture.
    concepts: the sense of each name that the picture supports best, or `NONE`.
    features: each shaped like `names`.
    """

    names: Ints
    concepts: Ints
    features: dict[str, Floats]
    detections: Detections


@dataclass(frozen=True)
class Proposer:
    """Attributes:
    likeness: over the lexicon's names, each by the text vector of the name itself.
    spread: (names,) the standard deviation of each name's cosine with pictures.
    counts: (names,) how many training descriptions used each.
    """

    lexicon: Lexicon
    space: PictureSpace
    detectors: ConceptDetectors
    likeness: TextClassifier
    described: IsDescribed
    choice: NameChoice
    direct: DirectToNoun
    spread: Floats
    counts: Floats

    def __call__(self, embeddings: Floats) -> Proposals:
        detections = detect(self.detectors, self.lexicon, embeddings)
        through_traces = self._through_traces(embeddings, detections)
        direct = np.full(through_traces["named"].shape, FLOOR, np.float32)
        direct[:, self.direct.names] = self.direct.network(self.space.centred(embeddings))
        likeness = log_softmax(self.likeness.logits(embeddings))
        everyday = likeness[:, : self.lexicon.everyday]
        names = _union(
            (through_traces["named"], FROM_TRACES),
            (direct, FROM_DIRECT),
            (likeness, FROM_LIKENESS),
        )

        def pick(scores: Floats, columns: Ints = names) -> Floats:
            return np.take_along_axis(scores, columns, axis=1)

        concepts = self._senses(names, detections)
        support = pick(through_traces["support"]) + 1e-9
        own = pick(detections.log_probability, np.maximum(concepts, 0))
        of_names = {
            "named": _log(pick(through_traces["named"])),
            "support": _log(support),
            "described": pick(through_traces["described"]) / support,
            "chosen": pick(through_traces["chosen"]) / support,
            "level": pick(through_traces["level"]) / support,
            "mass": _log(pick(detections.mass, concepts)),
            "own concept": np.where(concepts == NONE, 2 * FLOOR, np.maximum(own, 2 * FLOOR)),
            "direct": np.maximum(pick(direct), FLOOR),
            "likeness": np.maximum(pick(likeness), 2 * FLOOR),
            "everyday likeness": np.clip(pick(likeness) - log_sum_exp(everyday), -7, 1),
            "frequency": np.log1p(self.counts[names]),
            "kinds": np.log1p(self.lexicon.kinds[concepts]),
            "everyday": (names < self.lexicon.everyday).astype(np.float32),
            "phrase": self._is_phrase[names],
        }
        of_pictures = {
            "best concept": _log(detections.probability[:, 0]),
            "best likeness": likeness.max(axis=1),
            "best direct": direct.max(axis=1),
            "expected nouns": sigmoid(direct[:, self.direct.names]).sum(axis=1),
            "unusual": np.linalg.norm(embeddings - self.space.mean, axis=1),
        }
        features = of_names | self._among_rivals(embeddings, names, sigmoid(pick(direct)))
        for name, values in of_pictures.items():
            features[name] = np.broadcast_to(values[:, None], names.shape)
        return Proposals(names, concepts, features, detections)

    def _among_rivals(self, embeddings: Floats, names: Ints, chance: Floats) -> dict[str, Floats]:
        """Tells a second thing in the picture from a look-alike of the first."""
        vectors = self.likeness.vectors[names]
        picture = (embeddings - self.space.mean)[..., None]
        words = unit(vectors - self._mean_name)
        alike = words @ words.transpose(0, 2, 1)
        fit = words @ picture / np.linalg.norm(picture, axis=1, keepdims=True)
        identity = np.eye(names.shape[1], dtype=np.float32)
        others = np.maximum(alike - identity, 0)
        return {
            "cosine": (vectors @ embeddings[..., None])[..., 0],
            "surprise": (vectors @ picture)[..., 0] / self.spread[names],
            # The name's weight when the picture is written as a sum of the names proposed.
            "own share": np.linalg.solve(alike + 0.5 * identity, fit)[..., 0],
            "better rival": (others * (fit.transpose(0, 2, 1) > fit)).max(axis=2),
            "likely rivals": (others**2 @ chance[..., None])[..., 0],
        }

    def _through_traces(self, embeddings: Floats, detections: Detections) -> dict[str, Floats]:
        """Sums over the detected concepts s that have the name y in their trace, weighted by
        p(s | x). "named" is the paper's equation 2: the sum of p(u | x, s) p(y | x, s, u)."""
        scenes = self.space.scenes(embeddings)
        described = self.described(scenes, detections.concepts)[..., None]
        chosen = self.choice(self.lexicon, scenes, detections.concepts)
        factors = {
            "support": np.ones(1, np.float32),
            "described": described,
            "chosen": chosen,
            "named": described * chosen,
            "level": self.lexicon.levels[detections.concepts].astype(np.float32),
        }
        traces = self.lexicon.traces[detections.concepts]
        weight = detections.probability[..., None]
        width = len(self.lexicon.names)
        return {name: sum_by(traces, weight * factor, width) for name, factor in factors.items()}

    def _senses(self, names: Ints, detections: Detections) -> Ints:
        senses = self.lexicon.senses[names]
        pictures = np.arange(len(names))[:, None, None]
        own = np.exp(detections.log_probability[pictures, senses])
        support = np.where(senses == NONE, -1, np.maximum(detections.mass[pictures, senses], own))
        support[..., 0] *= 3  # the usual sense, unless another is clearly better
        return np.take_along_axis(senses, support.argmax(axis=2)[..., None], axis=2)[..., 0]

    @cached_property
    def _mean_name(self) -> Floats:
        return self.likeness.vectors.mean(axis=0)

    @cached_property
    def _is_phrase(self) -> Floats:
        return np.array([" " in name for name in self.lexicon.names], np.float32)


def _log(probability: Floats) -> Floats:
    return np.log(probability + np.float32(np.exp(FLOOR)))


def _union(*sources: tuple[Floats, int]) -> Ints:
    """So many of the best columns of each source in turn, passing over those already taken."""
    taken = np.empty((len(sources[0][0]), 0), np.int64)
    for scores, count in sources:
        # A slope breaks the ties among zeros, which are slow to partition.
        free = scores - np.linspace(0, 1e-9, scores.shape[1], dtype=np.float32)
        np.put_along_axis(free, taken, -np.inf, axis=1)
        taken = np.concatenate([taken, top_k(free, count)], axis=1)
    return taken
