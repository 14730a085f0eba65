"""How concrete a word or phrase is, from 1 ("belief") to 5 ("apple")."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sightword.arrays import Array, Floats, Ints
from sightword.ranking.network import Network
from sightword.words import glossary, speech, vectors
from sightword.words.glossary import Entry, Glossary
from sightword.words.lexicon import NONE

LOWEST, MIDDLE, HIGHEST = 1.0, 3.0, 5.0
STEPS = 50  # of `Concreteness.table` to one point


@dataclass(frozen=True)
class Concreteness:
    """Attributes:
    rated: what people said, of words and phrases in lower case.
    table: uint8, for each word of the word table: its rating, or the prediction.
    pieces: (PIECES,) predicts any other word, as a distance from the middle.
    phrases: a linear model of `phrase_features`.
    """

    rated: dict[str, float]
    table: Array
    pieces: Floats
    phrases: Network

    def of_words(self, words: Sequence[str], rows: Ints) -> Floats:
        """`rows` are the words' own in the word table, or `NONE`."""
        values = self.table[rows] / np.float32(STEPS)
        if len(unknown := np.flatnonzero(rows == NONE)):
            spelled = vectors.mean_of_pieces(self.pieces, [words[at] for at in unknown.tolist()])
            values[unknown] = np.clip(MIDDLE + spelled, LOWEST, HIGHEST)
        return values

    def __call__(self, text: str, words: Glossary) -> tuple[float, bool] | None:
        """The value, and whether people rated it. None for a text without a word in it."""
        key = normalised(text)
        if key in self.rated:
            return self.rated[key], True
        entries = entries_of(key, words)
        if not entries or not any(map(str.isalpha, key)):
            return None
        if key in words.table.index:
            return float(self.table[words.table.index[key]]) / STEPS, False
        features = self.phrase_features(key, entries, words)
        value = features[0] if len(entries) == 1 else self.phrases(np.array([features]))[0, 0]
        return float(np.clip(value, LOWEST, HIGHEST)), False

    def phrase_features(self, key: str, entries: Sequence[Entry], words: Glossary) -> list[float]:
        """The first is the paper's rule: a phrase is as concrete as its most concrete word."""
        content = [e for e in entries if not e.flags & glossary.FUNCTION] or entries
        rows = np.array([entry.row for entry in content])
        values = self.of_words([entry.lemma for entry in content], rows).tolist()
        dictionary = words.dictionary
        noun = dictionary.index.get(words.english.singular(key), NONE)
        is_physical = noun != NONE and dictionary.is_physical[dictionary.likeliest(noun)]
        is_plain = len(content) == len(entries)
        mean = sum(values) / len(values)
        return [
            *(max(values), mean, min(values), values[0], values[-1]),
            *(len(entries) > 2, is_plain, is_plain * mean, is_plain * values[-1]),
            *(noun != NONE, bool(is_physical), entries[0].flags & glossary.FUNCTION > 0),
            entries[0].flags & vectors.VERB_OR_ADVERB > 0,
        ]


def normalised(text: str) -> str:
    return " ".join(text.lower().replace("_", " ").replace("\u2019", "'").split())


def entries_of(key: str, words: Glossary) -> list[Entry]:
    entries = map(words.entry, speech.tokenise(key.replace("-", " ")))
    unread = glossary.MARK | glossary.OTHER_SCRIPT
    return [entry for entry in entries if not entry.flags & unread and entry.lower != "'s"]
