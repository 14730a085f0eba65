"""Scores lists of terms against what people wrote."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from sightword.arrays import Bools, Floats, top_k
from sightword.labels import Labelled, Labels
from sightword.naming.examples import Examples
from sightword.naming.knowledge import Knowledge
from sightword.naming.method import Method, in_chunks
from sightword.naming.namer import Namer, NamingModel
from sightword.options import MIN_SCORE, TOP
from sightword.words.lexicon import NONE

# Terms are scored to this rank.
DEPTH = 20
PARTITIONS = BINS = 10

# A picture's terms with their scores, best first.
Ranked = list[tuple[str, float]]


def terms_of_model(model: NamingModel, examples: Examples) -> list[Ranked]:
    """What `tag --min-score 0` would give."""
    namer = Namer(model, 2 * DEPTH, 0)
    return [
        [(term.term, term.visible) for term in terms]
        for some in in_chunks(examples)
        for _, terms in namer(some.vectors, some.boxed)
    ]


def terms_of_method(method: Method, examples: Examples) -> list[Ranked]:
    """As the paper lists them: every proposal in order. Scoring drops the repeats."""
    words, ranked = method.knowledge.lexicon.names, []
    for some in in_chunks(examples):
        features, scores = method(some.vectors, some.boxed)
        order = top_k(scores, scores.shape[1])
        names, scores = (np.take_along_axis(a, order, 1).tolist() for a in (features.names, scores))
        for row in zip(names, scores, strict=True):
            ranked.append([(words[name], s) for name, s in zip(*row, strict=True) if name != NONE])
    return ranked


def last_words(phrases: Iterable[str]) -> list[str]:
    """Terms and nouns are compared by their last words, so "tennis ball" matches "ball"."""
    return list(dict.fromkeys(phrase.split()[-1] for phrase in phrases))


@dataclass(frozen=True)
class Scores:
    """Attributes:
    hits: (pictures, DEPTH) whether the term at each rank is among the picture's nouns.
    nouns: (pictures, 1) how many it has.
    top_name: for each picture with `names`, whether the first term is people's most common one.
    """

    hits: Bools
    nouns: Floats
    top_name: list[bool]

    @property
    def precision(self) -> Floats:
        """(pictures, DEPTH), as is `recall`."""
        return self.hits.cumsum(axis=1) / np.arange(1, DEPTH + 1)

    @property
    def recall(self) -> Floats:
        return self.hits.cumsum(axis=1) / self.nouns

    @property
    def average_precision(self) -> Floats:
        """(pictures,): the precision at each hit, summed and divided by the number of nouns."""
        return (self.precision * self.hits / self.nouns).sum(axis=1)

    def summary(self) -> dict[str, float]:
        figures = {
            "p_at_5": self.precision[:, 4].mean(),
            "r_at_5": self.recall[:, 4].mean(),
            "hit_at_5": self.hits[:, :5].any(axis=1).mean(),
            "average_precision": self.average_precision.mean(),
        } | ({"top_name": np.mean(self.top_name)} if self.top_name else {})
        return {name: float(value) for name, value in figures.items()}


def scored(ranked: Sequence[Ranked], truth: Sequence[Labels]) -> Scores:
    """Every row of `truth` has nouns."""
    hits = np.zeros((len(truth), DEPTH), bool)
    nouns, top_name = [], []
    for terms, labels, row in zip(ranked, truth, hits, strict=True):
        wanted, given = last_words(labels.nouns), last_words(term for term, _ in terms)[:DEPTH]
        row[: len(given)] = [word in wanted for word in given]
        nouns.append([len(wanted)])
        if labels.usual_names:
            top_name.append(bool(terms) and terms[0][0] in labels.usual_names)
    return Scores(hits, np.array(nouns, float), top_name)


def deviation(values: Floats, seed: int) -> Floats:
    """The standard deviation of the mean of `values` over ten random partitions of its rows."""
    order = np.random.default_rng(seed).permutation(len(values))
    parts = np.array_split(values[order], min(PARTITIONS, len(values)))
    return np.std([part.mean(axis=0) for part in parts], axis=0)


def at_defaults(ranked: Sequence[Ranked], truth: Sequence[Labels]) -> dict[str, float]:
    """What a user sees without options: how many terms, how many right, and how far `visible`
    is from the share that is right, averaged over ten bins of equal width."""
    shown = [
        (score, term.split()[-1] in last_words(labels.nouns))
        for terms, labels in zip(ranked, truth, strict=True)
        for term, score in terms[:TOP]
        if score >= MIN_SCORE
    ]
    if not shown:
        return {"terms": 0.0}
    scores, right = np.array(shown).T
    gaps = np.bincount(np.minimum(scores * BINS, BINS - 1).astype(int), scores - right)
    return {
        "terms": len(shown) / len(truth),
        "share_right": float(right.mean()),
        "calibration_error": float(np.abs(gaps).sum() / len(shown)),
    }


def concepts_found(knowledge: Knowledge, labelled: Labelled) -> dict[str, float]:
    """How often a labelled concept, or a kind of it, is among the five likeliest detected."""
    examples, found = labelled.examples(knowledge.lexicon), []
    for some in in_chunks(examples[examples.concepts[:, 0] != NONE]):
        best = top_k(knowledge.detectors.logits(some.vectors), 5)
        above = knowledge.lexicon.above[best].reshape(len(some), 1, -1)
        found += (some.concepts[..., None] == above).any(axis=2)[some.concepts != NONE].tolist()
    return {"labels": len(found), "concept_at_5": float(np.mean(found))} if found else {}


def figures(model: NamingModel, labelled: Labelled) -> dict[str, float]:
    """The main figures of a model on rows that all have a picture."""
    knowledge, named = model.method.knowledge, labelled[labelled.has_nouns]
    detection = {k: v for k, v in concepts_found(knowledge, labelled).items() if k != "labels"}
    if not len(named):
        return detection
    terms = terms_of_model(model, named.examples(knowledge.lexicon))
    return scored(terms, named.rows).summary() | detection
