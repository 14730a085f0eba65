"""`fit`: teaches a model to speak as a user's labels do."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from sightword.arrays import Ints, top_k
from sightword.errors import UsageError
from sightword.labels import Labelled, Labels
from sightword.naming.examples import DESCRIBERS, MOST_NAMES, Examples, joined
from sightword.naming.knowledge import Knowledge
from sightword.naming.method import Method, in_chunks
from sightword.naming.namer import NamingModel
from sightword.options import Training
from sightword.ranking.ranker import Ranker
from sightword.training import naming, paper
from sightword.training.concepts import with_labelled_concepts
from sightword.training.new_words import NewWords, new_words, with_words
from sightword.training.ranking import (
    Rows,
    fit_network_ranker,
    fit_rank_svm,
    ranking_rows,
    refitted,
    stacked,
)
from sightword.training.recipe import CrossFitted, Recipe, cross_fitted
from sightword.training.standins import StandIns
from sightword.words.lexicon import Lexicon
from sightword.words.phrases import English

LEAST_PHOTOS = 12
# Made-up and remembered pictures on which the old answers are kept: for the classifiers, and for
# the ranker.
REHEARSED, REHEARSED_IN_RANKING = 8000, 4000
EPOCHS, RATE, NOISE = 12, 7e-4, 1.1


@dataclass(frozen=True)
class Learner:
    """Attributes:
    base: the model to start from.
    allowed: words to learn although they are for people, or seem to name no thing.
    """

    base: NamingModel
    english: English
    random: np.random.Generator
    allowed: Collection[str] = ()

    def fit(self, labelled: Labelled, training: Training = "adapt", tested: int = 1) -> CrossFitted:
        words = self.words(labelled)
        labelled = _teachable(labelled, self._old.lexicon, words)
        self._check(labelled, training, words)
        if training == "adapt":
            standins = StandIns(self._old, self._old.pictures, self.random)
            labelled = _with_stand_ins(labelled, self._old, standins)
            recipe = self._adapting(labelled, standins)
        else:
            labelled = labelled[labelled.has_picture]
            recipe = self._from_scratch() if training == "scratch" else self._as_the_paper()
        return cross_fitted(recipe, self.base, labelled, self.random, tested=tested)

    def words(self, labelled: Labelled) -> NewWords:
        return new_words(self._old.lexicon, self.english, labelled, self.allowed)

    def blank(self, labelled: Labelled) -> tuple[Knowledge, Examples]:
        """The concept detectors, the user's words and nothing else; and the described examples."""
        old = self._old
        start = naming.untrained(
            old.lexicon, old.detectors, old.likeness, labelled.vectors, old.space.mean
        )
        return self._prepared(start, labelled)

    @property
    def _old(self) -> Knowledge:
        return self.base.method.knowledge

    def _prepared(self, start: Knowledge, labelled: Labelled) -> tuple[Knowledge, Examples]:
        knowledge = with_words(start, self.english, labelled, self.words(labelled))
        examples = labelled.examples(knowledge.lexicon)
        knowledge = with_labelled_concepts(knowledge, examples[labelled.has_picture], self.random)
        pictures = examples[labelled.has_picture].described
        return naming.remembering(knowledge, pictures, self.random), examples.described

    def _adapting(self, labelled: Labelled, standins: StandIns) -> Recipe:
        old, random = self.base.method, self.random
        rehearsal = _rehearsal(old.knowledge, labelled, standins, random)
        scorer_alone = replace(old, ranker=replace(old.ranker, second=None))
        answers = _answered(scorer_alone, rehearsal[:REHEARSED_IN_RANKING])
        features = old.ranker.scaling.features

        def learn(some: Labelled) -> Knowledge:
            knowledge, examples = self._prepared(old.knowledge, some)
            if not len(examples):
                return knowledge
            return naming.adapted(
                knowledge, examples, rehearsal, standins, random, EPOCHS, RATE, NOISE
            )

        def rank(rows: Rows | None, knowledge: Knowledge) -> Ranker:
            if rows is None:
                return old.ranker
            kept = ranking_rows(knowledge, old.proposing, features, answers)
            steps = int(np.clip(len(rows) // 100, 100, 1500))
            return refitted(old.ranker, stacked([rows, kept]), random, steps, 2e-3)

        return Recipe(old.proposing, features, learn, rank)

    def _from_scratch(self) -> Recipe:
        def learn(some: Labelled) -> Knowledge:
            knowledge, examples = self.blank(some)
            standins = StandIns(knowledge, examples, self.random)
            return naming.taught(
                knowledge,
                lambda count: standins.noisy(examples.sample(count, self.random), NOISE),
                examples.counts(len(knowledge.counts)),
                max(EPOCHS * len(examples) // naming.BATCH, 100),
                self.random,
            )

        def rank(rows: Rows | None, _: Knowledge) -> Ranker:
            assert rows is not None
            return fit_network_ranker(rows, self.random)

        return Recipe(naming.PROPOSING, naming.FEATURES, learn, rank)

    def _as_the_paper(self) -> Recipe:
        def rank(rows: Rows | None, _: Knowledge) -> Ranker:
            assert rows is not None
            return fit_rank_svm(rows, self.random, products=True)

        def learn(some: Labelled) -> Knowledge:
            return paper.classifiers(*self.blank(some), self.random)

        return Recipe(paper.PROPOSING, paper.FEATURES, learn, rank)

    def _check(self, labelled: Labelled, training: Training, words: NewWords) -> None:
        if training == "adapt" and self.base.method.proposing != naming.PROPOSING:
            raise UsageError(
                "a model made with --paper cannot be adapted; fit it again on all rows"
            )
        is_usable = labelled.has_nouns & labelled.has_picture
        if training == "adapt":
            concepts = labelled.examples(self._old.lexicon).concepts
            has_words = np.array([bool(row.uses) for row in labelled.rows], bool)
            is_usable = has_words | (labelled.has_picture & (concepts[:, 0] >= 0))
        photos = labelled.photo_count(is_usable)
        if photos < LEAST_PHOTOS:
            needed = (
                ""
                if training == "adapt"
                else " Without the shipped model, each needs a picture and words."
            )
            if words.withheld:
                needed += (
                    f" Rows with a word for people, such as {words.withheld[0]!r}, need --allow."
                )
            raise UsageError(
                f"too little to learn from: {photos} usable photos, and {LEAST_PHOTOS} are "
                f"needed. Add rows with a caption, nouns or names; a few hundred work well.{needed}"
            )


def _teachable(labelled: Labelled, lexicon: Lexicon, words: NewWords) -> Labelled:
    """Less the words of each row whose own word the model will not have. A row that says "Rex"
    would teach only that a dog is no "dog"."""
    known, withheld = lexicon.name_index.keys() | words.learned.keys(), set(words.withheld)
    rows = [
        replace(row, uses={}, describers=0, nouns=[], usual_names=[])
        if known.isdisjoint(row.uses) or _relies_on(row, withheld)
        else row
        for row in labelled.rows
    ]
    return replace(labelled, rows=rows)[np.array([bool(r.uses or r.concepts) for r in rows])]


def _relies_on(row: Labels, words: set[str]) -> bool:
    return any(row.uses[word] >= row.describers / 2 for word in words & row.uses.keys())


def _with_stand_ins(labelled: Labelled, old: Knowledge, standins: StandIns) -> Labelled:
    """A made-up vector for each row without a picture. Its known words say what it shows."""
    examples = labelled.examples(old.lexicon)
    is_known = (examples.names[:, 0] >= 0) | (examples.concepts[:, 0] >= 0)
    made_up = ~labelled.has_picture & is_known
    vectors = labelled.vectors.copy()
    vectors[made_up] = standins.pictured(examples[made_up]).vectors
    return replace(labelled, vectors=vectors)[labelled.has_picture | made_up]


def _rehearsal(
    old: Knowledge, labelled: Labelled, standins: StandIns, random: np.random.Generator
) -> Examples:
    """Pictures of the things that the user's own leave out. On those, the user has the say."""

    def main_things(examples: Examples) -> Ints:
        inputs = (old.space.with_box(some.vectors, some.boxed) for some in in_chunks(examples))
        return np.concatenate([old.direct.network(part).argmax(axis=1) for part in inputs])

    halves = (old.pictures.sample(REHEARSED, random) for _ in range(2))
    pool = joined([standins.noisy(next(halves), naming.NOISE), standins.pictured(next(halves))])
    pool = standins.with_objects(pool, share=0.5)
    pictures = np.bincount(
        main_things(labelled.examples(old.lexicon)), minlength=len(old.direct.names)
    )
    is_covered = pictures[main_things(pool)] >= naming.LEAST_USES
    return pool[np.argsort(is_covered + random.random(len(pool)))[:REHEARSED]]


def _answered(method: Method, examples: Examples) -> Examples:
    """The examples, labelled with the method's own scores."""
    parts = []
    for some in in_chunks(examples):
        features, visible = method(some.vectors, some.boxed)
        best = top_k(visible, MOST_NAMES)
        names = np.take_along_axis(features.names, best, axis=1)
        uses = np.take_along_axis(visible, best, axis=1)
        parts.append(
            replace(some, names=names, uses=uses, describers=np.full(len(some), float(DESCRIBERS)))
        )
    return joined(parts)
