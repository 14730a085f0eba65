"""How well each term of a text suits its picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sightword.arrays import Bools, Floats, Ints, log_sum_exp, sigmoid, unit
from sightword.errors import ModelError
from sightword.naming.features import Features
from sightword.naming.knowledge import Knowledge
from sightword.progress import say
from sightword.visibility.findings import Findings
from sightword.visibility.scoring import KEYWORD, VISIBLE, Scorer, unless_denied
from sightword.vision import recipe, store
from sightword.vision.encoder import TextEncoder
from sightword.words.lexicon import NONE

# The text encoder is slow, so a term outside the lexicon needs this much from its text, and a
# place among so many. The pixels seldom lift one from lower down.
WORTH_A_LOOK, MOST_OUTSIDERS = 0.08, 16
# A term is confirmed if it suits the picture by so many deviations more than it does others,
# with a cosine this near to that of the lexicon's best names. Three in a hundred pass by chance.
CONFIRMING, NEAR_THE_BEST = 2.0, 0.05
ON_A_CHART = 1.0
# The cosines of two texts of one meaning: without what all names share, and as they are.
TRANSLATED, SAME_MEANING = 0.55, 0.915
OTHER_PICTURES = 256
FROM_THE_TEXT = ("head", "in caption", "name", "head concreteness", "commonness", "words", "person")


@dataclass(frozen=True)
class Look:
    """What naming made of some pictures. `visible` scores the proposals of `features`."""

    features: Features
    visible: Floats
    kinds: list[str]


@dataclass(frozen=True)
class Checked:
    """Attributes:
    terms: those that could be set against their picture.
    features: like `terms`, by name.
    """

    terms: Ints
    features: dict[str, Floats]

    def logits(self, scorer: Scorer, denied: Floats) -> Floats:
        """(terms, 2) from text and pixels."""
        logits = scorer(self.features)
        # A chart is about its terms, and resembles them to the encoder, but shows none of them.
        ceiling = np.minimum(logits[:, VISIBLE], self.features["text visible"]) - ON_A_CHART
        logits[:, VISIBLE] = np.where(self.features["chart"], ceiling, logits[:, VISIBLE])
        return unless_denied(logits, denied)

    @property
    def is_confirmed(self) -> Bools:
        is_near = self.features["against the lexicon"] >= -NEAR_THE_BEST
        return is_near & (self.features["surprise"] >= CONFIRMING) | (self.features["named"] >= 0.5)


def term_vectors(terms: Sequence[str]) -> Floats:
    return store.text_embeddings([recipe.prompt(term) for term in terms])


class Likeness:
    def __init__(self, knowledge: Knowledge, cache: bool = True, device: str = "cpu") -> None:
        self._unstored = None if cache else store.Unstored()
        self._knowledge = knowledge
        self._encoder: TextEncoder | None = TextEncoder(device)

    def __call__(self, findings: Findings, look: Look, rows: Ints) -> Checked:
        """`rows` has for each record its picture's place in `look`, or `NONE`."""
        proposals, evidence = findings.proposals, look.features.evidence
        terms = self._worth_checking(findings, rows)
        vectors = self.vectors([proposals.keys[term] for term in terms.tolist()])
        terms, vectors = terms[vectors.any(axis=1)], vectors[vectors.any(axis=1)]
        row = rows[proposals.record[terms]]
        cosine = np.einsum("td,td->t", vectors, evidence.embeddings[row])
        others = vectors @ self._other_pictures.T
        above_usual = cosine - others.mean(axis=1)
        rivals = log_sum_exp(self._knowledge.likeness.logits(evidence.embeddings))[row, 0]
        features = {
            "text visible": findings.logits[terms, VISIBLE],
            "text keyword": findings.logits[terms, KEYWORD],
            "cosine": cosine,
            "above usual": above_usual,
            "surprise": above_usual / others.std(axis=1),
            "against the lexicon": cosine - rivals / self._knowledge.likeness.scale,
            **self._by_naming(findings, look, terms, row),
            **{name: findings.features[name][terms] for name in FROM_THE_TEXT},
            "photo": np.array([kind == "photo" for kind in look.kinds], np.float32)[row],
            "chart": np.array([kind == "chart" for kind in look.kinds], np.float32)[row],
        }
        for name in ("cosine", "above usual", "text visible", "against the lexicon"):
            best = np.full(len(look.kinds), -np.inf, np.float32)
            np.maximum.at(best, row, features[name])
            features[f"less {name}"] = features[name] - best[row]
        return Checked(terms, features)

    def vectors(self, keys: Sequence[str]) -> Floats:
        """The encoder's vector of each term. It is zero where the encoder cannot be had."""
        index = self._knowledge.lexicon.name_index
        names = np.array([index.get(key, NONE) for key in keys], int)
        vectors = self._knowledge.likeness.vectors[names]
        if len(outside := np.flatnonzero(names == NONE)):
            vectors[outside] = self._encoded([recipe.prompt(keys[at]) for at in outside.tolist()])
        return vectors

    def of_text(self, text: str) -> tuple[Floats, float, float]:
        """Its vector, and the mean and deviation of its cosine with other pictures."""
        (vector,) = store.text_embeddings([recipe.prompt(text)], self._encoder)
        others = self._other_pictures @ vector
        return vector, float(others.mean()), float(others.std())

    def translations(self, vector: Floats) -> list[str]:
        """The lexicon's names that mean what a text of this vector does, if any clearly does."""
        names = self._knowledge.likeness.vectors
        cosines, middle = names @ vector, self._middle_name
        nearest = np.argsort(-cosines)[:5]
        # All texts are somewhat alike, and nonsense most of all: what they share must not count.
        if (unit(names[nearest] - middle) @ unit(vector - middle)).max() < TRANSLATED:
            return []
        least = max(cosines.max() - 0.03, SAME_MEANING)
        return [self._knowledge.lexicon.names[at] for at in nearest if cosines[at] >= least]

    @cached_property
    def _middle_name(self) -> Floats:
        return self._knowledge.likeness.vectors.mean(axis=0)

    def _encoded(self, texts: list[str]) -> Floats:
        if self._encoder:
            try:
                return (self._unstored or store.text_embeddings)(texts, self._encoder)
            except ModelError as error:
                self._encoder = None
                say(
                    "Terms outside the lexicon keep their scores from the text: "
                    + str(error).partition(" `sightword download`")[0]
                )
        return store.stored_text_embeddings(texts)

    def _worth_checking(self, findings: Findings, rows: Ints) -> Ints:
        proposals, index = findings.proposals, self._knowledge.lexicon.name_index
        scores = sigmoid(findings.logits).max(axis=1, initial=0)
        is_checked = np.array([key in index for key in proposals.keys], bool)
        for record in np.flatnonzero(rows != NONE).tolist():
            own = np.array(proposals.of_record(record), int)
            best = own[np.argsort(is_checked[own] - scores[own], kind="stable")][:MOST_OUTSIDERS]
            is_checked[best[scores[best] >= WORTH_A_LOOK]] = True
            is_checked[proposals.given.get(record, [])] = True
        return np.flatnonzero(is_checked & (rows[proposals.record] != NONE))

    def _by_naming(
        self, findings: Findings, look: Look, terms: Ints, row: Ints
    ) -> dict[str, Floats]:
        lexicon, dictionary = (
            self._knowledge.lexicon,
            findings.features.passages.glossary.dictionary,
        )
        keys = [findings.proposals.keys[term] for term in terms.tolist()]
        names = np.array(
            [
                lexicon.name_index.get(k, lexicon.name_index.get(k.rpartition(" ")[2], NONE))
                for k in keys
            ],
            int,
        )
        is_proposed = (look.features.names[row] == names[:, None]) & (names != NONE)[:, None]
        ids = map(dictionary.id, findings.features.meaning.senses[terms].tolist())
        concepts = np.array([lexicon.concept_index.get(synset or "", NONE) for synset in ids], int)
        return {
            "named": (look.visible[row] * is_proposed).max(axis=1),
            "has a name": (names != NONE).astype(np.float32),
            "detected": np.sqrt(look.features.evidence.detections.mass[row, concepts]),
        }

    @cached_property
    def _other_pictures(self) -> Floats:
        pictures = self._knowledge.pictures.vectors
        return pictures[:: max(len(pictures) // OTHER_PICTURES, 1)].copy()
