"""Parts of speech, by a linear classifier over hashed features of a five-word window."""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from sightword.arrays import Array, Ints

NOUN, ADJECTIVE, VERB, OTHER = range(4)
ROWS = 2**18
REACH = 2  # words seen on either side

_TOKEN = re.compile(r"[^\W_]+(?:-[^\W_]+)*|['\u2019]s\b|\S")
_EDGE = " "  # stands before and after each text; no token can equal it


def tokenise(text: str) -> list[str]:
    """Words and marks. A hyphenated word such as "t-shirt" or "COVID-19" is one token."""
    return _TOKEN.findall(text)


def parts_of_speech(weights: Array, texts: Sequence[Sequence[str]]) -> list[list[int]]:
    """For each tokenised text, the class of each token. `weights` is (ROWS, 4)."""
    classes = iter(weights[feature_rows(texts)].sum(axis=1).argmax(axis=1).tolist())
    return [[next(classes) for _ in tokens] for tokens in texts]


def feature_rows(texts: Sequence[Sequence[str]]) -> Ints:
    """(tokens of all texts, features): the rows of the weight table that each token sums."""
    margin = [_EDGE] * REACH
    stream = margin + [token for tokens in texts for token in (*tokens, *margin)]
    traits = np.array([_traits(token) for token in stream], np.int64)
    at = np.flatnonzero([token is not _EDGE for token in stream])
    word = traits[:, 0]
    columns = [*traits[at].T]
    columns += [traits[at + step, trait] for step in (-2, -1, 1, 2) for trait in (0, 1, 2)]
    columns += [word[at + a] * 31 + word[at + b] for a, b in ((-1, 0), (0, 1), (-1, 1))]
    salts = np.arange(len(columns)) * 40_503
    return ((np.stack(columns, axis=1) + salts) % ROWS).astype(np.int32)


@lru_cache(maxsize=100_000)
def _traits(token: str) -> tuple[int, ...]:
    """Hashes of the word, its shape and its endings. Neighbours show only the first three."""
    word = token.lower()
    shape = f"{token[0].isupper()}{token.isupper()}{token.isalpha()}{token[0].isdigit()}"
    traits = (word, shape, word[-3:], word[-1:], word[-2:], word[-4:], word[:3])
    return tuple(zlib.crc32(trait.encode(errors="replace")) for trait in traits)
