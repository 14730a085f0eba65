"""`eval`: a model beside the paper's methods and baselines, from the pixels alone."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sightword import progress
from sightword.arrays import Bools
from sightword.catalogue import BY_SVM, FROM_PICTURE, Entry, gain_summary
from sightword.labels import Labelled
from sightword.naming.examples import folds_by_photo
from sightword.naming.knowledge import Knowledge
from sightword.naming.method import in_chunks
from sightword.training import cataloguing, paper
from sightword.training.fitting import Learner
from sightword.training.gain import FOLDS
from sightword.training.scoring import (
    Ranked,
    at_defaults,
    concepts_found,
    deviation,
    scored,
    terms_of_method,
    terms_of_model,
)

MODEL, FITTED = "sightword", "sightword, fitted"
# The baselines are trained from so many photos. One in five of them trains the rankers.
LEAST_PHOTOS, FOR_RANKER = 30, 5
# Two embeddings with this cosine, once centred, are of one picture.
SAME_PICTURE = 0.9

Record = dict[str, Any]


@dataclass(frozen=True)
class Evaluation:
    """Attributes:
    tested: the pictures with nouns.
    terms, ablations: what each method gave for each of those.
    concepts: those with a choice of names.
    detection: figures for the pictures with labelled concepts.
    notes: what a reader must know about this run.
    """

    tested: Labelled
    seed: int
    terms: dict[str, list[Ranked]] = field(default_factory=dict)
    ablations: dict[str, list[Ranked]] = field(default_factory=dict)
    concepts: list[Entry] = field(default_factory=list)
    detection: Record = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def records(self) -> Iterator[Record]:
        """Every figure. `section` says which sort each record is."""
        for method, terms in self.terms.items():
            yield {"section": "method", "method": method} | self._figures(terms)
        for features, terms in self.ablations.items():
            figures = self._figures(terms)
            kept = {name: figures[name] for name in ("average_precision", "average_precision_sd")}
            yield {"section": "ablation", "features": features} | kept
        if self.terms:
            yield {"section": "defaults"} | at_defaults(self.terms[MODEL], self.tested.rows)
        if self.detection:
            yield {"section": "detection"} | self.detection
        for way in (FROM_PICTURE, BY_SVM) if self.concepts else ():
            yield {"section": "gain", "choice": way} | gain_summary(self.concepts, way)
        for entry in self.concepts:
            names = {name.word: name.share for name in entry.names}
            about = {"concept": entry.concept, "photos": entry.photos, "names": names}
            yield {"section": "concept"} | about | entry.accuracy

    def _figures(self, terms: list[Ranked]) -> Record:
        scores = scored(terms, self.tested.rows)
        figures: Record = {"pictures": len(terms), **scores.summary()}
        figures["p_at_5_sd"] = float(deviation(scores.precision[:, 4], self.seed))
        figures["average_precision_sd"] = float(deviation(scores.average_precision, self.seed))
        for name, values in (("precision", scores.precision), ("recall", scores.recall)):
            figures[name] = values.mean(axis=0).tolist()
            figures[f"{name}_sd"] = deviation(values, self.seed).tolist()
        return figures


def evaluate(
    learner: Learner,
    labelled: Labelled,
    train: Labelled | None,
    seed: int,
    baselines: bool = True,
    with_fit: bool = False,
) -> Evaluation:
    """Whatever is trained here learns from `train`, or else by cross-validation on `labelled`."""
    pictures, knowledge = labelled[labelled.has_picture], learner.base.method.knowledge
    tested = pictures[pictures.has_nouns]
    result = Evaluation(tested, seed, detection=concepts_found(knowledge, pictures))
    if known := int(_is_remembered(knowledge, pictures).sum()):
        result.notes.append(
            f"The model was trained on {known:,} of these {len(pictures):,} pictures, "
            "so its own figures are too good."
        )
    if not len(tested):
        return result
    result.terms[MODEL] = terms_of_model(learner.base, tested.examples(knowledge.lexicon))
    if not (baselines or with_fit):
        return result

    splits = _splits(tested, train, learner.random)
    photos = min(seen.photo_count(seen.has_picture & seen.has_nouns) for seen, _ in splits)
    if photos < LEAST_PHOTOS:
        result.notes.append(
            f"Only the model was scored: the others need {LEAST_PHOTOS} photos to learn from, and "
            f"{photos} are left beside those that they are tested on. Give more, or give --train."
        )
        return result
    result.notes.append(
        "Methods that need training learned from --train."
        if train
        else f"Methods that need training were cross-validated by photo in {FOLDS} folds."
    )
    with progress.bar("Comparing", "rounds", len(splits) + 1) as bar:
        _compare(result, learner, splits, baselines, with_fit, bar)
        if baselines:
            result.concepts.extend(
                cataloguing.of_pictures(
                    knowledge, learner.english, tested, learner.random, as_the_paper=True
                )
            )
    return result


def _splits(
    tested: Labelled, train: Labelled | None, random: np.random.Generator
) -> list[tuple[Labelled, Bools]]:
    """What to learn from, and which of `tested` that is for."""
    if train is not None:
        return [(train[~_shares_a_file(train, tested)], np.ones(len(tested), bool))]
    folds = folds_by_photo(tested.photos, FOLDS, random)
    return [(tested[folds != fold], folds == fold) for fold in range(FOLDS)]


def _compare(
    result: Evaluation,
    learner: Learner,
    splits: list[tuple[Labelled, Bools]],
    baselines: bool,
    with_fit: bool,
    bar: progress.Bar,
) -> None:
    terms: dict[str, list[Ranked]] = defaultdict(list)
    for seen, is_held in splits:
        held = result.tested[is_held]
        if with_fit:
            fitted = learner.fit(seen, tested=0).model
            terms[FITTED] += terms_of_model(fitted, held.examples(fitted.method.knowledge.lexicon))
        if baselines:
            seen = seen[seen.has_picture]
            for_ranker = folds_by_photo(seen.photos, FOR_RANKER, learner.random) == 0
            blank, examples = learner.blank(seen[~for_ranker])
            ranked = seen[for_ranker].examples(blank.lexicon).described
            for name, method in paper.methods(blank, examples, ranked, learner.random).items():
                terms[name] += terms_of_method(method, held.examples(blank.lexicon))
        bar.advance()

    order = np.argsort(np.concatenate([np.flatnonzero(is_held) for _, is_held in splits]))
    in_order = {name: [lists[at] for at in order] for name, lists in terms.items()}
    result.terms.update(
        {name: lists for name, lists in in_order.items() if name not in paper.ABLATIONS}
    )
    if baselines:
        steps = {
            "is-described alone": paper.VISUAL,
            **{name: name for name in paper.ABLATIONS},
            "all": paper.WITH_LANGUAGE,
        }
        result.ablations.update({step: in_order[name] for step, name in steps.items()})


def _shares_a_file(train: Labelled, tested: Labelled) -> Bools:
    files = {row.file for row in tested.rows}
    return np.array([row.file in files for row in train.rows], bool)


def _is_remembered(knowledge: Knowledge, labelled: Labelled) -> Bools:
    parts = in_chunks(labelled.examples(knowledge.lexicon))
    return (
        np.concatenate([knowledge.memory.nearest(p.vectors)[1][:, 0] for p in parts])
        >= SAME_PICTURE
    )
