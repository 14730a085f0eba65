"""The paper's measures. Each is taken figure by figure, and then averaged."""

from collections.abc import Sequence

import numpy as np

from sightword.arrays import Bools, Floats, Ints
from sightword.training.text.terms import Terms

DEPTH = 3


def ranks(scores: Floats, random: np.random.Generator) -> Ints:
    """0 for the best. Terms with the same score are shuffled, as in the paper."""
    return np.argsort(np.lexsort((random.random(len(scores)), -scores)))


def ranking_figures(
    terms: Terms, scores: Floats, is_right: Bools, random: np.random.Generator
) -> dict[str, float]:
    """Over the figures that have terms of both kinds. A score above 0 counts as a prediction."""
    rows = []
    for own in terms.by_record:
        right = is_right[own]
        if 0 < (count := right.sum()) < len(right):
            places = ranks(scores[own], random)[right]
            wrong_above = (places.sum() - count * (count - 1) / 2) / count
            hits, predicted = (places < DEPTH).sum(), scores[own] > 0
            found = (predicted & right).sum()
            auc = 1 - wrong_above / (len(right) - count)
            rows.append(
                (
                    auc,
                    hits / DEPTH,
                    hits / count,
                    found / max(predicted.sum(), 1),
                    found / count,
                    predicted.sum(),
                )
            )
    if not rows:
        return {}
    names = ("auc", "p_at_3", "r_at_3", "precision", "recall", "predicted")
    figures: dict[str, float] = {"figures": len(rows)}
    for name, values in zip(names, np.array(rows).T, strict=True):
        figures |= {name: float(values.mean()), f"{name}_sd": float(values.std())}
    return figures


def spearman(terms: Terms, features: Sequence[str], random: np.random.Generator) -> Floats:
    """(features, features): the correlation of their rankings of one figure's terms."""
    each = [
        np.corrcoef([ranks(terms.features[name][own], random) for name in features])
        for own in terms.by_record
        if own.stop - own.start > 1
    ]
    return np.mean(each, axis=0) if each else np.eye(len(features))


def krippendorff_alpha(chose: Ints, people: Ints) -> float | None:
    """For yes-or-no labels: each term was chosen by `chose` of its `people`. None if undefined."""
    chose, people = chose[people > 1], people[people > 1]
    yes, total = int(chose.sum()), int(people.sum())
    if not 0 < yes < total:
        return None
    disagreement = (chose * (people - chose) / (people - 1)).sum()
    return float(1 - (total - 1) * disagreement / (yes * (total - yes)))


def calibration_error(chances: Floats, is_right: Bools) -> float:
    """The gap between score and share right, averaged over the terms in ten bins of score."""
    bins = np.minimum(chances * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, chances - is_right)).sum() / len(chances))
