"""Trains a method by cross-fitting: its ranker learns from pictures that its classifiers did not
see, since on their own training pictures those are too good."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sightword import progress
from sightword.labels import Labelled
from sightword.naming.examples import folds_by_photo
from sightword.naming.knowledge import Knowledge
from sightword.naming.method import Method
from sightword.naming.namer import NamingModel
from sightword.ranking.ranker import Ranker
from sightword.training.ranking import Rows, ranking_rows, stacked

# A ranker has few weights, and gains nothing from more pictures than this in each fold.
MOST_RANKED = 2000


@dataclass(frozen=True)
class Recipe:
    """Attributes:
    learn: trains the classifiers.
    rank: trains the ranker for that knowledge. It gets None if no picture has nouns.
    """

    proposing: str
    features: Sequence[str]
    learn: Callable[[Labelled], Knowledge]
    rank: Callable[[Rows | None, Knowledge], Ranker]


@dataclass(frozen=True)
class CrossFitted:
    """`held_out` pairs pictures with a model that was trained on the others."""

    model: NamingModel
    held_out: list[tuple[Labelled, NamingModel]]


def cross_fitted(
    recipe: Recipe,
    base: NamingModel,
    labelled: Labelled,
    random: np.random.Generator,
    folds: int = 3,
    tested: int = 1,
) -> CrossFitted:
    """`base` with a new method. The first `tested` folds also get a model of their own."""
    fold = folds_by_photo(labelled.photos, folds, random)
    # A row without a picture can teach, but cannot test.
    held = [(fold == k) & labelled.has_picture for k in range(folds)]
    held = [rows for rows in held if rows.any()]
    learned: list[Knowledge] = []
    rows: dict[int, Rows] = {}

    def model(knowledge: Knowledge, without: int | None = None) -> NamingModel:
        others = [part for k, part in rows.items() if k != without]
        ranker = recipe.rank(stacked(others) if others else None, knowledge)
        return replace(base, method=Method(knowledge, recipe.proposing, ranker))

    with progress.bar("Training", "rounds", len(held) + 2) as bar:
        for k, is_held in enumerate(held):
            knowledge = recipe.learn(labelled[~is_held])
            learned += [knowledge] if k < tested else []
            examples = labelled[is_held].examples(knowledge.lexicon).described
            if len(examples):
                examples = examples[random.permutation(len(examples))[:MOST_RANKED]]
                rows[k] = ranking_rows(knowledge, recipe.proposing, recipe.features, examples)
            bar.advance()
        final = model(recipe.learn(labelled))
        bar.advance()
        return CrossFitted(
            final, [(labelled[held[k]], model(one, k)) for k, one in enumerate(learned)]
        )
