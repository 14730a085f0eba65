"""Scores a user's own list of terms, in place of the lexicon's names.

A term counts as present under any of its names: with "animal" on the list, a dog is an "animal".
"""

from collections.abc import Callable, Sequence

import numpy as np

from sightword.arrays import Floats, Ints, log_sum_exp, top_k
from sightword.naming.concepts import likeness_classifier
from sightword.naming.knowledge import Knowledge
from sightword.naming.proposals import Proposals
from sightword.naming.selection import Candidate
from sightword.ranking.ranker import Ranker
from sightword.words.lexicon import NONE, Lexicon, padded

# A kind inherits its parent's score by its share of the parent's probability, or of this if more.
LEAST_MASS = 0.3


def outsider_features(
    knowledge: Knowledge, embeddings: Floats, vectors: Floats, rivals: Floats
) -> dict[str, Floats]:
    """All that is known of a term outside the lexicon, from its text vector: (pictures, terms).

    `rivals` is the log of the summed exponentials of the other names' likeness logits.
    """
    logits = likeness_classifier(vectors, knowledge.space.mean).logits(embeddings)
    return {"odds": logits - rivals, "above usual": (embeddings - knowledge.space.mean) @ vectors.T}


class Vocabulary:
    def __init__(
        self,
        terms: Sequence[str],
        knowledge: Knowledge,
        outsiders: Ranker,
        singular: Callable[[str], str],
        embed: Callable[[Sequence[str]], Floats],
    ) -> None:
        """`embed` gives the text vectors of terms. It is called only if the lexicon lacks some."""
        self._terms = list(terms)
        self._knowledge = knowledge
        self._outsiders = outsiders
        lexicon = knowledge.lexicon
        by_lemma = lexicon.by_lemma
        names, senses = [], []
        for term in terms:
            word = " ".join(term.lower().replace("_", " ").split())
            forms = (word, singular(word))
            known = [f for f in forms if f in lexicon.name_index] or [
                f for f in forms if f in by_lemma
            ]
            word = known[0] if known else word
            names.append(_synonyms(lexicon, word))
            senses.append(_senses(lexicon, word) if names[-1] else by_lemma.get(word, []))
        self._names, self._senses = padded(names), padded(senses)
        self._outside = np.flatnonzero((self._names[:, 0] == NONE) & (self._senses[:, 0] == NONE))
        self._vectors = (
            embed([terms[at] for at in self._outside.tolist()]) if len(self._outside) else None
        )

    def __call__(self, proposals: Proposals, visible: Floats, count: int) -> list[list[Candidate]]:
        """The best `count` terms for each picture. `visible` scores the proposals."""
        best = []
        for row in range(len(visible)):
            scores, senses = self.of_picture(proposals, visible, row)
            places = top_k(scores, count).tolist()
            best.append(
                [Candidate(self._terms[at], int(senses[at]), float(scores[at])) for at in places]
            )
        return best

    def of_picture(self, proposals: Proposals, visible: Floats, row: int) -> tuple[Floats, Ints]:
        """The score and the concept of each term."""
        evidence = proposals.evidence
        by_sense = self._by_sense(
            proposals.concepts[row], visible[row], evidence.detections.mass[row]
        )
        by_name = np.zeros(len(self._knowledge.lexicon.names) + 1, np.float32)
        np.maximum.at(by_name, proposals.names[row], visible[row])
        scores = np.maximum(by_sense.max(axis=1), by_name[self._names].max(axis=1))
        scores[self._outside] = self._outside_scores(evidence.embeddings[row : row + 1])[0]
        return scores, self._senses[np.arange(len(scores)), by_sense.argmax(axis=1)]

    @property
    def is_judged(self) -> list[bool]:
        """For each term, whether the lexicon has it or `embed` gave it a vector."""
        judged = np.ones(len(self._terms), bool)
        if self._vectors is not None:
            judged[self._outside] = self._vectors.any(axis=1)
        return judged.tolist()

    def _by_sense(self, concepts: Ints, visible: Floats, mass: Floats) -> Floats:
        """(terms, senses): the best score of a name for the sense, a kind of it or its parent."""
        above = self._knowledge.lexicon.above
        visible = np.where(concepts == NONE, 0, visible)
        itself, or_a_kind = np.zeros_like(mass), mass.copy()
        np.maximum.at(itself, concepts, visible)
        np.maximum.at(or_a_kind, above[concepts], visible[:, None])
        from_parent = (itself / np.maximum(mass, LEAST_MASS))[above[self._senses]].max(axis=2)
        scores = np.maximum(or_a_kind[self._senses], from_parent * mass[self._senses])
        return np.where(self._senses == NONE, 0, np.minimum(scores, 1))

    def _outside_scores(self, embeddings: Floats) -> Floats:
        if self._vectors is None:
            return np.empty((len(embeddings), 0), np.float32)
        rivals = log_sum_exp(self._knowledge.likeness.logits(embeddings))
        return self._outsiders(
            outsider_features(self._knowledge, embeddings, self._vectors, rivals)
        )


def _synonyms(lexicon: Lexicon, word: str) -> list[int]:
    if word not in lexicon.name_index:
        return []
    synonyms = sorted(lexicon.synonyms.get(word, [word]))
    return [lexicon.name_index[name] for name in synonyms if name in lexicon.name_index]


def _senses(lexicon: Lexicon, name: str) -> list[int]:
    # A table is no sign of a nightstand, although that is the nearest concept.
    senses: list[int] = lexicon.senses[lexicon.name_index[name]].tolist()
    if name == "people":  # WordNet's is a group, but on a list it is the plural of "person"
        senses.insert(0, lexicon.sense("person"))
    return [] if name in lexicon.narrower else senses
