"""One list from the terms of a text and those of the pixels, with one term for each thing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from sightword.records import Term
from sightword.visibility.selection import STANDING_BACK, Found
from sightword.words.dictionary import Dictionary
from sightword.words.lexicon import NONE, Lexicon

# In other kinds of picture, naming sees only look-alikes: a "fence" in a bar chart.
NAMED_KINDS = ("photo", "drawing")
SURE = 0.5
# A diagram is a drawing too. Beside a caption, a name needs this much to be added to one.
SURE_OF_A_DRAWING = 0.8
# Animals, body parts, food, natural objects and plants: naming takes one for another of its class.
_MISTAKEN_CLASSES = (5, 8, 13, 17, 20)


class Joiner:
    def __init__(self, dictionary: Dictionary, lexicon: Lexicon) -> None:
        self._dictionary = dictionary
        self._lexicon = lexicon

    def __call__(
        self, said: Sequence[Found], seen: Sequence[Term], kind: str, fit: Mapping[str, float]
    ) -> tuple[list[Term], dict[int, str]]:
        """The names that the pixels add, and a `specific` for some of `said`, by their index.

        Terms of `said` that the pixels name too are confirmed. `fit` has the cosine with the
        picture of each term that has one.
        """
        specifics: dict[int, str] = {}
        added, named = [], set()
        ranked = sorted(said, key=lambda term: (term.stands_back, -term.visible))
        for name in seen if kind in NAMED_KINDS else ():
            twin, is_finer = self._twin(name, ranked)
            if twin is None:
                added.append(name)
                continue
            if name.visible >= SURE:
                named.add(twin.index)
                twin.is_confirmed |= twin.visible >= SURE / 2
            finer = name.specific or (name.term if is_finer else None)
            if (
                finer
                and name.visible >= SURE
                and (is_finer or twin.key == name.term)
                and finer.lower() != twin.key
            ):
                specifics.setdefault(twin.index, finer)
        unnamed = [t for t in ranked if t.visible >= SURE and t.is_head and t.index not in named]
        return [self._doubted(name, unnamed, kind, fit) for name in added], specifics

    def _twin(self, name: Term, ranked: Sequence[Found]) -> tuple[Found | None, bool]:
        """The text's term for the same thing, and whether `name` is the finer of the two."""
        sense = self._dictionary.synset(name.concept)
        above = set(self._dictionary.ancestors(np.array([sense]))[0].tolist()) - {NONE}
        synonyms = self._lexicon.synonyms.get(name.term, {name.term})
        head = name.term.rpartition(" ")[2]
        for term in ranked:
            if term.visible >= SURE and term.is_head:
                if (
                    term.key in synonyms
                    or term.head in synonyms
                    or (sense != NONE and sense in (term.sense, *term.ancestors))
                ):
                    return term, False
                if term.key == head or (term.is_entry and term.sense in above):
                    return term, True
            if term.key == name.term:
                return term, False
        return None, False

    def _doubted(
        self, name: Term, unnamed: Sequence[Found], kind: str, fit: Mapping[str, float]
    ) -> Term:
        """Beside a caption's "wolf", which naming did not find, its "dog" is that wolf."""
        classes = self._dictionary.classes
        own = classes[self._dictionary.synset(name.concept)]
        is_look_alike = own in _MISTAKEN_CLASSES and any(
            classes[term.sense] == own and fit.get(term.key, 1) > fit.get(name.term, 0)
            for term in unnamed
        )
        is_unsure = kind == "drawing" and name.visible < SURE_OF_A_DRAWING
        if is_look_alike or is_unsure:
            return replace(name, visible=round(STANDING_BACK * name.visible, 4))
        return name
