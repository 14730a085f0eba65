"""`fit --task visibility`: learns from a user's articles, and from any labels that they have."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sightword.arrays import Bools, Floats, Ints
from sightword.errors import UsageError
from sightword.model import Model
from sightword.options import Classifier, Training
from sightword.progress import say
from sightword.records import Picture
from sightword.training.text import scorers
from sightword.training.text.collection import Collection
from sightword.training.text.counting import count_terms
from sightword.training.text.labels import TASKS, USABLE
from sightword.training.text.measures import ranking_figures
from sightword.training.text.pixels import check_pictures
from sightword.training.text.terms import Terms, cross_validated, folds_of, tabulate
from sightword.training.text.vectors import fit_vectors
from sightword.visibility.features import Corpus
from sightword.visibility.scoring import Scorer, VisibilityModel

LEAST_FIGURES, LEAST_PICTURED, FOLDS = 10, 30, 5
# Terms for each step of adapting, so that a few labels move the model only a little.
TERMS_A_STEP, MOST_STEPS, ADAPTING_RATE = 15, 1200, 2e-3


@dataclass(frozen=True)
class Fitted:
    """Attributes:
    held_out: figures before and after, for each label that there was.
    errors: of pictures that could not be read.
    """

    model: VisibilityModel
    held_out: list[dict[str, Any]] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Learner:
    base: Model
    random: np.random.Generator
    training: Training = "adapt"
    classifier: Classifier = "svm"

    def fit(self, pictures: Iterable[Picture], collection: Collection) -> Fitted:
        old, extractor = self.base.visibility, collection.extractor
        prior = old.corpus.frequencies if self.training == "adapt" else None
        frequencies = count_terms(collection.reading(pictures), extractor, prior)
        if not collection.figures:
            raise UsageError("no record has a caption or context to learn from")
        own = fit_vectors(collection.prose.items, extractor.glossary, self.random)
        model = replace(old, corpus=Corpus(frequencies, own or old.corpus.vectors))
        if not collection.labelled and self.training == "adapt":
            return Fitted(model)

        records, concreteness = collection.records, self.base.concreteness
        terms = tabulate(records, collection.marks, extractor, model.corpus, concreteness)
        usable = terms.labelled_records if terms else 0
        if terms is None or usable < LEAST_FIGURES:
            raise UsageError(
                f"too little to learn from: {usable} figures with {USABLE}, and {LEAST_FIGURES} "
                "are needed. For headings that the text lacks, use `tag --vocabulary`"
            )
        if usable < len(records):
            say(f"Only {usable:,} of {len(records):,} labelled figures have {USABLE}.")
        folds = folds_of(collection.groups, FOLDS, self.random)[terms.record]
        before, after = terms.logits(old.from_text), self.cross_validated(terms, folds)
        scorer = self.scorer(terms)
        if self.training != "adapt":
            scorer = scorers.calibrated(scorer, after, terms.targets)
        held_out = [
            {"section": "held_out_terms", "model": when, "label": label} | figures
            for label, output, is_right, scored in labels_of(terms)
            for when, logits in (("before", before), ("after", after))
            if (figures := _ranking(terms[scored], logits[scored, output], is_right[scored]))
        ]
        model = replace(model, from_text=scorer)
        if sum(record.image is not None for record in records) < LEAST_PICTURED:
            return Fitted(model, held_out)
        if self.training != "adapt":
            lines = scorers.platt(after, terms.targets)
            after = after * lines[:, 0] + lines[:, 1]
        pictured = check_pictures(
            records, terms, after, self.base.naming, model, extractor, concreteness
        )
        if rows := len(pictured.terms):
            opinion = old.with_pixels(pictured.features)
            targets = scorers.filled_in(terms.targets[pictured.terms], opinion)
            steps = _steps(rows) // 2
            with_pixels = scorers.taught(
                old.with_pixels,
                pictured.features,
                None,
                targets,
                np.arange(rows),
                steps,
                ADAPTING_RATE,
                self.random,
                scorers.PIXEL_NOISE,
            )
            model = replace(model, with_pixels=with_pixels)
        return Fitted(model, held_out, pictured.errors)

    def cross_validated(self, terms: Terms, folds: Ints) -> Floats:
        return cross_validated(
            folds, lambda rows: self.scorer(terms[rows]), lambda own, rows: terms[rows].logits(own)
        )

    def scorer(self, terms: Terms) -> Scorer:
        start = self.base.visibility.from_text
        targets = scorers.filled_in(terms.targets, terms.logits(start))
        if self.training == "paper":
            scored = terms.is_scored
            return scorers.paper_scorer(
                terms[scored], targets[scored], self.classifier == "svm", self.random
            )
        steps, rate = _steps(len(terms)), ADAPTING_RATE
        if self.training == "scratch":
            start = scorers.new_scorer(
                terms.features, terms.vectors.shape[1], scorers.HIDDEN, self.random
            )
            steps, rate = max(steps, 300), scorers.RATE
        elif not start.reads_vectors:
            raise UsageError(
                "a model made with --paper cannot be adapted; fit it again on all rows"
            )
        draws = np.arange(len(terms))
        return scorers.taught(
            start, terms.features, terms.vectors, targets, draws, steps, rate, self.random
        )


def labels_of(terms: Terms) -> Iterator[tuple[str, int, Bools, Bools]]:
    """Each label that can be scored: its name, the output that it judges, and for each term
    whether it is right and whether it counts. Alt text stands in where no record has `visible`."""
    is_known = ~np.isnan(terms.targets) & terms.is_scored[:, None]
    for column, name in enumerate((*TASKS, "alt")):
        if is_known[:, column].any() and not (name == "alt" and is_known[:, 0].any()):
            yield name, column % 2, terms.targets[:, column] > 0.5, is_known[:, column]


def _ranking(terms: Terms, scores: Floats, is_right: Bools) -> dict[str, float]:
    figures = ranking_figures(terms, scores, is_right, np.random.default_rng(0))
    return {name: figures[name] for name in ("figures", "auc", "p_at_3", "r_at_3") if figures}


def _steps(rows: int) -> int:
    return int(np.clip(rows // TERMS_A_STEP, 20, MOST_STEPS))
