"""Many texts as one run of tokens, so that all that follows can be done with arrays."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from sightword.arrays import Array, Bools, Floats, Ints, rolled
from sightword.words import closed, glossary, speech, vectors
from sightword.words.cleaning import cleaned
from sightword.words.glossary import Entry, Glossary
from sightword.words.language import NO_WORD, is_english
from sightword.words.lexicon import NONE

# Stands before and after each text, as often as anything looks aside.
MARGIN = [speech.EDGE] * 5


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
        self.rows, self.nouns, self.word_flags = map(np.array, numbers)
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

    def by_text(self, values: Array) -> Array:
        return np.bincount(self.text, values, len(self.starts))[: len(self.starts)]

    def words(self, start: int, end: int) -> list[str]:
        return [self.lowers[word] for word in self.ids[start:end].tolist()]

    @cached_property
    def is_english(self) -> Bools:
        """(texts,). Only a text with few familiar words needs a closer look."""
        is_word = ~self.has(NO_WORD)
        is_familiar = self.has(vectors.IN_WORDNET | glossary.FUNCTION)
        english = self.by_text(is_word & is_familiar) >= 0.7 * self.by_text(is_word)
        english &= self.by_text(self.has(glossary.OTHER_SCRIPT | glossary.FOREIGN)) == 0
        for text in np.flatnonzero(~english).tolist():
            own = self.ids[self.starts[text] : self.ends[text]].tolist()
            english[text] = is_english([self.entries[word] for word in own])
        return english

    @cached_property
    def opens_sentence(self) -> Bools:
        is_after_stop = rolled(self.among({".", "!", "?", speech.EDGE}), 1)
        is_after_panel = rolled(self.among({")"}), 1) & rolled(self.has(glossary.LETTER), 2)
        return (is_after_stop | is_after_panel) & self.has(glossary.CAPITAL) | rolled(
            self.ids == 0, 1
        )

    @cached_property
    def is_name(self) -> Bools:
        """(tokens,) whether a capital letter is the word's own, and not there for its place."""
        is_capital = self.has(glossary.CAPITAL)
        sentence = np.cumsum(self.opens_sentence)
        is_common = self.has(vectors.LOWER_CASE) & ~self.has(glossary.NO_TERM | glossary.CODE)
        is_title = np.bincount(sentence, is_common & ~is_capital) == 0
        # In "Map of Turkey and China" every word has a capital, as in a heading.
        is_place = self.glossary.dictionary.names_place[self.nouns][self.ids]
        is_place &= rolled(self.among({"of", "in", "from", "to", "near", "across", "and"}), 1)
        return is_capital & (is_place | ~(is_common & (self.opens_sentence | is_title[sentence])))

    @cached_property
    def classes(self) -> Array:
        """(tokens,) parts of speech. The dictionary overrules the tagger where it is sure."""
        classes = speech.classify(self.glossary.english.speech_weights, self._distinct, self.ids)
        is_tagged_noun = classes == speech.NOUN
        known = self.flags & (vectors.IN_WORDNET | glossary.PARTICIPLE)
        is_capitalised = self.has(glossary.CAPITAL) & ~self.opens_sentence
        is_no_noun = is_tagged_noun & (known != 0) & ~self.has(vectors.NOUN) & ~is_capitalised
        classes[is_no_noun & ~self.has(glossary.PARTICIPLE)] = speech.VERB
        classes[is_no_noun & self.has(vectors.ADJECTIVE)] = speech.ADJECTIVE
        is_jargon = (known == 0) & ~rolled(is_tagged_noun, -1) & self._is_no_adjective
        classes[(known == vectors.NOUN) | self.has(glossary.CODE) | is_jargon] = speech.NOUN
        is_measure = self.has(glossary.MEASURE) & rolled(self.has(glossary.NUMBER), 1)
        is_passed_over = self.has(glossary.NO_TERM) | is_measure | ~self.is_english[self.text]
        classes[is_passed_over] = speech.OTHER
        # "A crane lifts steel beams": a plural seldom stands between a noun and a noun phrase.
        opens_phrase = (classes <= speech.ADJECTIVE) | self.among(closed.ARTICLES)
        may_be_verb = self.has(glossary.PLURAL) & self.has(vectors.VERB_OR_ADVERB) & ~is_capitalised
        is_after_singular = rolled((classes == speech.NOUN) & ~self.has(glossary.PLURAL), 1)
        classes[may_be_verb & is_after_singular & rolled(opens_phrase, -1)] = speech.VERB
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
        found = self.glossary.table.vectors(self.lemmas, self.word_rows)
        found[self.word_flags & glossary.NO_TERM != 0] = 0
        return found

    @cached_property
    def word_rows(self) -> Ints:
        """Like `rows`, but never `NONE` for what is no word: nothing need be made up for it."""
        return np.where(self.word_flags & glossary.NO_TERM, 0, self.rows)
