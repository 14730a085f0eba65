"""Why a term was given: the concepts behind it, the names it beat, and its scores."""

import numpy as np

from sightword.arrays import Floats
from sightword.naming.features import Features
from sightword.naming.selection import Candidate
from sightword.records import Explanation
from sightword.words.lexicon import NONE

MOST_CONCEPTS, MOST_NAMES = 3, 5


def explain(candidate: Candidate, features: Features, visible: Floats, row: int) -> Explanation:
    """`row` is the picture's place in `features`; `visible` scores its proposals."""
    lexicon, found = features.lexicon, features.evidence.detections
    detected = zip(found.concepts[row].tolist(), found.probability[row].tolist(), strict=True)
    behind = {
        lexicon.concepts[concept]: probability
        for concept, probability in detected
        if candidate.concept in lexicon.lineage(concept)
    }
    others: dict[str, float] = {}
    scores: dict[str, float] = {}
    # Worst first, so that of two proposals of one name the better has the last word.
    for column in np.argsort(visible).tolist():
        name, concept = features.names[row, column], int(features.proposals.concepts[row, column])
        if name == NONE:
            continue
        if (word := lexicon.names[name]) == candidate.name:
            scores = _scores(features, row, column)
        elif (
            word in lexicon.synonyms.get(candidate.name, ())
            or concept in lexicon.lineage(candidate.concept)
            or candidate.concept in lexicon.lineage(concept)
        ):
            others[word] = float(visible[column])
    # A term may be no proposal itself: a word of a vocabulary, or "animal" for cat or dog.
    scores = {"detected": float(found.mass[row, candidate.concept])} | scores
    return Explanation(_best(behind, MOST_CONCEPTS), _best(others, MOST_NAMES), _rounded(scores))


def _scores(features: Features, row: int, column: int) -> dict[str, float]:
    scores = {
        "described": features["described"],
        "chosen": features["chosen"],
        "direct": features["direct probability"],
        "likeness": np.exp(features["likeness"]),
    }
    return {name: float(values[row, column]) for name, values in scores.items()}


def _best(scores: dict[str, float], count: int) -> dict[str, float]:
    return _rounded(dict(sorted(scores.items(), key=lambda item: -item[1])[:count]))


def _rounded(scores: dict[str, float]) -> dict[str, float]:
    return {name: round(score, 4) for name, score in scores.items()}
