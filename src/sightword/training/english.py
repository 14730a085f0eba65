"""Trains the part-of-speech tagger, and gathers the word forms that the noun extractor needs."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import SGDClassifier

from sightword.arrays import Array
from sightword.training import tables
from sightword.training.lexicon import everyday_senses
from sightword.training.wordnet import WordNet
from sightword.words import speech
from sightword.words.phrases import English

_CLASSES = {"NN": speech.NOUN, "JJ": speech.ADJECTIVE, "VB": speech.VERB}


def build_english(wordnet: WordNet, tagged_lines: Iterable[str]) -> English:
    human = {"person.n.01", "people.n.01"}
    people = {noun for noun, senses in wordnet.senses.items() if senses[0].lineage & human}
    people |= tables.words("gendered") | tables.words("unusable")
    harmless = {word: row[0] for row in tables.rows("harmless-people", ",") for word in row[1:]}
    return English(
        fit_speech(tagged_lines),
        nouns=frozenset(noun for noun in wordnet.senses if " " not in noun),
        irregular=wordnet.irregular | {row[0]: row[-1] for row in tables.rows("plurals")},
        not_things=frozenset(tables.words("not-things")),
        personal=frozenset(people - set(everyday_senses(wordnet)) - set(harmless)),
        harmless=harmless,
    )


def fit_speech(tagged_lines: Iterable[str]) -> Array:
    """The tagger's int8 table, from lines of `word/TAG` with Penn tags."""
    texts, classes = zip(*map(read_tagged, tagged_lines), strict=True)
    rows = speech.feature_rows(texts)
    starts = np.arange(0, rows.size + 1, rows.shape[1], dtype=np.int32)
    shape = (len(rows), speech.ROWS)
    features = csr_matrix((np.ones(rows.size, np.float32), rows.ravel(), starts), shape)
    classifier = SGDClassifier(
        alpha=2e-6, max_iter=6, tol=None, average=True, fit_intercept=False, random_state=0
    )
    weights = classifier.fit(features, np.concatenate(classes)).coef_.T
    return np.ascontiguousarray(np.rint(weights * 127 / np.abs(weights).max()), np.int8)


def read_tagged(line: str) -> tuple[list[str], list[int]]:
    """Tokens and classes, with hyphenated words joined again as our tokeniser leaves them."""
    tokens: list[str] = []
    classes: list[int] = []
    joining = False
    for item in line.split():
        token, _, tag = item.rpartition("/")
        is_hyphen = tag == "HYPH" and token == "-" and bool(tokens)
        if joining or is_hyphen:
            token = tokens.pop() + token
            classes.pop()
        if token:
            tokens.append(token)
            classes.append(_CLASSES.get(tag[:2], speech.OTHER))
        joining = is_hyphen
    return tokens, classes
