"""Trains the default's is-described and name-choice classifiers, in which concepts share."""

from dataclasses import replace

import numpy as np

from sightword.arrays import Floats, Ints, sigmoid, softmax
from sightword.naming.choice import IsDescribed, NameChoice
from sightword.naming.concepts import sum_by
from sightword.naming.examples import Examples
from sightword.naming.knowledge import Knowledge
from sightword.naming.method import in_chunks
from sightword.naming.sightings import Sightings, sighted
from sightword.ranking.network import Network
from sightword.training.descent import copied, descend, zero_network
from sightword.words.lexicon import NONE, Lexicon

# A concept or a name gets a classifier of its own from this many examples.
LEAST_EXAMPLES = 40
BATCH = 512
DECAY = 0.5
# The direct classifiers say most of what a picture can about a name. Name choice's own move only
# this far, in rate times steps, or they learn the noise of their few pictures.
CHOICE_RATE = 0.1
# A concept's own counts of its names weigh as much as what it borrows from this many uses.
BORROWED_USES = 4


def drawn(
    knowledge: Knowledge, examples: Examples, each: int, random: np.random.Generator
) -> Sightings:
    """`each` concepts for every example, drawn by their probability in it."""
    concepts = [
        np.searchsorted(row[:-1], random.random(each))
        for some in in_chunks(examples)
        for row in softmax(knowledge.detectors.logits(some.vectors)).cumsum(axis=1)
    ]
    rows = np.repeat(np.arange(len(examples)), each)
    return sighted(knowledge, examples, rows, np.concatenate(concepts))


def new_described(lexicon: Lexicon, seen: Sightings) -> IsDescribed:
    owners, output = np.unique(_owners(lexicon, seen), return_inverse=True)
    return IsDescribed(zero_network(seen.scenes.shape[1], len(owners)), output.astype(np.int16))


def _owners(lexicon: Lexicon, seen: Sightings) -> Ints:
    """For each detectable concept, itself or its nearest ancestor with enough examples."""
    above = lexicon.above[seen.concepts]
    examples = np.bincount(above[above != NONE], minlength=len(lexicon.concepts) + 1)
    # Concepts that WordNet alone distinguishes go with the word for them.
    is_named = np.isin(np.arange(len(examples)), lexicon.senses)
    has_own = (examples >= LEAST_EXAMPLES) & is_named
    lineages = lexicon.above[: lexicon.detectable]
    nearest = lineages[np.arange(len(lineages)), has_own[lineages].argmax(axis=1)]
    return np.where(has_own[nearest], nearest, NONE)


def new_choice(lexicon: Lexicon, seen: Sightings) -> NameChoice:
    """An output for each common name. Rare names share the last."""
    traces = lexicon.traces[seen.described.concepts]
    is_common = np.bincount(traces[traces != NONE], minlength=len(lexicon.names)) >= LEAST_EXAMPLES
    output = np.where(is_common, is_common.cumsum() - 1, is_common.sum())[lexicon.traces]
    classifiers = zero_network(seen.scenes.shape[1], int(is_common.sum()) + 1)
    prior = np.zeros(output.shape, np.float32)
    return NameChoice(classifiers, output.astype(np.int16), prior, direct_weight=1.0)


def fit_described(
    start: IsDescribed, seen: Sightings, steps: int, random: np.random.Generator
) -> IsDescribed:
    model = replace(start, classifiers=copied(start.classifiers))

    def gradients() -> list[Floats]:
        batch = seen.sample(BATCH, random)
        concepts = batch.concepts[:, None]
        error = sigmoid(model.logits(batch.scenes, concepts) + batch.offset) - batch.listed
        return _linear_gradients(model.classifiers, batch.scenes, model.output[concepts], error)

    descend(model.classifiers.parameters, gradients, steps, rate=0.01, decay=DECAY)
    return model


def fit_choice(
    knowledge: Knowledge, seen: Sightings, steps: int, random: np.random.Generator
) -> NameChoice:
    """Train on from the knowledge's own. The prior moves along `_prior_features`, so it reaches
    concepts never seen, and then towards what was said of each concept's parent and of itself."""
    lexicon, start, seen = knowledge.lexicon, knowledge.choice, seen.described
    if not len(seen):
        return start
    model = replace(start, classifiers=copied(start.classifiers), prior=start.prior.copy())
    features = _prior_features(lexicon, knowledge.counts)
    weights = np.zeros(features.shape[-1], np.float32)

    def of_prior() -> list[Floats]:
        batch = seen.sample(BATCH, random)
        concepts = batch.concepts
        model.prior[concepts] = start.prior[concepts] + features[concepts] @ weights
        error = chances(model, lexicon, batch) - batch.shares
        return [np.einsum("rt,rtf->f", error, features[concepts]) / BATCH]

    def of_classifiers() -> list[Floats]:
        batch = seen.sample(BATCH, random)
        error = chances(model, lexicon, batch) - batch.shares
        outputs = model.output[batch.concepts]
        return _linear_gradients(model.classifiers, batch.scenes, outputs, error)

    descend([weights], of_prior, steps, rate=0.01)
    model = replace(model, prior=start.prior + features @ weights)
    _, once = np.unique([seen.examples, seen.concepts], axis=1, return_index=True)
    for groups in (_owners(lexicon, seen), np.arange(lexicon.detectable)):
        model = _counted(model, lexicon, seen[once], groups)
    descend(model.classifiers.parameters, of_classifiers, steps, CHOICE_RATE / steps)
    return model


def chances(model: NameChoice, lexicon: Lexicon, seen: Sightings) -> Floats:
    """(sightings, trace length): the chance of each name."""
    parts = (seen[p] for p in np.array_split(np.arange(len(seen)), len(seen) // 4096 + 1))
    return np.concatenate(
        [model(lexicon, p.scenes, p.concepts[:, None], p.direct[:, None])[:, 0] for p in parts]
    )


def _counted(model: NameChoice, lexicon: Lexicon, seen: Sightings, groups: Ints) -> NameChoice:
    """Within each group of concepts, move each name's prior by its uses over those expected."""
    keys = groups.astype(int)[:, None] * (len(lexicon.names) + 1) + lexicon.traces
    cells = np.unique(keys, return_inverse=True)[1].reshape(keys.shape)
    used, expected = (
        np.bincount(cells[seen.concepts].ravel(), shares.ravel(), cells.size) + BORROWED_USES
        for shares in (seen.shares, chances(model, lexicon, seen))
    )
    return replace(model, prior=model.prior + np.log(used / expected, dtype=np.float32)[cells])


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
