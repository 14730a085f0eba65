"""The methods of Mathews, Xie and He (2015), each as a configuration of the one pipeline."""

from dataclasses import replace

import numpy as np

from sightword.naming.concepts import PRESENT
from sightword.naming.examples import Examples
from sightword.naming.knowledge import Knowledge
from sightword.naming.method import Method
from sightword.naming.sightings import present
from sightword.training.context import fit_context
from sightword.training.direct import logistic_regressions, svms_on_concepts
from sightword.training.gain import most_frequent
from sightword.training.per_concept import per_concept
from sightword.training.ranking import by_feature, fit_rank_svm, ranking_rows

PROPOSING = "one_for_each_concept"
# The features of section 3.3.
GROUPS = {
    "SCORES": ("described", "direct probability", "presence"),
    "AUX": (
        "share in concept",
        "share of pictures",
        "choice accuracy",
        "described accuracy",
        "trace size",
    ),
    "KNN": ("knn rank",),
    "WORD2VEC": ("similarity max", "similarity mean", "context max", "context mean"),
}
FEATURES = [feature for group in GROUPS.values() for feature in group]
VISUAL, WITH_LANGUAGE = "BasicName-Visual", "BasicName-Visual+Lang"
# The feature groups that each ablation reads, and whether it has their products.
ABLATIONS = {
    "SCORES": (["SCORES"], True),
    **{f"SCORES + {group}": (["SCORES", group], True) for group in list(GROUPS)[1:]},
    "all, without products": (list(GROUPS), False),
}
# Its tuned weights are the multiple of height to take from frequency, and the SVMs' part.
NGRAM_FEATURES = ("summed frequency", "summed height", "direct probability")


def classifiers(blank: Knowledge, examples: Examples, random: np.random.Generator) -> Knowledge:
    """Everything that the paper trains before its ranker."""
    blank = replace(blank, counts=examples.counts(len(blank.counts)))
    seen = present(blank, examples, PRESENT)
    described, choice, record = per_concept(blank.lexicon, seen, blank.counts, random)
    return replace(
        blank,
        described=described,
        choice=choice,
        record=record,
        direct=logistic_regressions(blank, examples, random),
        context=fit_context(examples, len(blank.counts), random),
    )


def methods(
    blank: Knowledge, examples: Examples, for_ranker: Examples, random: np.random.Generator
) -> dict[str, Method]:
    """The four baselines with the paper's two methods, then the `ABLATIONS`."""
    knowledge = classifiers(blank, examples, random)
    assert knowledge.record
    blind = replace(
        knowledge, choice=most_frequent(knowledge.record.shares, len(knowledge.space.axes))
    )
    with_svms = replace(knowledge, direct=svms_on_concepts(knowledge, examples, random))
    ngram_rows = ranking_rows(with_svms, "from_hierarchy", NGRAM_FEATURES, for_ranker)
    rows = ranking_rows(knowledge, PROPOSING, FEATURES, for_ranker)

    def ranked_by(groups: list[str], products: bool) -> Method:
        features = {name: rows.features[name] for group in groups for name in GROUPS[group]}
        return Method(
            knowledge, PROPOSING, fit_rank_svm(replace(rows, features=features), random, products)
        )

    compared = {
        "Ngram-biased-SVM": Method(
            with_svms, "from_hierarchy", fit_rank_svm(ngram_rows, random, False)
        ),
        "Direct-to-noun": Method(knowledge, "from_direct", by_feature("direct probability")),
        "Most-frequent name": Method(blind, PROPOSING, by_feature("share of pictures")),
        "Frequency+described": Method(blind, PROPOSING, by_feature("described")),
        VISUAL: Method(knowledge, PROPOSING, by_feature("described")),
        WITH_LANGUAGE: ranked_by(list(GROUPS), True),
    }
    return compared | {name: ranked_by(*setting) for name, setting in ABLATIONS.items()}
