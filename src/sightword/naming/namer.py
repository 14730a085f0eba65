"""From embeddings to the terms that a user sees."""

from collections.abc import Iterator
from dataclasses import dataclass

from sightword.arrays import Bools, Floats, top_k
from sightword.naming.explanation import explain
from sightword.naming.features import Features
from sightword.naming.kinds import KindClassifier
from sightword.naming.method import Method
from sightword.naming.proposals import Proposals
from sightword.naming.selection import Candidate, Selector
from sightword.naming.vocabulary import Vocabulary
from sightword.ranking.ranker import Ranker
from sightword.records import Term
from sightword.words.lexicon import NONE


@dataclass(frozen=True)
class NamingModel:
    """`outsiders` scores the terms of a user's vocabulary that the lexicon lacks."""

    method: Method
    outsiders: Ranker
    kinds: KindClassifier


class Namer:
    """Gives each embedding its kind and its best `top` terms that reach `min_score`."""

    def __init__(
        self,
        model: NamingModel,
        top: int,
        min_score: float,
        neutral: bool = False,
        vocabulary: Vocabulary | None = None,
        explained: bool = False,
    ) -> None:
        self._model = model
        self._lexicon = model.method.knowledge.lexicon
        self._top = top
        self._min_score = min_score
        self._selector = Selector(self._lexicon, neutral)
        self._vocabulary = vocabulary
        self._explained = explained

    def __call__(self, embeddings: Floats, boxed: Bools) -> list[tuple[str, list[Term]]]:
        return self.named(*self._model.method(embeddings, boxed))

    def named(self, features: Features, visible: Floats) -> list[tuple[str, list[Term]]]:
        """From what the model's method gave."""
        chosen = (
            self._vocabulary(features.proposals, visible, self._top)
            if self._vocabulary
            else self._selected(features.proposals, visible)
        )
        terms = (
            [
                self._term(candidate, features, visible[row], row)
                for candidate in best[: self._top]
                if candidate.visible >= self._min_score
            ]
            for row, best in enumerate(chosen)
        )
        return list(zip(self._model.kinds(features.evidence.embeddings), terms, strict=True))

    def _selected(self, proposals: Proposals, visible: Floats) -> Iterator[list[Candidate]]:
        # All proposals take part, so that `top` and `min_score` only ever shorten one list.
        for row, order in enumerate(top_k(visible, visible.shape[1])):
            columns = (
                part[row, order].tolist() for part in (proposals.names, proposals.concepts, visible)
            )
            candidates = (
                Candidate(self._lexicon.names[name], concept, score)
                for name, concept, score in zip(*columns, strict=True)
                if name != NONE
            )
            yield self._selector(candidates, proposals.evidence.detections.mass[row])

    def _term(self, candidate: Candidate, features: Features, visible: Floats, row: int) -> Term:
        concept = candidate.concept
        return Term(
            candidate.name,
            round(candidate.visible, 4),
            concept=None if concept == NONE else self._lexicon.concepts[concept],
            specific=self._selector.specific(candidate, features.evidence.detections.mass[row]),
            explanation=explain(candidate, features, visible, row) if self._explained else None,
        )
