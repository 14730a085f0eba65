"""Tags what a scan found to be new or changed, and renames the rest for a new model."""

import os
import sqlite3
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from sightword.arrays import Floats
from sightword.library import embeddings
from sightword.library.entries import Entries, Entry, packed
from sightword.library.scanning import Scan, Work
from sightword.model import Model
from sightword.parallel import batched
from sightword.records import Picture, Tags
from sightword.tagger import Tagger
from sightword.vision.encoder import Encoded

# The library keeps more terms than are shown by default, for `find` and `write` to choose from.
TOP, MIN_SCORE = 20, 0.25
# Under this cosine, a changed file is another picture, and not an edit of the old one.
SAME_PICTURE = 0.75
# Results are saved so many at a time, which is all that a kill can cost.
SAVED_TOGETHER = 32


class Indexer:
    def __init__(self, scan: Scan, model: Model, tagger: Tagger, version: int) -> None:
        """`version` stands for the model and the options that `tagger` has."""
        self._scan, self._entries, self._report = scan, scan.entries, scan.report
        self._model, self._tagger, self._version = model, tagger, version

    def index(self, pictures: Iterable[Picture], advance: Callable[[], None]) -> None:
        waiting: deque[Work] = deque()

        def handed_over() -> Iterator[Picture]:
            for work in self._scan(pictures, advance):
                waiting.append(work)
                yield work.picture

        for results in batched(self._tagger.tag_and_embed(handed_over()), SAVED_TOGETHER):
            best = self._best([encoded.vector for _, encoded in results])
            with self._entries.database.changing() as db:
                for (tags, encoded), own in zip(results, best, strict=True):
                    self._save(db, waiting.popleft(), tags, encoded, own)
                    advance()
        self._scan.flush()

    def _best(self, vectors: Sequence[Floats | None]) -> list[float]:
        """For each, the cosine of the lexicon's best name with it."""
        present = [vector for vector in vectors if vector is not None]
        if not present:
            return [0] * len(vectors)
        names = self._model.naming.method.knowledge.likeness.vectors
        with self._tagger.one_thread():
            best = iter((np.array(present) @ names.T).max(axis=1).tolist())
        return [0 if vector is None else next(best) for vector in vectors]

    def _save(
        self, db: sqlite3.Connection, work: Work, tags: Tags, encoded: Encoded, best: float
    ) -> None:
        entries, place, identity = self._entries, work.place, work.identity
        if tags.error:  # its stamp stays as it was, so it is tried again
            self._report.fail(tags.error)
            return
        number = self._number(db, work, encoded)
        self._scan.saw(number)
        entries.update(
            number,
            image=place.image and os.fsencode(place.image),
            stamp=work.stamp,
            inode=identity and identity.inode,
            digest=identity and identity.digest,
            look=None if place.part else encoded.look,
            model=self._version,
            record=packed(tags, work.picture, encoded.blank),
        )
        embeddings.store(db, number, encoded.vector, best)
        if place.part:
            entries.file(number)
        else:
            self._scan.watcher.refresh(number, place.source)

    def _number(self, db: sqlite3.Connection, work: Work, encoded: Encoded) -> int:
        """Its entry. Only now can its pixels tell who it is."""
        place, mover, report = work.place, self._scan.mover, self._report
        number = self._entries.number_at(place)
        if encoded.look and encoded.vector is not None and work.identity and not place.part:
            (old,) = embeddings.load(db, [number or 0])
            if not number or (old is not None and old @ encoded.vector < SAME_PICTURE):
                if moved := mover.recognise(place, encoded.look, work.identity.inode, number):
                    report.moved += 1
                    return moved
                number = self._entries.add(place)
                mover.inherit(number, place.source, encoded.look)
        report.added += work.is_new
        report.changed += not work.is_new
        return number or self._entries.add(place)

    def stale(self) -> int:
        query = "SELECT count(*) FROM pictures WHERE model != ? AND stamp NOT NULL"
        return self._entries.database.connection.execute(query, (self._version,)).fetchone()[0]

    def rename(self, advance: Callable[[], None]) -> None:
        """Give every picture of another model new terms, from its stored embedding and text."""
        entries, db, last = self._entries, self._entries.database.connection, 0
        query = """SELECT id FROM pictures WHERE id > ? AND model != ? AND stamp NOT NULL
            ORDER BY id LIMIT 128"""
        while numbers := [number for (number,) in db.execute(query, (last, self._version))]:
            last, stored = numbers[-1], list(entries.many(numbers))
            results = described_again(entries, stored, self._tagger)
            with entries.database.changing():
                for entry, tags in zip(stored, results, strict=True):
                    record = packed(tags, entry.picture, bool(entry.record.get("blank")))
                    entries.update(entry.number, record=record, model=self._version)
                    entries.file(entry.number)
                    self._report.renamed += 1
                    advance()


def described_again(entries: Entries, stored: Sequence[Entry], tagger: Tagger) -> list[Tags]:
    vectors = embeddings.load(entries.database.connection, [entry.number for entry in stored])
    encoded = [
        Encoded(v, bool(e.record.get("blank"))) for v, e in zip(vectors, stored, strict=True)
    ]
    return tagger.tag_embedded([entry.picture for entry in stored], encoded)
