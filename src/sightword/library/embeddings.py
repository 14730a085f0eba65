"""The pictures' embeddings, in blocks that a search can stream through in flat memory."""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sightword.arrays import Array, Floats, Ints, quantise, unit
from sightword.vision.recipe import WIDTH

SLOTS = 256
# A picture's slot is its id. An empty one has a scale of zero. `best` is the cosine of the
# lexicon's best name with it: what a query must come near to be a match.
_SLOT = np.dtype([("values", np.int8, WIDTH), ("scale", "<f4"), ("best", "<f4")])


@dataclass(frozen=True)
class Likenesses:
    pictures: Ints
    cosines: Floats
    best: Floats


def store(db: sqlite3.Connection, picture: int, vector: Floats | None, best: float = 0) -> None:
    slot = np.zeros(1, _SLOT)
    block, at = divmod(picture, SLOTS)
    if vector is not None:
        slot["values"], slot["scale"] = quantise(vector)
        slot["best"] = best
        db.execute(
            "INSERT OR IGNORE INTO embeddings VALUES (?, zeroblob(?))",
            (block, SLOTS * _SLOT.itemsize),
        )
    elif not db.execute("SELECT 1 FROM embeddings WHERE block = ?", (block,)).fetchone():
        return
    with db.blobopen("embeddings", "slots", block) as blob:
        blob.seek(at * _SLOT.itemsize)
        blob.write(slot.tobytes())


def load(db: sqlite3.Connection, pictures: Sequence[int]) -> list[Floats | None]:
    blocks = {block: _block(db, block) for block in {picture // SLOTS for picture in pictures}}
    slots = (blocks[picture // SLOTS][picture % SLOTS] for picture in pictures)
    return [unit(slot["values"].astype(np.float32)) if slot["scale"] else None for slot in slots]


def _block(db: sqlite3.Connection, block: int) -> Array:
    row = db.execute("SELECT slots FROM embeddings WHERE block = ?", (block,)).fetchone()
    return np.frombuffer(row[0], _SLOT) if row else np.zeros(SLOTS, _SLOT)


def likenesses(db: sqlite3.Connection, vector: Floats, least: float) -> Likenesses:
    """The pictures whose cosine with `vector` is at least `least`, which must be above 0."""

    def parts() -> Iterator[tuple[Ints, Floats, Floats]]:
        yield np.zeros(0, int), np.zeros(0, np.float32), np.zeros(0, np.float32)
        for block, content in db.execute("SELECT block, slots FROM embeddings"):
            slots = np.frombuffer(content, _SLOT)
            cosines = slots["values"].astype(np.float32) @ vector * slots["scale"]
            near = np.flatnonzero(cosines >= least)
            yield block * SLOTS + near, cosines[near], slots["best"][near]

    return Likenesses(*map(np.concatenate, zip(*parts(), strict=True)))
