"""A cache of embeddings, so that nothing is encoded twice."""

import hashlib
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Protocol

import numpy as np

from sightword import progress
from sightword.arrays import Floats, unit
from sightword.errors import ModelError
from sightword.files import cache_folder
from sightword.parallel import batched, cores, map_in_order
from sightword.records import Picture
from sightword.vision.encoder import BATCH, PictureEncoder, TextEncoder
from sightword.vision.recipe import WIDTH

# Given positions in the caller's list, returns their embeddings; None where there is none.
Encode = Callable[[list[int]], Sequence[Floats | None]]


class Encoder(Protocol):
    name: str
    recipe: str

    def load(self) -> object: ...


class EncoderOfTexts(Encoder, Protocol):
    def encode(self, texts: Sequence[str]) -> Floats: ...


def text_embeddings(
    texts: Sequence[str], encoder: EncoderOfTexts | None = None, batch: int = BATCH
) -> Floats:
    """(texts, 768). The encoder is fetched and loaded only for a text never seen before."""
    used = encoder or TextEncoder()
    keys = _text_keys(texts)
    return _cached(used, keys, lambda rows: list(used.encode([texts[row] for row in rows])), batch)


def stored_text_embeddings(texts: Sequence[str]) -> Floats:
    """Like `text_embeddings`, without the encoder: zero for a text never seen before."""
    return _cached(TextEncoder(), _text_keys(texts), None)


class Unstored:
    """Like `text_embeddings`, but keeps what it encodes in memory only."""

    def __init__(self) -> None:
        self._known: dict[str, Floats] = {}

    def __call__(self, texts: Sequence[str], encoder: EncoderOfTexts) -> Floats:
        vectors = stored_text_embeddings(texts)
        known = self._known = self._known if len(self._known) < 10_000 else {}
        missing = np.flatnonzero(~vectors.any(axis=1)).tolist()
        for some in batched(
            {texts[row]: None for row in missing if texts[row] not in known}, BATCH
        ):
            known.update(
                zip(some, unit(encoder.encode(some).astype("<f2").astype("f4")), strict=True)
            )
        for row in missing:
            vectors[row] = known[texts[row]]
        return vectors


def _text_keys(texts: Sequence[str]) -> list[bytes]:
    return [_digest(text.lower().encode(errors="replace")) for text in texts]


def picture_embeddings(pictures: Sequence[Picture]) -> tuple[Floats, dict[int, str]]:
    """(pictures, 768) for picture files, and the error of each position that is left zero."""
    encoder = PictureEncoder()
    errors = {}

    def encode(rows: list[int]) -> list[Floats | None]:
        results = encoder.encode([pictures[row] for row in rows])
        errors.update({row: r.error for row, r in zip(rows, results, strict=True) if r.error})
        return [result.vector for result in results]

    keys = [_content_key(picture) for picture in pictures]
    vectors = _cached(encoder, keys, encode)
    by_key = {keys[row]: error for row, error in errors.items()}
    return vectors, {row: by_key[key] for row, key in enumerate(keys) if key in by_key}


def _content_key(picture: Picture) -> bytes:
    if isinstance(picture.image, bytes):
        return _digest(hashlib.sha256(picture.image).digest() + repr(picture.box).encode())
    if picture.path and Path(picture.path).is_file():
        with suppress(OSError), Path(picture.path).open("rb") as file:
            content = hashlib.file_digest(file, "sha256").digest()
            return _digest(content + repr(picture.box).encode())
    return _digest(repr(picture).encode())  # unreadable, so nothing is ever stored under it


def _cached(
    encoder: Encoder, keys: list[bytes], encode: Encode | None, batch: int = BATCH
) -> Floats:
    path = cache_folder("embeddings") / f"{_digest(encoder.recipe.encode()).hex()}.sqlite"
    vectors = np.zeros((len(keys), WIDTH), np.float32)
    try:
        with closing(sqlite3.connect(path, timeout=60)) as db:
            db.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
            missing = {key: row for row, key in enumerate(keys) if _find(db, key) is None}
            if missing and encode:
                encoder.load()  # here, so that Ctrl-C can stop a download
                with progress.bar("Encoding", encoder.name, len(missing)) as bar:
                    _fill(db, missing, encode, bar, batch)
            for row, key in enumerate(keys):
                if stored := _find(db, key):
                    vectors[row] = np.frombuffer(stored, "<f2")
    except sqlite3.Error as error:
        raise ModelError(f"cannot use the cache {path}: {error}. It is safe to delete.") from error
    return unit(vectors)


def _fill(
    db: sqlite3.Connection, missing: dict[bytes, int], encode: Encode, bar: progress.Bar, batch: int
) -> None:
    def work(keys: list[bytes]) -> list[tuple[bytes, bytes]]:
        pairs = zip(keys, encode([missing[key] for key in keys]), strict=True)
        bar.advance(len(keys))
        return [(key, v.astype("<f2").tobytes()) for key, v in pairs if v is not None]

    # Stored as they come, so that an interrupted run loses little.
    for group in batched(map_in_order(work, batched(missing, batch), cores()), 32):
        with db:
            for rows in group:
                db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)


def _find(db: sqlite3.Connection, key: bytes) -> bytes | None:
    row = db.execute("SELECT vector FROM vectors WHERE key = ?", (key,)).fetchone()
    return row[0] if row else None


def _digest(key: bytes) -> bytes:
    return hashlib.blake2b(key, digest_size=16).digest()
