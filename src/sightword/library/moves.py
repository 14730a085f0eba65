"""Tells a moved or renamed file from a new one, so that it keeps its decisions and its undo."""

import hashlib
import os
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path

from sightword.errors import InputError
from sightword.keywords.additions import Additions
from sightword.keywords.sidecars import sidecar_names
from sightword.library.database import DISPLACED
from sightword.library.entries import Entries
from sightword.library.journal import Journal
from sightword.library.places import Place
from sightword.library.watching import Watcher, holds

_SAMPLE = 65_536


@dataclass(frozen=True)
class Identity:
    """Attributes:
    digest: of enough of the content to know it again.
    inode: tells a file that was renamed from a copy of it.
    """

    digest: bytes
    inode: str


def identity_of(path: str, more: str = "") -> Identity:
    with Path(path).open("rb") as file:
        status = os.fstat(file.fileno())
        digest = hashlib.blake2b(
            f"{status.st_size} {more}".encode(errors="replace"), digest_size=12
        )
        for start in range(0, status.st_size, max(status.st_size // 3, _SAMPLE)):
            file.seek(start)
            digest.update(file.read(_SAMPLE))
    return Identity(digest.digest(), _inode(status))


def _inode(status: os.stat_result) -> str:
    return f"{status.st_dev:x}:{status.st_ino:x}"


class Mover:
    def __init__(self, entries: Entries, journal: Journal, watcher: Watcher) -> None:
        self._watcher = watcher
        self._entries = entries
        self._journal = journal

    def _alike(self, identity: Identity) -> list[tuple[int, bytes, str, str]]:
        query = """SELECT id, source, part, inode FROM pictures WHERE digest = ?
            ORDER BY inode = ? DESC LIMIT 50"""
        return self._entries.database.connection.execute(query, astuple(identity)).fetchall()

    def should_wait(self, identity: Identity) -> bool:
        """Whether it may be a copy of a file that was renamed, and that is still to be met."""
        drive = identity.inode.partition(":")[0] + ":"
        alike = self._alike(identity)
        return all(row[3] != identity.inode for row in alike) and any(
            inode.startswith(drive) and _has_left(os.fsdecode(source), inode, part, False)
            for _, source, part, inode in alike
        )

    def adopt(self, place: Place, identity: Identity, tenant: int | None) -> int | None:
        """The entry that has moved to `place`, if any. `tenant` is the one that was there."""
        for number, source, part, inode in self._alike(identity):
            old, is_renamed = os.fsdecode(source), inode == identity.inode
            if number == tenant and is_renamed:
                return None
            if not _has_left(old, inode, part, is_renamed) or (tenant and not is_renamed):
                continue
            return self._move(number, Place(old, part), place, identity.inode, is_renamed, tenant)
        return None

    def recognise(self, place: Place, look: bytes, inode: str, evicted: int | None) -> int | None:
        """Like `adopt`, for a file that was also edited: by its pixels. `evicted` is the entry of
        quite another picture that had its name, which now waits to be found again."""
        self._displace(evicted, place)
        for number, source, part, old_inode in self._looking(look):
            old = Place(os.fsdecode(source), part)
            if _has_left(old.source, old_inode, part, False):
                return self._move(number, old, place, inode, part.startswith(DISPLACED), None)
        return None

    def inherit(self, number: int, picture: str, look: bytes) -> None:
        """A copy that came with the keywords that we wrote has its original's history too.

        `number` is 0 for one that has no entry yet.
        """
        for original, source, part, _ in self._looking(look):
            old, pairs = os.fsdecode(source), []
            if original != number and not part:
                pairs = list(zip(_targets(old), _targets(picture), strict=True))
            for before, after in pairs:
                with suppress(InputError, OSError):
                    additions = self._journal.additions(before)
                    if additions and not self._journal.has(after) and holds(after, additions):
                        self._journal.keep(
                            after, _renamed(additions, Path(old).name, Path(picture).name)
                        )
                        self._copy_decisions(original, number)

    def _looking(self, look: bytes) -> list[tuple[int, bytes, str, str]]:
        query = (
            "SELECT id, source, part, inode FROM pictures WHERE look = ? AND image IS NULL LIMIT 20"
        )
        return self._entries.database.connection.execute(query, (look,)).fetchall()

    def _move(
        self, number: int, old: Place, place: Place, inode: str, is_sure: bool, tenant: int | None
    ) -> int:
        with self._entries.database.changing():
            if not old.part:  # a sidecar that stayed behind may tell of removals
                self._watcher.notice_beside(old.source)
            # It may as well be a copy of a file on a drive that is not plugged in.
            if is_in_doubt := not is_sure and not has_files(Path(old.source).parent):
                number = self._copy_decisions(number, self._entries.add(place))
            else:
                self._displace(tenant, place)
                source = os.fsencode(place.source)
                self._entries.update(number, source=source, part=place.part, inode=inode)
            if not place.part:
                self._move_additions(old.source, old.part, place.source, keep=is_in_doubt)
            self._entries.update(number, sidecars=None)
        return number

    def _displace(self, tenant: int | None, place: Place) -> None:
        if tenant:
            part = f"{DISPLACED}{tenant}"
            self._entries.update(tenant, part=part)
            for target in _targets(place.source):
                with suppress(InputError, OSError):
                    if additions := self._journal.additions(target):
                        self._journal.keep(target + part, additions)
                        if not holds(target, additions):  # or else the sidecar has stayed
                            self._journal.keep(target, None)

    def _copy_decisions(self, original: int, number: int) -> int:
        for decision in self._entries.decisions(original).values() if number else ():
            self._entries.decide(number, decision.term, decision)
        return number

    def _move_additions(self, old: str, displaced: str, new: str, keep: bool) -> None:
        """They follow a sidecar that came along. One that stayed behind keeps its own."""
        for before, after in zip(_targets(old), _targets(new), strict=True):
            with suppress(InputError):
                additions = self._journal.additions(before + displaced)
                if additions is None or not os.path.lexists(after):
                    continue
                # A sidecar that two pictures share has come along with the first of them.
                additions = self._journal.additions(after) or additions
                if not keep and (displaced or _was_renamed(before, old)):
                    self._journal.keep(before + displaced, None)
                self._journal.keep(after, _renamed(additions, Path(old).name, Path(new).name))


def _targets(picture: str) -> list[str]:
    return [picture, *sidecar_names(picture)]


def _was_renamed(target: str, picture: str) -> bool:
    """If another picture has taken the name, what is there now is that one's."""
    return not os.path.lexists(target) or os.path.lexists(picture)


def _renamed(additions: Additions, old: str, new: str) -> Additions:
    for ours in additions.keywords.values():
        ours.owners = sorted({new if owner == old else owner for owner in ours.owners})
    return additions


def _has_left(path: str, inode: str, part: str, is_renamed: bool) -> bool:
    if part.startswith(DISPLACED):
        return True
    try:
        return _inode(Path(path).stat()) != inode and is_renamed
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError:
        return False


def has_files(folder: Path) -> bool:
    """An unplugged drive leaves no folder, or an empty one."""
    try:
        with os.scandir(folder) as listing:
            return any(not entry.name.startswith(".") for entry in listing)
    except OSError:
        return False
