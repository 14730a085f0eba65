"""Finds the nouns and the set phrases ("fire hydrant") in English text."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from sightword.arrays import Array
from sightword.parallel import batched
from sightword.words import speech

LONGEST_PHRASE = 3
_PLURAL_ENDINGS = (("s", ""), ("ies", "y"), ("es", ""), ("men", "man"))
_SINGULAR_ENDINGS = ("ss", "us", "is", "ics")
_LOOKING = {"at", "for", "to", "toward", "towards", "into", "facing", "faces", "from"}


@dataclass(frozen=True)
class English:
    """What the extractor knows of the language.

    Attributes:
        speech_weights: the table of `speech.parts_of_speech`.
        nouns: every single-word noun, in its dictionary form.
        irregular: plural -> singular. A word that stays as it is ("jeans") maps to itself.
        not_things: nouns that make no term, such as "front" and "group".
        personal: words for people that could judge or offend, and are never learned unasked.
        harmless: any other word for people outside the lexicon -> the name that it falls under.
    """

    speech_weights: Array
    nouns: frozenset[str]
    irregular: Mapping[str, str]
    not_things: frozenset[str]
    personal: frozenset[str]
    harmless: Mapping[str, str]

    def singular(self, phrase: str) -> str:
        """The dictionary form of a lower-case noun or phrase. An unknown word is left alone."""
        start, space, word = phrase.rpartition(" ")
        if word in self.irregular:
            return start + space + self.irregular[word]
        if not (word.endswith(_SINGULAR_ENDINGS) and word in self.nouns):
            for plural, ending in _PLURAL_ENDINGS:
                stem = word.removesuffix(plural)
                if stem != word and len(stem) > 1 and stem + ending in self.nouns:
                    return start + space + stem + ending
        return phrase

    def noun_phrases(self, texts: Sequence[str], known: Collection[str]) -> list[list[str]]:
        """For each text, its nouns in order, singular and in lower case.

        Words that form a phrase in `known` come out as that one phrase.
        """
        found = []
        for batch in batched(texts, 2000):
            tokenised = [speech.tokenise(text) for text in batch]
            tagged = speech.parts_of_speech(self.speech_weights, tokenised)
            for tokens, classes in zip(tokenised, tagged, strict=True):
                words = [token.lower() for token in tokens]
                found.append([term for term, _, _ in self.spans(words, classes, known)][::-1])
        return found

    def spans(
        self, words: list[str], classes: list[int], known: Collection[str]
    ) -> Iterator[tuple[str, int, int]]:
        """Each noun or set phrase with its bounds, from the last to the first.

        A phrase ends in its head, so we look for the longest that ends at each noun.
        """
        end = len(words)
        while end > 0:
            length = 1
            if classes[end - 1] == speech.NOUN and not _is_the_viewer(words, end):
                phrase, length = self._longest(words, classes, end, known)
                if len(phrase) > 1 and any(map(str.isalpha, phrase)):
                    yield phrase, end - length, end
            end -= length

    def _longest(
        self, words: list[str], classes: list[int], end: int, known: Collection[str]
    ) -> tuple[str, int]:
        last = words[end - 1]
        singular = self.singular(last)
        for length in range(min(LONGEST_PHRASE, end), 1, -1):
            start = " ".join(words[end - length : end - 1]).replace(" 's", "'s")
            forms = [f"{start} {singular}", f"{start} {last}", f"{start} {last.removesuffix('s')}"]
            if length == 2 and classes[end - 2] == speech.NOUN:  # "skate board", "t shirt"
                forms += (start + singular, f"{start}-{singular}")
            for form in forms:
                if form in known:
                    return form, length
        return singular, 1


def _is_the_viewer(words: list[str], end: int) -> bool:
    """In "looking at the camera" there is no camera to be seen."""
    return end > 2 and words[end - 2 : end] == ["the", "camera"] and words[end - 3] in _LOOKING
