"""`eval --task visibility`: the paper's Tables 1 to 7, with the model beside its methods."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from sightword.arrays import Bools, Floats, Ints
from sightword.errors import UsageError
from sightword.model import Model
from sightword.training.text import measures, scorers
from sightword.training.text.collection import Collection
from sightword.training.text.fitting import FOLDS, LEAST_FIGURES, Learner, labels_of
from sightword.training.text.labels import TASKS, USABLE
from sightword.training.text.pixels import check_pictures
from sightword.training.text.terms import Terms, cross_validated, folds_of, tabulate
from sightword.visibility.features import PAPER
from sightword.visibility.scoring import Scorer

Record = dict[str, Any]
MODEL, WITH_PIXELS, FITTED = "sightword, text", "sightword, text and pixels", "sightword after fit"
_RANKING = ("figures", "auc", "auc_sd", "p_at_3", "p_at_3_sd", "r_at_3", "r_at_3_sd")


@dataclass
class Evaluation:
    """Attributes:
    trained_on: for the paper's classifiers, in place of cross-validation.
    notes, errors: what to tell the user, once `records` has been gone through.
    """

    base: Model
    tested: Collection
    trained_on: Collection | None
    random: np.random.Generator
    baselines: bool
    with_fit: bool
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def records(self) -> Iterator[Record]:
        yield from self._sources()
        yield from self._data_set()
        methods = self._of_the_model()
        for label, output, is_right, scored in labels_of(self._terms):
            section = "keyword_ranking" if output else "visible_ranking"
            scores = {name: self._terms.features[name] for name in PAPER}
            for name, values in (
                scores | {n: own[:, output] for n, own in methods.items()}
            ).items():
                if figures := self._figures(values, is_right, scored):
                    yield {"section": section, "label": label, "method": name} | {
                        n: figures[n] for n in _RANKING
                    }
        correlations = measures.spearman(self._terms[self._terms.is_scored], PAPER, self.random)
        for name, row in zip(PAPER, correlations.tolist(), strict=True):
            yield {"section": "correlation", "feature": name} | dict(zip(PAPER, row, strict=True))
        yield from self._classifiers(methods)

    def _tabulated(self, collection: Collection) -> Terms:
        corpus, concreteness = self.base.visibility.corpus, self.base.concreteness
        terms = tabulate(
            collection.records, collection.marks, collection.extractor, corpus, concreteness
        )
        if terms is None or not terms.labelled_records:
            raise UsageError(f"nothing to score: no records have {USABLE}")
        return terms

    @cached_property
    def _terms(self) -> Terms:
        return self._tabulated(self.tested)

    @cached_property
    def _folds(self) -> Ints:
        return folds_of(self.tested.groups, FOLDS, self.random)[self._terms.record]

    def _figures(self, scores: Floats, is_right: Bools, scored: Bools) -> dict[str, float]:
        return measures.ranking_figures(
            self._terms[scored], scores[scored], is_right[scored], self.random
        )

    def _sources(self) -> Iterator[Record]:
        """Table 1."""
        terms, figures = self._terms, len(self.tested.records)
        caption, context = (terms.features[name] > 0 for name in ("in caption", "in context"))
        places = {
            "caption only": caption & ~context,
            "context only": context & ~caption,
            "caption and context": caption & context,
            "total": np.ones(len(terms), bool),
        }
        for place, is_there in places.items():
            counts = {"terms": (is_there & terms.is_scored).sum()}
            counts |= {
                name: (is_there & right & scored).sum()
                for name, _, right, scored in labels_of(terms)
            }
            yield {"section": "sources", "place": place} | {
                f"mean_{n}": float(c / figures) for n, c in counts.items()
            }

    def _data_set(self) -> Iterator[Record]:
        """Table 2."""
        terms, marks = self._terms, self.tested.marks
        values: dict[str, Any] = {"figures": len(marks), "terms": int(terms.is_scored.sum())}
        values |= {
            f"chosen as {n}": int((right & scored).sum())
            for n, _, right, scored in labels_of(terms)
        }
        values["people"] = max((len(own) for m in marks for own in m.lists.values()), default=1)
        scored = terms[terms.is_scored]
        for task in TASKS if values["people"] > 1 else ():
            lists = [marks[record].lists.get(task, []) for record in scored.record.tolist()]
            chose = [
                sum(key in own for own in some)
                for key, some in zip(scored.keys, lists, strict=True)
            ]
            alpha = measures.krippendorff_alpha(np.array(chose), np.array(list(map(len, lists))))
            if alpha is not None:
                values[f"Krippendorff's alpha, {task}"] = alpha
        yield from ({"section": "data_set", "measure": n, "value": v} for n, v in values.items())

    def _of_the_model(self) -> dict[str, Floats]:
        terms, model, records = self._terms, self.base.visibility, self.tested.records
        methods = {MODEL: terms.logits(model.from_text)}
        if any(record.image is not None for record in records):
            pictured = check_pictures(
                records,
                terms,
                methods[MODEL],
                self.base.naming,
                model,
                self.tested.extractor,
                self.base.concreteness,
            )
            self.errors += pictured.errors
            if len(pictured.terms):
                methods[WITH_PIXELS] = pictured.revised(model.with_pixels, terms, methods[MODEL])
        if self.with_fit and self._can_train:
            methods[FITTED], _ = self._held_out(Learner(self.base, self.random).scorer)
        return methods

    @cached_property
    def _can_train(self) -> bool:
        figures = len((self._training_terms or self._terms).by_record)
        if figures < LEAST_FIGURES:
            self.notes.append(
                f"No classifier was trained: that takes {LEAST_FIGURES} labelled figures."
            )
        return figures >= LEAST_FIGURES

    @cached_property
    def _training_terms(self) -> Terms | None:
        return self._tabulated(self.trained_on) if self.trained_on else None

    def _held_out(self, train: Callable[[Terms], Scorer]) -> tuple[Floats, list[Scorer]]:
        """Logits from scorers that did not see the terms, and those scorers."""
        terms, trained = self._terms, []

        def remembered(some: Terms) -> Scorer:
            trained.append(train(some))
            return trained[-1]

        def scored(scorer: Scorer, some: Terms) -> Floats:
            return some.logits(scorer) if scorer.reads_vectors else scorer(some.features)

        if self._training_terms:
            return scored(remembered(self._training_terms), terms), trained
        return cross_validated(
            self._folds,
            lambda rows: remembered(terms[rows]),
            lambda s, rows: scored(s, terms[rows]),
        ), trained

    def _classifiers(self, methods: dict[str, Floats]) -> Iterator[Record]:
        """Tables 6 and 7."""
        linear: Sequence[Scorer] = ()
        if self.baselines and self._can_train:
            svm, _ = self._held_out(lambda terms: self._as_the_paper(terms, svm=True))
            logistic, linear = self._held_out(lambda terms: self._as_the_paper(terms, svm=False))
            methods = {"SVM": svm, "logistic regression": logistic} | methods
        labels = list(labels_of(self._terms))
        for label, output, is_right, scored in labels:
            for name, logits in methods.items():
                if figures := self._figures(logits[:, output], is_right, scored):
                    shown = {n: value for n, value in figures.items() if "_at_3" not in n}
                    yield {"section": "classifier", "label": label, "method": name} | shown
        weights = np.array([scorer.network.weights[0] for scorer in linear])
        for at, feature in enumerate(PAPER if linear else ()):
            record: Record = {"section": "coefficients", "feature": feature}
            for label, output, _, _ in labels:
                own = weights[:, output, at]
                record |= {f"for_{label}": float(own.mean()), f"for_{label}_sd": float(own.std())}
            yield record

    def _as_the_paper(self, terms: Terms, svm: bool) -> Scorer:
        terms = terms[terms.is_scored]
        targets = terms.targets.copy()
        if np.isnan(targets[:, 0]).all():
            targets[:, 0] = targets[:, scorers.ALT]
        return scorers.paper_scorer(terms, targets, svm, self.random)
