"""The forms under which a word is filed and looked for: its own, and the ids of its concepts."""

import unicodedata
from functools import cached_property, lru_cache

import numpy as np

from sightword.model import Model
from sightword.words import glossary, speech
from sightword.words.candidates import Extractor
from sightword.words.lexicon import NONE

# What people look for under a word, though WordNet has it elsewhere: a bus, and a "fridge".
_ALSO_UNDER = {
    "public_transport.n.01": "vehicle.n.01",
    "refrigerator.n.01": "electric_refrigerator.n.01",
}


class Forms:
    def __init__(self, model: Model) -> None:
        self._model = model
        self.key = lru_cache(glossary.REMEMBERED)(self._key)

    @cached_property
    def _extractor(self) -> Extractor:
        return Extractor(self._model.glossary)

    def _key(self, word: str) -> str:
        """The same for "Dogs" and "dog". Case is folded first, so that "DOGS" is no acronym."""
        text = unicodedata.normalize("NFC", word).encode(errors="replace").decode()
        return self._extractor.key(text.replace("_", " ").casefold())

    def filed_under(self, key: str, concept: str) -> set[str]:
        """A "hot dog" is no dog, but "xylem cell" is under xylem, and "Berlin Wall" Berlin."""
        dictionary = self._model.glossary.dictionary
        noun = dictionary.index.get(key)
        forms = {key}
        if noun is None or dictionary.is_proper[noun]:
            words = [self.key(token) for token in speech.tokenise(key)]
            forms.update(word for word in words if any(map(str.isalnum, word)))
        forms.update([_without_accents(form) for form in forms])
        return forms | self._lineage(concept) if concept else forms

    def _lineage(self, concept: str) -> set[str]:
        dictionary, lexicon = self._model.glossary.dictionary, self._model.lexicon
        above = dictionary.ancestors(np.array([dictionary.synset(concept)]), depth=20)[0].tolist()
        ids = {concept, *(dictionary.id(synset) or concept for synset in above)}
        ids.update([_ALSO_UNDER[own] for own in ids & _ALSO_UNDER.keys()])
        # The lexicon knows second parents too, and links that WordNet lacks.
        known = [lexicon.concept_index[i] for i in ids if i in lexicon.concept_index]
        return ids | {lexicon.concepts[c] for own in known for c in lexicon.lineage(own)}

    def senses(self, key: str) -> list[str]:
        """What the word is likely to mean of a picture: a "dog" is no frankfurter."""
        dictionary, lexicon = self._model.glossary.dictionary, self._model.lexicon
        if key in lexicon.narrower:  # its concept is that of a broader word
            return []
        if key in lexicon.name_index:
            own = lexicon.senses[lexicon.name_index["person" if key == "people" else key]].tolist()
            return [lexicon.concepts[concept] for concept in own if concept != NONE]
        if key in lexicon.by_lemma:
            return [lexicon.concepts[concept] for concept in lexicon.by_lemma[key]]
        noun = dictionary.index.get(key)
        return [] if noun is None else [dictionary.id(dictionary.likeliest(noun)) or ""]

    def usual_sense(self, word: str) -> str | None:
        """Of a user's own word. With a capital, "Turkey" and "Robin" may well be names."""
        key, lexicon, dictionary = (
            self.key(word),
            self._model.lexicon,
            self._model.glossary.dictionary,
        )
        is_everyday = key in lexicon.name_index and lexicon.everyday[lexicon.name_index[key]]
        if word[:1].isupper() and (
            not is_everyday or dictionary.names_place[dictionary.index.get(key, NONE)]
        ):
            return None
        return next(iter(self.senses(key)), None)

    def looked_up_by(self, key: str) -> set[str]:
        return {key, *self._model.lexicon.synonyms.get(key, ()), *self.senses(key)}

    def is_in_lexicon(self, key: str) -> bool:
        return key in self._model.lexicon.name_index or key in self._model.lexicon.by_lemma

    def finer(self, specific: str, concept: str | None) -> str:
        return self._model.lexicon.finer(specific, concept) or ""

    def item(self, word: str, concept: str | None) -> str | None:
        return self._model.wikidata.item(word, concept)

    def broader(self, term: str, concept: str | None, most: int = 3) -> list[str]:
        """Everyday words for what it is a kind of, the nearest first."""
        lexicon, lineage = self._model.lexicon, self._lineage(concept) if concept else set()
        above = [
            lexicon.concept_index[c] for c in lineage - {concept} if c in lexicon.concept_index
        ]
        names = (self._everyday.get(c) for c in sorted(above, key=lambda c: (lexicon.kinds[c], c)))
        return [name for name in dict.fromkeys(names) if name and name != self.key(term)][:most]

    @cached_property
    def _everyday(self) -> dict[int, str]:
        lexicon = self._model.lexicon
        names = [lexicon.names[at] for at in np.flatnonzero(lexicon.everyday)] + lexicon.general
        return {lexicon.sense(name): name for name in names if name not in lexicon.narrower}

    @property
    def general(self) -> list[str]:
        return self._model.lexicon.general

    def path(self, term: str, concept: str | None) -> tuple[str, ...]:
        """Under the broadest of the lexicon's general words that fits: ("animal", "dog")."""
        lineage = self._lineage(concept) - {concept} if concept else set()
        general = next((name for sense, name in self._general if sense in lineage), None)
        return (general, term) if general and general != self.key(term) else (term,)

    @cached_property
    def _general(self) -> list[tuple[str, str]]:
        lexicon = self._model.lexicon
        names = sorted(lexicon.general, key=lambda name: -lexicon.kinds[lexicon.sense(name)])
        return [(lexicon.concepts[lexicon.sense(name)], name) for name in names]


def _without_accents(text: str) -> str:
    plain = "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))
    return plain if plain.isascii() else text
