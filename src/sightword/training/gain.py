"""How far the picture predicts which name a concept gets (the paper's section 5.1)."""

import numpy as np

from sightword.arrays import Floats, Ints
from sightword.catalogue import FROM_PICTURE, MOST_FREQUENT
from sightword.naming.choice import NameChoice
from sightword.naming.knowledge import Knowledge
from sightword.naming.sightings import Sightings
from sightword.training.choice import chances, fit_choice
from sightword.training.descent import zero_network
from sightword.words.lexicon import NONE, Lexicon

FOLDS = 3


def name_shares(lexicon: Lexicon, seen: Sightings, counts: Floats) -> Floats:
    """Like `traces`: each name's share of the uses for its concept.

    Each name's count over all concepts settles ties, and the concepts never described.
    """
    overall = (counts[lexicon.traces] + 1) * (lexicon.traces != NONE)
    uses = (0.01 * overall / np.maximum(overall.sum(axis=1, keepdims=True), 1)).astype(np.float32)
    np.add.at(uses, seen.concepts, seen.shares)
    return uses / np.maximum(uses.sum(axis=1, keepdims=True), 1e-9)


def most_frequent(shares: Floats, axes: int) -> NameChoice:
    """A name choice that does not look at the picture."""
    return NameChoice(
        zero_network(axes, 1), np.zeros(shares.shape, np.int16), np.log(shares + 1e-9)
    )


def cross_validated(
    knowledge: Knowledge, seen: Sightings, folds: Ints, random: np.random.Generator
) -> dict[str, Floats]:
    """Scores like `seen.uses` for two ways to choose, each fold's having learned from the others:
    the most frequent name, and the model's own name choice."""
    chosen = np.zeros_like(seen.uses)
    for held in (folds == fold for fold in np.unique(folds)):
        steps = int(np.clip((~held).sum() // 40, 20, 400))
        choice = fit_choice(knowledge, seen[~held], steps, random)
        chosen[held] = chances(choice, knowledge.lexicon, seen[held])
    return {MOST_FREQUENT: by_frequency(knowledge, seen, folds), FROM_PICTURE: chosen}


def by_frequency(knowledge: Knowledge, seen: Sightings, folds: Ints) -> Floats:
    """Like `seen.uses`: each name's share in the other folds."""
    scores = np.zeros_like(seen.uses)
    for held in (folds == fold for fold in np.unique(folds)):
        shares = name_shares(knowledge.lexicon, seen[~held], knowledge.counts)
        scores[held] = shares[seen.concepts[held]]
    return scores
