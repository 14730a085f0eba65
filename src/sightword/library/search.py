"""Finds pictures by their words, and by their embeddings where words cannot answer."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import TYPE_CHECKING

import numpy as np

from sightword.arrays import Floats, Ints
from sightword.errors import UsageError
from sightword.library import embeddings
from sightword.library.database import IS_DISPLACED
from sightword.library.entries import KIND, SCORE_STEPS, Entries, Entry
from sightword.library.query import Query, alternatives, parse
from sightword.model import Model
from sightword.options import MIN_SCORE
from sightword.records import Tags
from sightword.words.passages import Passages

if TYPE_CHECKING:
    from sightword.fusion.likeness import Likeness

# A text matches a picture that it suits by so many deviations more than it does others, with a
# cosine this near to that of the lexicon's best name. In a picture filed under its translation,
# it need only suit a little.
SURPRISE, NEAR_THE_BEST, LEAST_SURPRISE = 3.0, 0.02, 1.0
# The least cosine of two pictures that are alike.
ALIKE = 0.7
_DISPLACED = f"SELECT id FROM pictures WHERE {IS_DISPLACED}"
_EVERYTHING = "SELECT id FROM pictures INDEXED BY by_digest"


@dataclass(frozen=True)
class _Hits:
    """Distinct pictures in rising order, with their scores."""

    pictures: Ints
    scores: Floats

    def __and__(self, other: "_Hits") -> "_Hits":
        both, ours, theirs = np.intersect1d(self.pictures, other.pictures, True, True)
        return _Hits(both, self.scores[ours] * other.scores[theirs])

    def __or__(self, other: "_Hits") -> "_Hits":
        more = other - self
        pictures, scores = np.r_[self.pictures, more.pictures], np.r_[self.scores, more.scores]
        order = np.argsort(pictures)
        return _Hits(pictures[order], scores[order])

    def __sub__(self, other: "_Hits") -> "_Hits":
        kept = ~np.isin(self.pictures, other.pictures, assume_unique=True)
        return _Hits(self.pictures[kept], self.scores[kept])


@dataclass(frozen=True)
class Matches:
    """The pictures that were found, the best first. They are read as you go through them.

    `len` counts them, a slice gives a page, and iterating gives their `Tags`.
    """

    _entries: Entries
    _numbers: Ints
    _min_score: float

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, page: slice) -> "Matches":
        if not isinstance(page, slice):
            raise TypeError("take a slice of the matches, such as [:10], or iterate over them")
        return replace(self, _numbers=self._numbers[page])

    def __iter__(self) -> Iterator[Tags]:
        return (self._entries.shown(entry, self._min_score) for entry in self.entries())

    @property
    def numbers(self) -> list[int]:
        """The library's own for each picture."""
        return self._numbers.tolist()

    def entries(self) -> Iterator[Entry]:
        return self._entries.many(self.numbers)

    def paths(self) -> Iterator[str]:
        """Each picture's file; for a figure without one, its id. Many times quicker than `Tags`."""
        return (place.path for place in self._entries.places(self.numbers))


class Search:
    def __init__(self, entries: Entries, model: Model) -> None:
        self._entries = entries
        self._forms = entries.forms
        self._model = model

    def __call__(
        self,
        text: str,
        kind: str | None,
        like: tuple[Floats, int | None] | None,
        min_score: float,
        by_look: bool,
    ) -> Matches:
        """`like` is a picture's embedding, with its number if it is in the library."""
        queries = [parse(part, self._is_phrase) for part in alternatives(text)]
        excluded = [word for query in queries for word in query.excluded]
        each = [
            reduce(_Hits.__and__, self._wanted(q, min_score, by_look)) for q in queries if q.wanted
        ]
        parts = [reduce(_Hits.__or__, each)] if each else []
        if kind:
            parts.append(self._filed_under({KIND + kind}, 0))
        if like:
            near = embeddings.likenesses(self._entries.database.connection, like[0], ALIKE)
            others = near.pictures != like[1]
            parts = [replace(part, scores=np.ones_like(part.scores)) for part in parts]
            parts.append(_Hits(near.pictures[others], near.cosines[others]))
        if not parts and not excluded:
            raise UsageError("say what to find: some words, --kind or --like")
        hits = reduce(_Hits.__and__, parts) if parts else self._selected(_EVERYTHING)
        hits -= self._selected(_DISPLACED)
        for word in excluded:
            key = self._forms.key(word)
            hits -= (
                self._by_word(key, min_score)
                if self._is_known(key)
                else self._by_look(word, min_score)
            )
        return Matches(
            self._entries, hits.pictures[np.argsort(-hits.scores, kind="stable")], min_score
        )

    def everything(self) -> Matches:
        hits = self._selected(_EVERYTHING) - self._selected(_DISPLACED)
        return Matches(self._entries, hits.pictures[::-1], MIN_SCORE)

    def _wanted(self, query: Query, min_score: float, by_look: bool) -> list[_Hits]:
        keys = list(dict.fromkeys(map(self._forms.key, query.wanted)))
        known = [] if by_look else list(filter(self._is_known, keys))
        parts = [self._by_word(key, min_score) for key in known]
        for phrase in query.loose:  # "clock tower" is also a tower with a clock
            if (key := self._forms.key(phrase)) in known:
                apart = (self._by_word(self._forms.key(word), min_score) for word in phrase.split())
                parts[known.index(key)] |= reduce(_Hits.__and__, apart)
        if len(known) == len(keys):
            return parts
        # In "Hund am Strand", the last word is not our "strand".
        is_english = Passages([query.text], self._model.glossary).is_english[0]
        return [p for p in parts if is_english and len(p.pictures)] + [
            self._by_look(query.text, min_score)
        ]

    def _is_known(self, key: str) -> bool:
        return self._forms.is_in_lexicon(key) or self._entries.has(key)

    def _is_phrase(self, words: str) -> bool:
        return self._is_known(self._forms.key(words))

    def _by_word(self, key: str, min_score: float) -> _Hits:
        return self._filed_under(self._forms.looked_up_by(key), min_score)

    def _filed_under(self, forms: set[str], min_score: float) -> _Hits:
        # One text of numbers comes out of SQLite several times quicker than as many rows.
        (listed,) = self._entries.database.connection.execute(
            """SELECT group_concat(picture * 256 + score) FROM postings WHERE score >= ? AND word IN
            (SELECT word FROM forms WHERE form IN (SELECT value FROM json_each(?)))""",
            (int(min_score * SCORE_STEPS + 0.5), json.dumps(list(forms))),
        ).fetchone()
        pictures, scores = np.divmod(np.sort(np.fromstring(listed or "", np.int64, sep=",")), 256)
        is_best = np.diff(pictures, append=-1) != 0
        return _Hits(pictures[is_best], scores[is_best] / SCORE_STEPS)

    def _selected(self, query: str) -> _Hits:
        rows = self._entries.database.connection.execute(f"SELECT group_concat(id) FROM ({query})")
        pictures = np.sort(np.fromstring(rows.fetchone()[0] or "", np.int64, sep=","))
        return _Hits(pictures, np.ones(len(pictures)))

    def _by_look(self, text: str, min_score: float) -> _Hits:
        vector, usual, spread = self._likeness.of_text(text)
        names = [] if " " in text else self._likeness.translations(vector)
        filed = self._filed_under(set().union(*map(self._forms.looked_up_by, names)), min_score)
        least = usual + (LEAST_SURPRISE if names else SURPRISE) * spread
        near = embeddings.likenesses(self._entries.database.connection, vector, max(least, 1e-3))
        is_match = near.cosines >= np.maximum(near.best - NEAR_THE_BEST, usual + SURPRISE * spread)
        is_match |= np.isin(near.pictures, filed.pictures)
        return _Hits(near.pictures[is_match], near.cosines[is_match])

    @cached_property
    def _likeness(self) -> "Likeness":
        from sightword.fusion.likeness import Likeness

        return Likeness(self._model.naming.method.knowledge)
