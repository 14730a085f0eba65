"""Many texts as one run of tokens, so that all that follows can be done with arrays."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from sightword.arrays import Array, Bools, Floats
from sightword.words import glossary, speech, vectors
from sightword.words.cleaning import cleaned
from sightword.words.glossary import Entry, Glossary
from sightword.words.language import is_english
from sightword.words.lexicon import NONE

# Stands before and after each text, as often as anything looks aside.
MARGIN = [speech.EDGE] * 4


class Passages:
    """Attributes:
    tokens: those of all texts, between margins.
    entries, ids: what is known of each distinct token, and which of them each token is.
    starts, ends: (texts,) where each text's tokens lie.
    text: (tokens,) the text that each is in or after.
    """

    def __init__(self, texts: Sequence[str], words: Glossary) -> None:
        self.glossary = words
        self.tokens, lengths = list(MARGIN), []
        for text in texts:
            own = speech.tokenise(cleaned(text))
            lengths.append(len(own) + len(MARGIN))
            self.tokens += own
            self.tokens += MARGIN
        self.ends = np.cumsum(lengths, dtype=int)
        self.starts = self.ends - np.array(lengths, int) + len(MARGIN)
        self.text = np.pad(np.repeat(np.arange(len(texts)), lengths), (len(MARGIN), 0))
        self._distinct, self.ids = speech.numbered(self.tokens)
        self.entries: list[Entry] = list(map(words.entry, self._distinct))
        self.lowers, self.lemmas, *numbers = zip(*self.entries, strict=True)
        self.rows, self.word_flags = map(np.array, numbers)
        self.flags = self.word_flags[self.ids]
        self._lower_number = dict(zip(self.lowers, range(len(self.lowers)), strict=True))
        self._lower_ids = np.array([self._lower_number[word] for word in self.lowers])[self.ids]

    def has(self, flags: int) -> Bools:
        return self.flags & flags != 0

    def among(self, words: frozenset[str] | set[str]) -> Bools:
        """(tokens,) whether each, in lower case, is one of `words`."""
        marked = np.zeros(len(self.lowers), bool)
        marked[[self._lower_number[word] for word in words if word in self._lower_number]] = True
        return marked[self._lower_ids]

    def by_text(self, values: Array) -> Floats:
        return np.bincount(self.text, values, len(self.starts))[: len(self.starts)]

    def words(self, start: int, end: int) -> list[str]:
        return [self.lowers[word] for word in self.ids[start:end].tolist()]

    @cached_property
    def is_english(self) -> Bools:
        """(texts,). Only a text with few familiar words needs a closer look."""
        is_word = ~self.has(glossary.MARK | glossary.NUMBER | glossary.LETTER | glossary.CODE)
        is_familiar = self.has(7 | glossary.FUNCTION) & ~self.has(glossary.FOREIGN)
        english = self.by_text(is_word & is_familiar) >= 0.8 * self.by_text(is_word)
        english &= self.by_text(self.has(glossary.OTHER_SCRIPT)) == 0
        for text in np.flatnonzero(~english).tolist():
            own = self.ids[self.starts[text] : self.ends[text]].tolist()
            english[text] = is_english([self.entries[word] for word in own])
        return english

    @cached_property
    def opens_sentence(self) -> Bools:
        is_after_stop = np.roll(self.among({".", "!", "?", speech.EDGE}), 1)
        is_after_panel = np.roll(self.among({")"}), 1) & np.roll(self.has(glossary.LETTER), 2)
        return (is_after_stop | is_after_panel) & self.has(glossary.CAPITAL) | np.roll(
            self.ids == 0, 1
        )

    @cached_property
    def is_name(self) -> Bools:
        """(tokens,) whether a capital letter is the word's own, and not there for its place."""
        is_capital = self.has(glossary.CAPITAL)
        sentence = np.cumsum(self.opens_sentence)
        is_common = self.has(vectors.LOWER_CASE) & ~self.has(glossary.NO_TERM | glossary.CODE)
        is_title = np.bincount(sentence, is_common & ~is_capital) == 0
        return is_capital & ~(is_common & (self.opens_sentence | is_title[sentence]))

    @cached_property
    def classes(self) -> Array:
        """(tokens,) parts of speech. The dictionary overrules the tagger where it is sure."""
        weights = self.glossary.english.speech_weights
        classes = speech.classify(weights, self._distinct, self.ids)
        only_noun = self.flags & (7 | glossary.PARTICIPLE) == vectors.NOUN
        is_name = self.has(glossary.CAPITAL) & ~self.opens_sentence
        is_no_noun = self.has(7) & ~self.has(vectors.NOUN | glossary.CODE) & ~is_name
        is_jargon = ~self.has(7 | glossary.PARTICIPLE) & ~np.roll(classes == speech.NOUN, -1)
        is_no_noun &= classes == speech.NOUN
        classes[is_no_noun & ~self.has(glossary.PARTICIPLE)] = speech.VERB
        classes[is_no_noun & self.has(vectors.ADJECTIVE)] = speech.ADJECTIVE
        classes[only_noun | self.has(glossary.CODE) | is_jargon & self._is_no_adjective] = (
            speech.NOUN
        )
        is_measure = self.has(glossary.MEASURE) & np.roll(self.has(glossary.NUMBER), 1)
        classes[self.has(glossary.NO_TERM) | is_measure | ~self.is_english[self.text]] = (
            speech.OTHER
        )
        return classes

    @property
    def _is_no_adjective(self) -> Bools:
        endings = ("al", "ic", "ly", "ous", "ive", "ble", "ent", "ar", "ary", "like", "ize", "izes")
        return ~np.array([lower.endswith(endings) for lower in self.lowers])[self.ids]

    @cached_property
    def traits(self) -> Array:
        """(distinct tokens, 12) of the word table; zero for a word that it lacks."""
        return self.glossary.table.traits[self.rows] * (self.rows != NONE)[:, None]

    @cached_property
    def vectors(self) -> Floats:
        """(distinct tokens, dimensions). Marks, numbers and units have none."""
        is_word = self.word_flags & glossary.NO_TERM == 0
        found = self.glossary.table.vectors(self.lemmas, np.where(is_word, self.rows, 0))
        return found * is_word[:, None]
