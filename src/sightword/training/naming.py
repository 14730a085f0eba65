"""Trains the default method's classifiers. The shipped model and `fit` both come through here."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sightword.arrays import Floats, Ints, sigmoid, unit
from sightword.naming.choice import IsDescribed, NameChoice
from sightword.naming.concepts import ConceptDetectors, TextClassifier, sum_by
from sightword.naming.examples import Examples, joined, unlabelled
from sightword.naming.knowledge import DirectToNoun, Knowledge, PictureSpace
from sightword.naming.sightings import Sightings
from sightword.ranking.network import Network
from sightword.training import choice
from sightword.training.descent import Batch, trained, zero_network
from sightword.training.standins import StandIns
from sightword.words.lexicon import NONE, Lexicon

PROPOSING = "from_all_sides"
# What the default's ranker reads.
FEATURES = (
    *("named", "support", "described", "chosen", "level", "mass", "own concept"),
    *("direct", "votes", "likeness", "everyday likeness"),
    *("cosine", "surprise", "own share", "better rival", "likely rivals"),
    *("frequency", "kinds", "everyday", "phrase"),
    *(
        "best concept",
        "best likeness",
        "best direct",
        "expected nouns",
        "unusual",
        "familiar",
        "boxed",
    ),
)
SCENE_AXES = 64
# A name gets an output of the direct network from this many uses.
LEAST_USES = 3
# A name's direct classifier starts as this multiple of its text vector.
TEXT_WEIGHT = 2.0
# The most pictures that a model remembers. Each costs time whenever a picture is named.
MOST_REMEMBERED = 12_000
# Examples in a step, how often each is met, and the noise that keeps them from being memorised.
BATCH, EPOCHS, NOISE = 128, 8, 0.6
RATE = 5e-4

Draw = Callable[[int], Examples]


def picture_space(pictures: Floats, mean: Floats) -> PictureSpace:
    variance, directions = np.linalg.eigh(np.cov(pictures, rowvar=False))
    # The floor keeps a small collection's empty directions from being blown up.
    axes = (directions / np.sqrt(np.maximum(variance, 1e-4))).T[::-1][:SCENE_AXES]
    # Shrunk, so that the gradient steps that suit a bias also suit these weights.
    return PictureSpace(mean, np.ascontiguousarray(axes / 3, np.float32))


def untrained(
    lexicon: Lexicon,
    detectors: ConceptDetectors,
    likeness: TextClassifier,
    pictures: Floats,
    mean: Floats,
) -> Knowledge:
    """Knows the concepts and how `pictures` vary, and nothing of what people call things."""
    space, nothing = picture_space(pictures, mean), np.zeros(lexicon.traces.shape, np.int16)
    return Knowledge(
        lexicon,
        space,
        detectors,
        likeness,
        IsDescribed(zero_network(SCENE_AXES, 1), nothing[:, 0]),
        NameChoice(zero_network(SCENE_AXES, 1), nothing, nothing.astype(np.float32)),
        DirectToNoun(zero_network(len(space.mean) + 1, 0), np.zeros(0, int)),
        name_spread(likeness.vectors, pictures),
        np.zeros(len(lexicon.names), np.float32),
        unlabelled(pictures[:0]),
    )


def name_spread(name_vectors: Floats, pictures: Floats) -> Floats:
    covariance = np.cov(pictures, rowvar=False).astype(np.float32)
    return np.sqrt(((name_vectors @ covariance) * name_vectors).sum(axis=1) + 1e-6)


def taught(
    start: Knowledge, draw: Draw, counts: Floats, steps: int, random: np.random.Generator
) -> Knowledge:
    """Learn the classifiers anew from what `draw` gives. `counts` are the uses of each name."""
    sample = draw(min(30 * steps, 30_000))
    is_met = (sample.counts(len(counts)) > 0) & (counts >= LEAST_USES)
    names = np.flatnonzero(is_met | start.lexicon.everyday)
    start = replace(start, direct=_with_outputs(start, names, sample[:10_000]), counts=counts)
    network = trained(
        start.direct.network, lambda: batch_of(start, draw(2 * BATCH)), steps, 1.2e-3, decay=0.4
    )

    seen = choice.drawn(start, sample, 4, random)
    start = replace(
        start,
        direct=replace(start.direct, network=network),
        described=choice.new_described(start.lexicon, seen),
        choice=choice.new_choice(start.lexicon, seen),
    )
    return _with_choice(start, seen, steps, random)


def adapted(
    start: Knowledge,
    examples: Examples,
    rehearsal: Examples,
    standins: StandIns,
    random: np.random.Generator,
    epochs: int = EPOCHS,
    rate: float = RATE,
    noise: float = NOISE,
) -> Knowledge:
    """Train on with `examples`, while giving the old answers on `rehearsal`, which is other
    pictures. So what was known of those is not forgotten."""
    counts = examples.counts(len(start.counts))
    direct = _with_outputs(start, np.flatnonzero(counts >= LEAST_USES), examples[:10_000])
    known = len(start.direct.names)
    start = replace(start, direct=direct, counts=start.counts + counts)
    old_inputs = start.space.with_box(rehearsal.vectors, rehearsal.boxed)
    old_answers = sigmoid(start.direct.network(old_inputs))
    old_answers[:, known:] = 0
    # A few examples get a small part of each step, or they would outweigh all that was known.
    own = int(np.clip(len(examples) // 4, 8, BATCH))

    def batch() -> Batch:
        inputs, targets, offset = batch_of(
            start, standins.noisy(examples.sample(own, random), noise)
        )
        rows = random.integers(len(rehearsal), size=BATCH + BATCH // 2 - own)
        return (
            np.concatenate([inputs, old_inputs[rows]]),
            np.concatenate([targets, old_answers[rows]]),
            np.pad(offset, ((0, len(rows)), (0, 0))),
        )

    steps = max(epochs * len(examples) // BATCH, 80)
    direct = replace(start.direct, network=trained(start.direct.network, batch, steps, rate))
    seen = choice.drawn(start, examples, 16, random)
    seen += choice.drawn(start, rehearsal.sample(4000, random), 4, random).sample(len(seen), random)
    return _with_choice(replace(start, direct=direct), seen, 200, random)


def remembering(knowledge: Knowledge, pictures: Examples, random: np.random.Generator) -> Knowledge:
    pictures = joined([knowledge.pictures, pictures])
    kept = np.sort(random.permutation(len(pictures))[:MOST_REMEMBERED])
    return replace(knowledge, pictures=pictures[kept])


def batch_of(knowledge: Knowledge, examples: Examples) -> tuple[Floats, Floats, Floats]:
    """Inputs, targets and offsets for the direct classifiers."""
    names = knowledge.direct.names
    output = np.full(len(knowledge.lexicon.names) + 1, NONE)
    output[names] = np.arange(len(names))
    targets = np.minimum(sum_by(output[examples.names], examples.listed, len(names)), 1)
    return knowledge.space.with_box(examples.vectors, examples.boxed), targets, examples.offset


def _with_outputs(knowledge: Knowledge, names: Ints, sample: Examples) -> DirectToNoun:
    """The direct classifiers, and one more for each of `names` that has none.

    They are linear: a hidden layer learns the quirks of made-up pictures, and does worse on real
    ones. Each starts from what the encoder knows of its word, at the word's rate in `sample`.
    """
    direct = knowledge.direct
    added = np.setdiff1d(names, direct.names)
    weights = TEXT_WEIGHT * unit(knowledge.likeness.vectors[added] - knowledge.mean_name)
    odds = np.exp(np.minimum(knowledge.space.centred(sample.vectors) @ weights.T, 6)).sum(axis=0)
    biases = np.log((sample.counts(len(knowledge.lexicon.names))[added] + 0.5) / odds)
    network = Network(
        [np.concatenate([direct.network.weights[0], np.pad(weights, ((0, 0), (0, 1)))])],
        [np.concatenate([direct.network.biases[0], biases])],
    )
    return DirectToNoun(network, np.r_[direct.names, added])


def _with_choice(
    start: Knowledge, seen: Sightings, steps: int, random: np.random.Generator
) -> Knowledge:
    return replace(
        start,
        described=choice.fit_described(start.described, seen, steps, random),
        choice=choice.fit_choice(start, seen, steps, random),
    )
