"""One run of `fit`: calls the learner of each part, and says what happened."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import chain
from operator import add
from typing import Any

import numpy as np

from sightword.cli.labelled import Input, Session, some
from sightword.errors import UsageError
from sightword.labels import Labelled
from sightword.library.lessons import Lesson
from sightword.model import Model
from sightword.options import Classifier, Task, Training
from sightword.progress import bar, say
from sightword.readers.norms import read_norms
from sightword.records import Picture
from sightword.training import card, corrections, fitting
from sightword.training.scoring import figures
from sightword.training.text import fitting as text_fitting
from sightword.training.text.concreteness import Regression, fit_concreteness

# A fall in AUC of less than this is within the noise of cross-validation.
NOISE = 0.01


@dataclass
class Run:
    """Attributes:
    parts, sections: what was fitted, for the model folder and for its card.
    figures: on what was held out.
    """

    base: Model
    session: Session
    seed: int
    training: Training
    parts: dict[str, Any] = field(default_factory=dict)
    sections: dict[str, str] = field(default_factory=dict)
    figures: list[dict[str, Any]] = field(default_factory=list)
    has_fallen: bool = False

    def tasks(
        self,
        given: Input,
        task: Task | None,
        lessons: Sequence[Lesson],
        asked: Task | None,
        allow: Iterable[str],
        classifier: Classifier,
    ) -> None:
        """`task` is that of the input. A library's `lessons` also teach any other that they can."""
        base = self.base
        named = corrections.naming_labels(lessons, base.naming, base.english) if lessons else None
        reviewed = corrections.text_labels(lessons)
        enough = {
            "naming": len(named or ()) >= fitting.LEAST_PHOTOS,
            "visibility": len(reviewed) >= text_fitting.LEAST_FIGURES,
        }
        wanted = {task, asked} if asked else {task, *(name for name in enough if enough[name])}
        if lessons:
            say(f"Corrected: {len(named or ()):,} pictures; with text: {len(reviewed):,}.")
        if not any(wanted):
            raise UsageError(
                f"too little to learn from: correct at least {fitting.LEAST_PHOTOS} pictures or "
                f"{text_fitting.LEAST_FIGURES} figures first, with `sightword serve`"
            )
        if "naming" in wanted:
            parts = [self.session.read(given)] if task == "naming" else []
            own = corrections.new_names(lessons, base.lexicon, base.english)
            self.naming(reduce(add, parts + ([] if named is None else [named])), allow, own)
        if "visibility" in wanted:
            self.visibility(given if task == "visibility" else Input(()), reviewed, classifier)

    def naming(self, labelled: Labelled, allow: Iterable[str], own: dict[str, str]) -> None:
        """`own` are the names from the user's corrections, with their spellings."""
        base = self.base
        allowed = {base.english.singular(word.lower()) for word in allow} | own.keys()
        learner = fitting.Learner(
            base.naming, base.english, np.random.default_rng(self.seed), allowed
        )
        fitted = learner.fit(labelled, self.training)
        records = [
            {"section": "held_out", "model": when, "pictures": len(held)} | figures(model, held)
            for held, trained in fitted.held_out
            for when, model in (("before", base.naming), ("after", trained))
        ]
        learned = fitted.model.method.knowledge.lexicon.names[len(base.lexicon.names) :]
        if learned:
            say(f"New words: {some(learned)}")
        if withheld := learner.words(labelled).withheld:
            say(f"Words for people that were not learned (see --allow): {some(withheld)}")
        if not records:
            say("There are no held-out figures, since no row has a picture.")
        spellings = {word: own[word] for word in learned if word in own}
        self.parts["naming"] = corrections.as_spelled(fitted.model, spellings)
        self.sections[card.NAMING] = card.naming_section(
            self.training, self.seed, len(labelled), len(learned), records
        )
        self._add(records, "average_precision", 0)

    def visibility(self, given: Input, reviewed: Sequence[Picture], classifier: Classifier) -> None:
        random = np.random.default_rng(self.seed)
        collection = self.session.collection(given, random)
        with bar("Learning", "rounds", 1):
            try:
                fitted = text_fitting.Learner(self.base, random, self.training, classifier).fit(
                    chain(given, reviewed), collection
                )
            finally:
                self.session.report(collection.errors)
        self.session.report(fitted.errors)
        own = fitted.model.corpus.vectors
        say(
            f"Learned idf from {collection.figures:,} figures, vectors for "
            f"{len(own.words) if own else 0:,} words, and "
            + (
                f"the rankers from {collection.labelled:,} labelled figures."
                if collection.labelled
                else "no ranker, since no record has visible, keywords or alt."
            )
        )
        self.parts["visibility"] = fitted.model
        self.sections[card.VISIBILITY] = card.visibility_section(
            self.training, self.seed, collection.figures, collection.labelled, fitted.held_out
        )
        self._add(fitted.held_out, "auc", NOISE)

    def concreteness(self, path: str) -> None:
        norms, words, old = read_norms(path), self.base.glossary, self.base.concreteness
        self.session.report(norms.errors)
        unrated = f" Rows without a rating: {norms.unrated:,}." if norms.unrated else ""
        low, high = norms.scale
        say(f"Read {len(norms.ratings):,} ratings, taken to run from {low:g} to {high:g}.{unrated}")
        with bar("Learning concreteness", "rounds", 1):
            start = old if self.training == "adapt" else None
            regression = Regression(
                words.table, norms.ratings, start, np.random.default_rng(self.seed)
            )
            fitted = fit_concreteness(regression, words, norms.ratings, norms.ratings, old)
            records = [
                {"section": "held_out_norms", "model": when, "words": len(regression.rows)}
                | regression.agreement(values)
                for when, values in (
                    ("before", old.of_words([], regression.rows)),
                    ("after", regression.cross_validated()),
                )
            ]
        # A ranker that is fitted next must see the concreteness that it will be used with.
        self.parts["concreteness"] = self.base.concreteness = fitted
        self.sections[card.CONCRETENESS] = card.concreteness_section(
            self.seed, len(norms.ratings), records
        )
        self.figures += records

    def _add(self, records: list[dict[str, Any]], measure: str, noise: float) -> None:
        """`records` come in pairs, before and after."""
        scores = [record.get(measure, 0) for record in records]
        self.has_fallen |= any(
            new < old - noise for old, new in zip(scores[::2], scores[1::2], strict=True)
        )
        self.figures += records
