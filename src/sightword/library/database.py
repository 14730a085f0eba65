"""The library's one SQLite file: its tables, and how it is opened, changed and locked."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sightword.errors import LibraryError
from sightword.progress import say

FORMAT = 1
APPLICATION = int.from_bytes(b"sgwd")

# Starts the `part` of an entry whose name another picture has taken. It waits to be found again.
DISPLACED, IS_DISPLACED = "\t", "substr(part, 1, 1) = char(9)"

# Paths are bytes, since a file's name need not be text.
_TABLES = f"""
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
CREATE TABLE pictures (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source BLOB NOT NULL, part TEXT NOT NULL, image BLOB,
    stamp TEXT, inode TEXT, digest BLOB, look BLOB, sidecars TEXT, model INTEGER,
    record TEXT NOT NULL, keywords TEXT,
    UNIQUE (source, part)
);
CREATE INDEX by_digest ON pictures (digest);
CREATE INDEX by_look ON pictures (look);
CREATE INDEX displaced ON pictures (id) WHERE {IS_DISPLACED};
CREATE TABLE embeddings (block INTEGER PRIMARY KEY, slots BLOB NOT NULL);
CREATE TABLE decisions (
    picture INTEGER, key TEXT, term TEXT NOT NULL, visible INTEGER, keyword INTEGER, replaces TEXT,
    PRIMARY KEY (picture, key)
) WITHOUT ROWID;
CREATE TABLE corrections (id INTEGER PRIMARY KEY AUTOINCREMENT, steps TEXT NOT NULL);
CREATE TABLE words (id INTEGER PRIMARY KEY, word TEXT NOT NULL, concept TEXT NOT NULL,
    UNIQUE (word, concept));
CREATE TABLE forms (form TEXT, word INTEGER, PRIMARY KEY (form, word)) WITHOUT ROWID;
CREATE TABLE postings (word INTEGER, picture INTEGER, score INTEGER NOT NULL,
    PRIMARY KEY (word, picture)) WITHOUT ROWID;
CREATE INDEX by_picture ON postings (picture);
CREATE TABLE additions (target BLOB PRIMARY KEY, additions BLOB NOT NULL);
CREATE TABLE intents (target BLOB PRIMARY KEY, draft BLOB, before TEXT, additions BLOB,
    is_ready INTEGER NOT NULL);
"""


class Database:
    """Each thread has a connection of its own. Readers never wait for a writer."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._local = threading.local()

    @property
    def connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            with self.errors():
                self._local.connection = self._open()
        return self._local.connection

    def close(self) -> None:
        if connection := self._local.__dict__.pop("connection", None):
            connection.close()

    def _open(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        is_frozen = self.path.exists() and not os.access(self.path.parent, os.W_OK)
        address = self.path.absolute().as_uri() + "?immutable=1" * is_frozen
        db = sqlite3.connect(address, timeout=60, isolation_level=None, uri=True)
        try:
            if _is_empty(db):
                with self._lock("setting-up"):
                    if _is_empty(db):
                        db.execute("PRAGMA journal_mode = WAL")
                        db.executescript(f"BEGIN IMMEDIATE; {_TABLES} COMMIT;")
            self._check(db)
            db.execute("PRAGMA synchronous = NORMAL")
        except BaseException:
            db.close()
            raise
        return db

    def _check(self, db: sqlite3.Connection) -> None:
        application, version = (
            db.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version")
        )
        if application != APPLICATION:
            raise LibraryError(f"{self.path} is a database, but no sightword library")
        if version > FORMAT:
            raise LibraryError(
                f"{self.path} is a library of format {version}, and this version of sightword "
                f"reads up to {FORMAT}. Please upgrade sightword."
            )

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            raise LibraryError(f"cannot use the library {self.path}: {cause}") from error

    @contextmanager
    def changing(self, durably: bool = False, keep: bool = True) -> Iterator[sqlite3.Connection]:
        """All of the block's changes or none. Inside another such block, it is part of that.

        With `durably` they outlast a power cut too, and not just a kill.
        """
        db = self.connection
        if db.in_transaction:
            yield db
            return
        db.execute(f"PRAGMA synchronous = {'FULL' if durably else 'NORMAL'}")
        db.execute("BEGIN IMMEDIATE")
        try:
            yield db
            if keep:
                db.execute("COMMIT")
        finally:
            db.rollback()

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Only one `index`, `write` or `undo` runs at a time. A killed one holds no lock."""
        self.connection  # noqa: B018 (a file that is no library gets no lock beside it)
        with self.errors(), self._lock("lock"):
            yield

    @contextmanager
    def _lock(self, name: str) -> Iterator[None]:
        from filelock import FileLock

        lock = FileLock(f"{self.path.resolve()}-{name}")
        try:
            lock.acquire(timeout=1)
        except TimeoutError:
            say(f"Waiting for another sightword process to finish with {self.path}")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def setting(self, name: str) -> str | None:
        row = self.connection.execute(
            "SELECT value FROM settings WHERE name = ?", (name,)
        ).fetchone()
        return row[0] if row else None

    def remember(self, name: str, value: str | None) -> None:
        if self.setting(name) != value:
            self.connection.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, value))


def _is_empty(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM sqlite_master").fetchone() is None


def under(folder: str) -> tuple[bytes, bytes]:
    """The paths within a folder lie from the first of these to just before the second."""
    start = os.fsencode(folder.rstrip(os.sep) + os.sep)
    return start, start[:-1] + bytes([start[-1] + 1])
