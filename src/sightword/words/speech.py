"""Parts of speech, by a linear classifier over hashed features of a five-word window."""

import re
import struct
import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from sightword.arrays import Array, Ints

NOUN, ADJECTIVE, VERB, OTHER = range(4)
ROWS = 2**18
REACH = 2  # words seen on either side

_TOKEN = re.compile(r"\b[A-Z]\. [a-z]{3,}\b|[^\W_]+(?:-[^\W_]+)*|['\u2019]s\b|\S")
EDGE = " "  # stands before and after each text; no token can equal it


def tokenise(text: str) -> list[str]:
    """Words and marks. Each of "t-shirt", "COVID-19" and "E. coli" is one token."""
    return _TOKEN.findall(text)


def numbered(tokens: Sequence[str]) -> tuple[list[str], Ints]:
    """The distinct tokens in the order of their first use, and which of them each token is."""
    distinct = list(dict.fromkeys(tokens))
    number = dict(zip(distinct, range(len(distinct)), strict=True))
    return distinct, np.fromiter(map(number.__getitem__, tokens), np.int64, len(tokens))


def parts_of_speech(weights: Array, texts: Sequence[Sequence[str]]) -> list[list[int]]:
    """For each tokenised text, the class of each token. `weights` is (ROWS, 4)."""
    distinct, ids = numbered(_stream(texts))
    classes = iter(classify(weights, distinct, ids)[ids != 0].tolist())
    return [[next(classes) for _ in tokens] for tokens in texts]


def classify(weights: Array, distinct: Sequence[str], ids: Ints) -> Array:
    """The class of each token of a `numbered` stream, which has edges around each text."""
    whole_rows = np.ascontiguousarray(weights).view(np.int32)[:, 0]  # four weights in one step
    sums = np.zeros((len(ids), 4), np.int16)
    for rows in _columns(distinct, ids):
        sums += whole_rows.take(rows).view(np.int8).reshape(-1, 4)
    return np.where(ids == 0, OTHER, sums.argmax(axis=1))


def feature_rows(texts: Sequence[Sequence[str]]) -> Ints:
    """(tokens of all texts, features): the rows of the weight table that each token sums."""
    distinct, ids = numbered(_stream(texts))
    return np.stack([rows[ids != 0] for rows in _columns(distinct, ids)], axis=1, dtype=np.int32)


def _stream(texts: Sequence[Sequence[str]]) -> list[str]:
    margin = [EDGE] * REACH
    return margin + [token for tokens in texts for token in (*tokens, *margin)]


def _columns(distinct: Sequence[str], ids: Ints) -> Iterator[Ints]:
    table = np.frombuffer(b"".join(map(_traits, distinct)), np.uint32).reshape(len(distinct), -1)
    traits = table.T.take(np.pad(ids, REACH), axis=1)

    def at(step: int, trait: int = 0) -> Ints:
        return traits[trait, REACH + step :][: len(ids)]

    columns = [at(0, trait) for trait in range(len(traits))]
    columns += [at(step, trait) for step in (-2, -1, 1, 2) for trait in (0, 1, 2)]
    columns += [at(a) * 31 + at(b) for a, b in ((-1, 0), (0, 1), (-1, 1))]
    return ((column + 40_503 * salt) & (ROWS - 1) for salt, column in enumerate(columns))


@lru_cache(maxsize=60_000)
def _traits(token: str) -> bytes:
    """Hashes of the word, its shape and its endings. Neighbours show only the first three."""
    word = token.lower()
    shape = f"{token[0].isupper()}{token.isupper()}{token.isalpha()}{token[0].isdigit()}"
    traits = (word, shape, word[-3:], word[-1:], word[-2:], word[-4:], word[:3])
    return struct.pack("7I", *[zlib.crc32(trait.encode(errors="replace")) for trait in traits])
