"""Sorts the records of a run into new, changed, moved and unchanged, without decoding any."""

import hashlib
import os
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from sightword.library.entries import Entries
from sightword.library.journal import Journal
from sightword.library.moves import Identity, Mover, identity_of
from sightword.library.places import Place, place_of
from sightword.library.watching import Watcher, sidecars_state
from sightword.records import Picture


@dataclass
class Indexed:
    """What a run of `index` did.

    Attributes:
        renamed: got new terms from their stored embeddings, since the model is another.
        forgotten: by `prune`.
        failed: will be tried again; `errors` names the first hundred.
        skipped: other files, by their extension.
    """

    added: int = 0
    changed: int = 0
    moved: int = 0
    unchanged: int = 0
    renamed: int = 0
    forgotten: int = 0
    failed: int = 0
    errors: list[str] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)

    def fail(self, error: str) -> None:
        self.failed += 1
        self.errors += [error] * (len(self.errors) < 100)


@dataclass(frozen=True)
class Work:
    picture: Picture
    place: Place
    stamp: str
    identity: Identity | None
    is_new: bool


def file_stamp(path: str) -> str:
    status = os.stat(path)  # noqa: PTH116 (several times quicker)
    return f"{status.st_size:x}:{status.st_mtime_ns:x}"


class Scan:
    """Gives the work that is to be done. The temporary table `seen` gets every record's entry."""

    def __init__(self, entries: Entries, journal: Journal, report: Indexed) -> None:
        self.entries, self.report = entries, report
        self.watcher = Watcher(entries, journal)
        self.mover = Mover(entries, journal, self.watcher)
        self._db = entries.database.connection
        self._db.execute("CREATE TEMP TABLE IF NOT EXISTS seen (picture INTEGER PRIMARY KEY)")
        self._db.execute("DELETE FROM seen")
        self._seen: list[tuple[int]] = []
        self._real = lru_cache(1024)(os.path.realpath)

    def __call__(self, pictures: Iterable[Picture], advance: Callable[[], None]) -> Iterator[Work]:
        waiting: list[Picture] = []
        yield from self._each(pictures, advance, waiting)
        yield from self._each(waiting, lambda: None, None)

    def _each(
        self,
        pictures: Iterable[Picture],
        advance: Callable[[], None],
        waiting: list[Picture] | None,
    ) -> Iterator[Work]:
        for picture in pictures:
            try:
                work = None if picture.error else self._sorted(picture, waiting)
            except OSError as error:
                picture = replace(
                    picture, error=f"{picture.path}: cannot read the file: {error.strerror}"
                )
            if picture.error:
                self.report.fail(picture.error)
            elif work:
                yield work
                continue
            advance()
            if len(self._seen) > 5000:
                self.flush()
        self.flush()

    def saw(self, number: int) -> None:
        self._seen.append((number,))

    def flush(self) -> None:
        with self.entries.database.changing() as db:
            db.executemany("INSERT OR IGNORE INTO seen VALUES (?)", self._seen)
        self._seen.clear()

    def _sorted(self, picture: Picture, waiting: list[Picture] | None) -> Work | None:
        place = place_of(picture, self._real)
        file_part, text_part = file_stamp(place.file) if place.file else "", _text_stamp(picture)
        query = "SELECT id, stamp, sidecars FROM pictures WHERE source = ? AND part = ?"
        row = self._db.execute(query, (os.fsencode(place.source), place.part)).fetchone()
        identity, has_moved = None, False
        if not row or not _is_current(row[1], file_part, text_part):
            identity = _identity(picture, place, text_part)
            if identity and waiting is not None and self.mover.should_wait(identity):
                waiting.append(picture)
                return None
            if identity and (
                has_moved := self.mover.adopt(place, identity, row and row[0]) is not None
            ):
                row = self._db.execute(query, (os.fsencode(place.source), place.part)).fetchone()
                self.entries.update(row[0], image=place.image and os.fsencode(place.image))
                self.report.moved += 1
        if row:
            self.saw(row[0])
        if row and _is_current(row[1], file_part, text_part):
            self.report.unchanged += not has_moved
            if not place.part and row[2] != sidecars_state(place.source):
                with self.entries.database.changing():
                    self.watcher.refresh(row[0], place.source)
            return None
        if row and not text_part and (text_part := (row[1] or "").partition(" ")[2]):
            # It was indexed from a table, whose text a walk of its folder must not take away.
            known = self.entries.get(row[0]).picture
            picture = replace(known, image=picture.image, id=picture.id)
        return Work(picture, place, f"{file_part} {text_part}".rstrip(), identity, not row)


def _is_current(stored: str | None, file_part: str, text_part: str) -> bool:
    stored_file, _, stored_text = (stored or "?").partition(" ")
    return stored_file == file_part and text_part in ("", stored_text)


def _text_stamp(picture: Picture) -> str:
    """Of all that a reader gave besides a path."""
    if not (picture.article or picture.origin):
        return ""
    content = zlib.crc32(picture.image) if isinstance(picture.image, bytes) else None
    given = repr(replace(picture, image=None, id="", origin=None, article=None))
    return hashlib.blake2b(f"{content} {given}".encode(errors="replace"), digest_size=8).hexdigest()


def _identity(picture: Picture, place: Place, text_stamp: str) -> Identity | None:
    """A figure is known again by its text, and a row of a table not at all."""
    if picture.article:
        digest = hashlib.blake2b(f"{text_stamp} {place.part}".encode(), digest_size=12).digest()
        is_file = Path(place.source).is_file()
        return Identity(digest, identity_of(place.source).inode) if is_file else None
    return (
        identity_of(place.source, place.part) if place.file and Path(place.file).is_file() else None
    )
