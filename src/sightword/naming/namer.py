"""The naming pipeline from end to end."""

from collections.abc import Iterator
from dataclasses import dataclass

from sightword.arrays import Floats, top_k
from sightword.naming.evidence import Proposals, Proposer
from sightword.naming.kinds import KindClassifier
from sightword.naming.selection import Candidate, Selector
from sightword.naming.vocabulary import Vocabulary
from sightword.ranking.ranker import Ranker
from sightword.records import Term
from sightword.words.lexicon import NONE


@dataclass(frozen=True)
class NamingModel:
    """Attributes:
    ranker: scores the proposals.
    outsiders: scores the terms of a user's vocabulary that the lexicon lacks.
    """

    proposer: Proposer
    ranker: Ranker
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
    ) -> None:
        self._model = model
        self._lexicon = model.proposer.lexicon
        self._top = top
        self._min_score = min_score
        self._selector = Selector(self._lexicon, neutral)
        self._vocabulary = vocabulary

    def __call__(self, embeddings: Floats) -> list[tuple[str, list[Term]]]:
        proposals = self._model.proposer(embeddings)
        visible = self._model.ranker(proposals.features)
        chosen = (
            self._vocabulary(embeddings, proposals, visible, self._top)
            if self._vocabulary
            else self._selected(proposals, visible)
        )
        kinds = self._model.kinds(self._model.proposer.space.centred(embeddings))
        return [
            (kind, [self._term(c, mass) for c in best[: self._top] if c.visible >= self._min_score])
            for kind, best, mass in zip(kinds, chosen, proposals.detections.mass, strict=True)
        ]

    def _selected(self, proposals: Proposals, visible: Floats) -> Iterator[list[Candidate]]:
        # All proposals take part, so that `top` and `min_score` only ever shorten one list.
        for row, order in enumerate(top_k(visible, visible.shape[1])):
            columns = (
                part[row, order].tolist() for part in (proposals.names, proposals.concepts, visible)
            )
            candidates = (
                Candidate(self._lexicon.names[name], concept, score)
                for name, concept, score in zip(*columns, strict=True)
            )
            yield self._selector(candidates, proposals.detections.mass[row])

    def _term(self, candidate: Candidate, mass: Floats) -> Term:
        return Term(
            candidate.name,
            round(candidate.visible, 4),
            concept=None
            if candidate.concept == NONE
            else self._lexicon.concepts[candidate.concept],
            specific=self._selector.specific(candidate, mass),
        )
