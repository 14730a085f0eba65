"""One run of `eval`: reads the input as its task needs, and calls that task's evaluation."""

from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np

from sightword.cli.labelled import Input, Session
from sightword.errors import UsageError
from sightword.model import Model
from sightword.progress import bar, say
from sightword.training import evaluation
from sightword.training.fitting import Learner
from sightword.training.text.collection import Collection
from sightword.training.text.evaluation import Evaluation


@dataclass(frozen=True)
class Result:
    """`naming` has what the plots and examples of that task's report need."""

    records: list[dict[str, Any]]
    notes: list[str]
    naming: evaluation.Evaluation | None = None


@dataclass(frozen=True)
class Run:
    base: Model
    session: Session
    tested: Input
    trained_on: Input | None
    seed: int
    baselines: bool
    with_fit: bool

    def naming(self) -> Result:
        labelled = self.session.read(self.tested)
        if not labelled.has_picture.any():
            raise UsageError("no labelled row has an image, and naming is scored from the pixels")
        learner = Learner(self.base.naming, self.base.english, np.random.default_rng(self.seed))
        seen = self.session.read(self.trained_on) if self.trained_on else None
        result = evaluation.evaluate(
            learner, labelled, seen, self.seed, self.baselines, self.with_fit
        )
        if not (records := list(result.records())):
            raise UsageError("nothing to score: no picture has nouns, or a concept of the lexicon")
        return Result(records, result.notes, result)

    def visibility(self) -> Result:
        random = np.random.default_rng(self.seed)
        tested = self._collected(self.tested, random)
        seen = self._collected(self.trained_on, random) if self.trained_on else None
        result = Evaluation(self.base, tested, seen, random, self.baselines, self.with_fit)
        with bar("Scoring", "rounds", 1):
            records = list(result.records())
        self.session.report(result.errors)
        return Result(records, result.notes)

    def _collected(self, given: Input, random: np.random.Generator) -> Collection:
        collection = self.session.collection(given, random)
        deque(collection.reading(given), maxlen=0)
        self.session.report(collection.errors)
        used = len(collection.records)
        sample = f", and scored a sample of {used:,}" if used < collection.labelled else ""
        say(f"Read {collection.labelled:,} labelled records{sample}.")
        return collection
