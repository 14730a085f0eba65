"""The scored terms of some records, and their way to the `Term`s that a user sees."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from sightword.arrays import Array, Floats, sigmoid
from sightword.records import Explanation, Picture, Term
from sightword.visibility.features import PAPER, Features
from sightword.visibility.proposals import Proposals
from sightword.visibility.scoring import VisibilityModel
from sightword.visibility.selection import CONTENDING, Found, choose
from sightword.visibility.spelling import spelled
from sightword.words import glossary
from sightword.words.candidates import Extractor
from sightword.words.concreteness import Concreteness
from sightword.words.lexicon import NONE

_SOURCES = ((), ("caption",), ("context",), ("caption", "context"))


class Findings:
    """Attributes:
    logits: (terms, 2) from the text. The pixels may revise them, before `found` is called.
    is_confirmed: (terms,) by the pixels.
    """

    def __init__(
        self,
        records: Sequence[Picture],
        extractor: Extractor,
        model: VisibilityModel,
        concreteness: Concreteness,
    ) -> None:
        self.proposals = Proposals(records, extractor)
        self.features = Features(self.proposals, model.corpus, concreteness)
        self.logits = model(self.features) if len(self.proposals) else np.zeros((0, 2), np.float32)
        self.is_confirmed = np.zeros(len(self.proposals), bool)
        self._dictionary = extractor.glossary.dictionary

    @cached_property
    def is_foreign(self) -> list[bool]:
        """(records,) whether some of its text is in another language, and was passed over."""
        proposals = self.proposals
        is_prose = proposals.is_caption | proposals.is_context
        return (proposals.by_record(is_prose & ~proposals.passages.is_english) > 0).tolist()

    @cached_property
    def concreteness(self) -> list[float | None]:
        values = self.features.meaning.caption_concreteness.round(2).tolist()
        return [value if value > 0 else None for value in values]

    def found(self, min_score: float, one_a_thing: bool = True) -> list[list[Found]]:
        """For each record its `candidates`, or else its terms that may reach `min_score`."""
        proposals, scores = self.proposals, sigmoid(self.logits)
        is_wanted = scores.max(axis=1, initial=0) >= min(min_score, CONTENDING)
        for record, given in proposals.given.items():
            is_wanted[proposals.of_record(record)] = False
            is_wanted[given] = True
        wanted = np.flatnonzero(is_wanted)
        terms = self._as_found(wanted, scores[wanted]) if len(wanted) else []
        bounds = np.searchsorted(wanted, proposals.bounds).tolist()
        lists = [terms[start:end] for start, end in pairwise(bounds)]
        for record, own in enumerate(lists):
            if record in proposals.given:
                by_index = {term.index: term for term in own}
                lists[record] = [by_index[index] for index in proposals.given[record]]
            elif one_a_thing:
                choose(own)
        return lists

    def _as_found(self, wanted: Array, scores: Floats) -> list[Found]:
        features, nouns = self.features, self._dictionary.nouns
        proposals = self.proposals
        keys = list(map(proposals.keys.__getitem__, wanted.tolist()))
        is_entry = [
            noun != NONE and nouns[noun].count(" ") >= key.count(" ")
            for key, noun in zip(keys, proposals.nouns[wanted].tolist(), strict=True)
        ]
        is_name = features["name"][wanted] > 0.5
        # "Lee Cronin" is no kind of cronin, nor "Baker Street" just a street.
        has_sense = np.array(is_entry) | ~is_name
        columns = (
            wanted.tolist(),
            keys,
            proposals.forms[wanted].tolist(),
            *scores.T.tolist(),
            np.where(has_sense, features.meaning.senses[wanted], NONE).tolist(),
            is_entry,
            np.where(has_sense[:, None], features.meaning.ancestors[wanted], NONE).tolist(),
            (features["head"][wanted] > 0).tolist(),
            is_name.tolist(),
            self._glossed(wanted),
            self.is_confirmed[wanted].tolist(),
        )
        return list(map(Found, *columns))

    def _glossed(self, wanted: Array) -> list[str | None]:
        """An acronym or a Latin name in brackets stands for the noun before it."""
        proposals, passages = self.proposals, self.proposals.passages
        start = proposals.group_start[proposals.start[proposals.first[wanted]]]
        is_aside = (
            passages.among({"("})[start - 1] & passages.has(glossary.CAPITAL | glossary.CODE)[start]
        )
        is_aside &= ~passages.has(glossary.NO_TERM)[start - 2]
        before = np.where(is_aside, passages.ids[start - 2], 0).tolist()
        return [passages.lemmas[word] if word else None for word in before]

    def term(self, found: Found, spelling: str | None = None, explained: bool = False) -> Term:
        start, end, sources = self._places[found.index].tolist()
        passages = self.proposals.passages
        tokens = passages.tokens[start:end]
        if spelling is None and "".join(tokens).islower():
            spelling = found.key
        elif spelling is None:
            is_name = passages.is_name[start:end].tolist()
            if end - start == 1 and not found.is_name:  # it is also written without its capital
                is_name = [False]
            spelling = spelled(found.key, tokens, is_name, passages.glossary)
        return Term(
            spelling,
            round(found.visible, 4),
            round(found.keyword, 4),
            self._dictionary.id(found.sense),
            evidence=("pixels", *_SOURCES[sources]) if found.is_confirmed else _SOURCES[sources],
            explanation=self._explanation(found.index) if explained else None,
        )

    @cached_property
    def _places(self) -> Array:
        proposals, features = self.proposals, self.features
        sources = (features["in caption"] + 2 * features["in context"]).astype(int)
        return np.column_stack(
            [proposals.start[proposals.first], proposals.end[proposals.first], sources]
        )

    def _explanation(self, index: int) -> Explanation:
        names = (*PAPER, "denied")
        return Explanation({}, {}, {n: round(float(self.features[n][index]), 4) for n in names})
