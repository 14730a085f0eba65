"""Changes the user's files so that the library always knows what it added, even after a kill.

1. The intent is recorded, with the name of a draft beside the file.
2. The draft is written in full, and the intent is marked ready.
3. The draft is renamed over the file.
4. The intent becomes the file's additions.

After a kill, a ready intent without its draft was carried out, and any other was not. That holds
whatever the user has done to the file since.
"""

import json
import os
import shutil
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sightword.errors import InputError
from sightword.keywords.additions import Additions
from sightword.keywords.exiftool import SCRATCH_SUFFIX
from sightword.library.database import Database, under


@dataclass
class Step:
    """Attributes:
    before: the `state_of` the target when it was read.
    fill: writes the draft. None deletes the target.
    """

    target: str
    before: str
    fill: Callable[[Path], None] | None
    additions: Additions
    error: str | None = None


def state_of(path: str) -> str:
    try:
        status = Path(path).stat()
    except FileNotFoundError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ino}"


class Journal:
    def __init__(self, database: Database) -> None:
        self._database = database

    def additions(self, target: str) -> Additions | None:
        db, name = self._database.connection, (os.fsencode(target),)
        if db.execute("SELECT 1 FROM intents WHERE target = ?", name).fetchone():
            raise InputError("an interrupted change to it could not be settled")
        row = db.execute("SELECT additions FROM additions WHERE target = ?", name).fetchone()
        return Additions.from_dict(json.loads(zlib.decompress(row[0]))) if row else None

    def has(self, target: str) -> bool:
        query = "SELECT 1 FROM additions WHERE target = ?"
        return bool(self._database.connection.execute(query, (os.fsencode(target),)).fetchone())

    def keep(self, target: str, additions: Additions | None) -> None:
        self._keep(os.fsencode(target), _packed(additions))

    def _keep(self, target: bytes, packed: bytes | None) -> None:
        db = self._database.connection
        if packed:
            db.execute("INSERT OR REPLACE INTO additions VALUES (?, ?)", (target, packed))
        else:
            db.execute("DELETE FROM additions WHERE target = ?", (target,))

    def targets_under(self, folder: str) -> Iterator[str]:
        """They may be changed meanwhile."""
        after, end = under(folder)
        query = "SELECT target FROM additions WHERE target > ? AND target < ? ORDER BY 1 LIMIT 1000"
        while rows := self._database.connection.execute(query, (after, end)).fetchall():
            yield from (os.fsdecode(target) for (target,) in rows)
            (after,) = rows[-1]

    def carry_out(self, steps: Sequence[Step]) -> None:
        """A step that fails gets an `error`, and leaves its file and its additions as they were."""
        if not steps:
            return
        drafts = [_draft_of(step.target) for step in steps]
        try:
            with self._database.changing(durably=True) as db:
                for step, draft in zip(steps, drafts, strict=True):
                    own = os.fsencode(draft) if step.fill else None
                    row = (os.fsencode(step.target), own, step.before, _packed(step.additions))
                    db.execute("INSERT INTO intents VALUES (?, ?, ?, ?, 0)", row)
            _each(_write, steps, drafts)
            _each(_flush, steps, drafts)
            with self._database.changing(durably=True) as db:
                ready = [(os.fsencode(step.target),) for step in steps if not step.error]
                db.executemany("UPDATE intents SET is_ready = 1 WHERE target = ?", ready)
            _each(_replace, steps, drafts)
            for folder in {draft.parent for draft in drafts}:
                with suppress(OSError):  # not every system can
                    _sync(folder)
        finally:
            self.settle()

    def settle(self) -> None:
        """Turn each intent into additions, or drop it. One on an unplugged drive has to wait."""
        database = self._database
        rows = database.connection.execute("SELECT * FROM intents").fetchall()
        rows = [row for row in rows if Path(os.fsdecode(row[0])).parent.is_dir()]
        if not rows:
            return
        undone = []
        with database.changing(durably=True) as db:
            for target, draft, before, additions, is_ready in rows:
                has_changed = state_of(os.fsdecode(target)) != before
                if is_ready and has_changed and not os.path.lexists(draft or target):
                    self._keep(target, additions)
                    db.execute("DELETE FROM intents WHERE target = ?", (target,))
                else:  # its draft is the proof of that, until this is on record
                    db.execute("UPDATE intents SET is_ready = 0 WHERE target = ?", (target,))
                    undone.append((target, draft))
        for target, draft in undone:
            for leftover in (draft, draft + SCRATCH_SUFFIX.encode()) if draft else ():
                with suppress(OSError):
                    Path(os.fsdecode(leftover)).unlink()
            database.connection.execute("DELETE FROM intents WHERE target = ?", (target,))


def _packed(additions: Additions | None) -> bytes | None:
    if additions is None or not additions.keywords:
        return None
    return zlib.compress(json.dumps(additions.to_dict(), separators=(",", ":")).encode())


def _draft_of(target: str) -> Path:
    """Hidden, and with the target's extension, by which ExifTool goes."""
    real = Path(os.path.realpath(target))  # write through a link, not over it
    return real.with_name(f".sightword-{os.urandom(6).hex()}{real.suffix}")


def _each(
    work: Callable[[Step, Path], None], steps: Sequence[Step], drafts: Sequence[Path]
) -> None:
    for step, draft in zip(steps, drafts, strict=True):
        try:
            if not step.error:
                work(step, draft)
        except (OSError, InputError) as error:
            step.error = (
                f"cannot write it: {error.strerror}" if isinstance(error, OSError) else str(error)
            )


def _write(step: Step, draft: Path) -> None:
    if step.before and not os.access(step.target, os.W_OK):
        raise InputError("it is read-only")
    if step.fill:
        draft.touch(0o600 if step.before else 0o666, exist_ok=False)
        step.fill(draft)


def _flush(step: Step, draft: Path) -> None:
    if step.fill:
        _sync(draft)
        if step.before:
            status = Path(step.target).stat()
            with suppress(OSError, AttributeError):  # only some may give a file away
                os.chown(draft, status.st_uid, status.st_gid)
            shutil.copystat(step.target, draft)
            os.utime(draft)  # programs go by it to notice the change


def _replace(step: Step, draft: Path) -> None:
    if state_of(step.target) != step.before:
        raise InputError("another program changed it meanwhile; please run this again")
    if step.fill:
        draft.replace(os.path.realpath(step.target))
    else:
        Path(step.target).unlink()


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
