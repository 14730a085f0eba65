"""Learns concreteness from ratings, as Charbonnier and Wartena (2019) do: by kernel regression."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.linalg import solve
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel

from sightword.arrays import Floats, Ints
from sightword.errors import UsageError
from sightword.ranking.network import Network
from sightword.training.text.words import fit_pieces
from sightword.words import vectors
from sightword.words.concreteness import HIGHEST, LOWEST, MIDDLE, STEPS, Concreteness, entries_of
from sightword.words.glossary import Glossary
from sightword.words.vectors import WordTable

LEAST_WORDS, LEAST_PHRASES = 20, 100
# The kernel is taken against so many of the rated words (Nyström), so time grows linearly.
LANDMARKS, GAMMA, PENALTY = 3000, 0.1, 0.2
CHUNK, FOLDS = 4096, 5


class Regression:
    """Predicts a rating for each word of the table, from its vector, senses and WordNet classes.

    With a `base`, it learns only how the ratings differ from that, and so needs few of them.
    """

    def __init__(
        self,
        table: WordTable,
        ratings: Mapping[str, float],
        base: Concreteness | None,
        random: np.random.Generator,
    ) -> None:
        words = [word for word in ratings if word in table.index]
        if len(words) < LEAST_WORDS:
            raise UsageError(
                f"too little to learn from: {len(words)} rated English words, "
                f"and {LEAST_WORDS} are needed"
            )
        self.rows = random.permutation([table.index[word] for word in words])
        self.truth = np.array([ratings[table.words[row]] for row in self.rows])
        self._inputs = _inputs(table)
        self._start = np.full(len(table.words), MIDDLE) if base is None else base.table / STEPS
        self._landmarks = self._inputs[self.rows[:LANDMARKS]]
        self._penalty = PENALTY * self._kernel(self.rows[:LANDMARKS]) + 1e-3 * np.eye(
            len(self._landmarks)
        )
        self._folds = np.array_split(np.arange(len(self.rows)), FOLDS)
        self._sums = [self._summed(fold) for fold in self._folds]

    def predicted(self) -> Floats:
        return self._predicted(np.arange(len(self._inputs)), without=None)

    def cross_validated(self) -> Floats:
        """For each of `rows`, the prediction of a model that did not see its rating."""
        parts = [self._predicted(self.rows[fold], at) for at, fold in enumerate(self._folds)]
        return np.concatenate(parts)

    def agreement(self, values: Floats) -> dict[str, float]:
        """Of values for `rows` with their ratings."""
        varies = values.std() > 0 and self.truth.std() > 0
        r = np.corrcoef(values, self.truth)[0, 1] if varies else 0
        return {"r": float(r), "mean_error": float(np.abs(values - self.truth).mean())}

    def _kernel(self, rows: Ints) -> Floats:
        return rbf_kernel(self._inputs[rows], self._landmarks, GAMMA).astype(np.float64)

    def _summed(self, fold: Ints) -> Floats:
        """The normal equations of one fold, the right-hand side as the last column."""
        sums = np.zeros((len(self._landmarks), len(self._landmarks) + 1))
        for part in np.array_split(fold, len(fold) // CHUNK + 1):
            kernel = self._kernel(self.rows[part])
            sums[:, :-1] += kernel.T @ kernel
            sums[:, -1] += kernel.T @ (self.truth[part] - self._start[self.rows[part]])
        return sums

    def _predicted(self, rows: Ints, without: int | None) -> Floats:
        sums = sum(own for fold, own in enumerate(self._sums) if fold != without)
        weights = solve(sums[:, :-1] + self._penalty, sums[:, -1], assume_a="pos")  # type: ignore[index]
        parts = np.array_split(rows, len(rows) // CHUNK + 1)
        changes = np.concatenate([self._kernel(part) @ weights for part in parts])
        return np.clip(self._start[rows] + changes, LOWEST, HIGHEST)


def fit_concreteness(
    regression: Regression,
    words: Glossary,
    ratings: Mapping[str, float],
    phrases: Mapping[str, float],
    base: Concreteness | None,
) -> Concreteness:
    """`phrases` teach the rule for phrases. With too few, that of `base` stays."""
    values = regression.predicted()
    values[regression.rows] = regression.truth
    model = Concreteness(
        {word: round(rating, 2) for word, rating in ratings.items()},
        np.rint(values * STEPS).astype(np.uint8),
        fit_pieces(words.table.words, values - MIDDLE),
        base.phrases if base else Network([], []),
    )
    usable = {key: own for key in phrases if len(own := entries_of(key, words)) > 1}
    if len(usable) < LEAST_PHRASES:
        return model
    features = [model.phrase_features(key, entries, words) for key, entries in usable.items()]
    ridge = Ridge(alpha=3).fit(features, [phrases[key] for key in usable])
    weights, bias = ridge.coef_[None].astype(np.float32), np.full(1, ridge.intercept_, np.float32)
    return replace(model, phrases=Network([weights], [bias]))


def _inputs(table: WordTable) -> Floats:
    traits, rows = table.traits, np.arange(len(table.words))
    senses = traits[:, : len(vectors.SENSES)] / np.float32(255)
    strongest, exclusivity = (
        senses.max(axis=1),
        np.ptp(senses, axis=1) / (senses.sum(axis=1) + 0.01),
    )
    senses = np.column_stack([senses, strongest, (senses**3).sum(axis=1) ** (1 / 3), exclusivity])
    classes = np.zeros((len(rows), vectors.NO_CLASS + 2), np.float32)
    share = traits[:, vectors.FIRST_SHARE] / 255
    classes[rows, traits[:, vectors.SECOND_CLASS]] = 1 - share
    classes[rows, traits[:, vectors.FIRST_CLASS]] = share
    classes[:, -1] = traits[:, vectors.PHYSICAL] / 255
    senses = (senses - senses.mean(axis=0)) / senses.std(axis=0)
    return np.hstack([1.4 * vectors.unpacked(table.directions), 0.45 * classes, 0.2 * senses])
