"""One list from the terms of a text and those of the pixels, with one term for each thing."""

from collections.abc import Sequence
from dataclasses import replace

from sightword.records import Term
from sightword.visibility.selection import CONTENDING, STANDING_BACK, Found
from sightword.words.dictionary import Dictionary
from sightword.words.lexicon import NONE, Lexicon

# In other kinds of picture, naming sees only look-alikes: a "fence" in a bar chart.
NAMED_KINDS = ("photo", "drawing")
SURE, CLEARLY = 0.5, 0.2
# A diagram is a drawing too. Beside a caption, a name needs this much to be added to one.
SURE_OF_A_DRAWING = 0.8
# Animals, body parts, food, natural objects and plants: naming takes one for another of its class.
_MISTAKEN_CLASSES = (5, 8, 13, 17, 20)


class Joiner:
    def __init__(self, dictionary: Dictionary, lexicon: Lexicon) -> None:
        self._dictionary = dictionary
        self._lexicon = lexicon

    def __call__(
        self, said: Sequence[Found], seen: Sequence[Term], kind: str
    ) -> tuple[list[Term], dict[int, str]]:
        """The names that the pixels add, and a `specific` for some of `said`, by their index.

        A term of `said` that the pixels name too is marked as confirmed.
        """
        specifics: dict[int, str] = {}
        added, named = [], set()
        ranked = sorted(said, key=lambda term: (term.stands_back, -term.visible))
        for name in seen if kind in NAMED_KINDS else ():
            twin, is_finer = self._twin(name, ranked)
            if twin is None:
                added.append(name)
            elif name.visible >= SURE:
                named.add(twin.index)
                twin.is_confirmed |= twin.visible >= CONTENDING
                finer = name.specific or (name.term if is_finer else None)
                if finer and (is_finer or twin.key == name.term) and finer.lower() != twin.key:
                    specifics.setdefault(twin.index, finer)
        shown = [term for term in ranked if term.visible >= SURE and term.is_head]
        return [self._doubted(name, shown, named, kind) for name in added], specifics

    def _twin(self, name: Term, ranked: Sequence[Found]) -> tuple[Found | None, bool]:
        """The text's term for the same thing, and whether `name` is the finer of the two."""
        lexicon = self._lexicon
        sense = self._dictionary.synset(name.concept)
        concept = lexicon.concept_index.get(name.concept or "", NONE)
        synonyms = lexicon.synonyms.get(name.term, {name.term})
        for term in ranked:
            if term.visible >= SURE and term.is_head:
                # The dictionary knows more words, and the lexicon what they mean of a picture.
                own = {lexicon.concept_index.get(self._dictionary.id(term.sense) or "", NONE)}
                own.update(lexicon.by_lemma.get(term.key) or lexicon.by_lemma.get(term.head, ()))
                if (
                    not synonyms.isdisjoint((term.key, term.head))
                    or (sense != NONE and sense in (term.sense, *term.ancestors))
                    or any(concept in lexicon.lineage(other) for other in own)
                ):
                    return term, False
                is_broader = term.is_entry and own & lexicon.lineage(concept)
                if is_broader or name.term.endswith(f" {term.key}"):
                    return term, True
            if term.key == name.term:
                return term, False
        return None, False

    def _doubted(self, name: Term, shown: Sequence[Found], named: set[int], kind: str) -> Term:
        """Beside a caption's "wolf", which naming did not find, its "dog" is that wolf. Beside
        a "rat" that it did find, its "mouse" is still that rat."""
        classes, parent = self._dictionary.classes, self._dictionary.parent
        sense = self._dictionary.synset(name.concept)
        is_look_alike = classes[sense] in _MISTAKEN_CLASSES and any(
            classes[term.sense] == classes[sense]
            and term.is_confirmed
            and (
                term.index not in named
                or (parent[term.sense] == parent[sense] and name.visible < term.visible - CLEARLY)
            )
            for term in shown
        )
        is_unsure = kind == "drawing" and name.visible < SURE_OF_A_DRAWING
        if is_look_alike or is_unsure:
            return replace(name, visible=round(STANDING_BACK * name.visible, 4))
        return name
