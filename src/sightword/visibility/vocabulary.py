"""Turns the terms of a text into those of a user's own list."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sightword.visibility.selection import Found
from sightword.words.candidates import Extractor
from sightword.words.lexicon import NONE


class TextVocabulary:
    """A term counts as present under any of its names: with "Animals" on the list, a dog is one."""

    def __init__(self, terms: Sequence[str], extractor: Extractor) -> None:
        dictionary = extractor.glossary.dictionary
        self._by_key: dict[str, list[str]] = {}
        self._by_sense: dict[int, list[str]] = {}
        for term in terms:
            key = extractor.key(_in_plain_order(term))
            self._by_key.setdefault(key, []).append(term)
            if key in dictionary.index:
                sense = dictionary.likeliest(dictionary.index[key])
                self._by_sense.setdefault(sense, []).append(term)

    @property
    def keys(self) -> list[str]:
        return list(self._by_key)

    def __call__(self, terms: Sequence[Found]) -> dict[str, Found]:
        best: dict[str, Found] = {}
        heads = {term.key: term for term in terms if term.is_head}
        # Whoever would list "infarction" lists the "myocardial infarction" that the text has.
        terms = [_at_least(term, heads.get(term.head, term)) for term in terms]
        for found in sorted(terms, key=lambda term: -term.score):
            for listed, sense in self._matches(found):
                best.setdefault(listed, replace(found, sense=sense))
        return best

    def _matches(self, found: Found) -> Iterator[tuple[str, int]]:
        yield from ((listed, found.sense) for listed in self._by_key.get(found.key, ()))
        for sense in (found.sense, *found.ancestors) if found.is_head else ():
            if sense != NONE:
                yield from ((listed, sense) for listed in self._by_sense.get(sense, ()))


def _at_least(term: Found, head: Found) -> Found:
    return replace(
        term, visible=max(term.visible, head.visible), keyword=max(term.keyword, head.keyword)
    )


def _in_plain_order(heading: str) -> str:
    """Subject headings are written "Infarction, Myocardial" and "Cats (Domestic)"."""
    return " ".join(reversed(heading.partition(" (")[0].replace("_", " ").split(", ")))
