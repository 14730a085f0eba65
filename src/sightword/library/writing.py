"""`write` and `undo`: decides what each file is to gain or lose, and has the journal do it."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from sightword.errors import InputError
from sightword.keywords import fields
from sightword.keywords.exiftool import ExifTool
from sightword.keywords.sidecars import fields_for, is_sidecar, seeded, sidecar_names, target_of
from sightword.library.database import DISPLACED
from sightword.library.entries import Entries, Entry
from sightword.library.journal import Journal, Step
from sightword.library.moves import identity_of
from sightword.library.places import Place
from sightword.library.scanning import file_stamp
from sightword.library.targets import Inside, Sidecar, Target
from sightword.library.watching import Watcher
from sightword.options import Program
from sightword.records import Change
from sightword.vision.metadata import all_embedded_in

# Files are changed so many at a time: each batch costs three waits for the disk. A picture's draft
# is a whole copy of it, so fewer of those.
SIDECARS_TOGETHER, PICTURES_TOGETHER = 100, 4

# Changes a target in memory, and gives the keywords that it added and removed.
Edit = Callable[[Target], tuple[list[str], list[str]]]


@dataclass
class Editor:
    """With `dry_run`, it reports the changes and makes none."""

    entries: Entries
    journal: Journal
    dry_run: bool
    _planned: dict[str, tuple[Change, Step]] = field(default_factory=dict)

    def close(self) -> None:
        if "exiftool" in vars(self):
            self.exiftool.close()

    @cached_property
    def exiftool(self) -> ExifTool:
        return ExifTool()

    @cached_property
    def _watcher(self) -> Watcher:
        return Watcher(self.entries, self.journal)

    def write(
        self,
        wanted: Iterable[tuple[Entry, list[fields.Path]]],
        program: Program | None,
        embed: bool,
        restore: bool,
    ) -> Iterator[Change]:
        for entry, paths in wanted:
            picture = entry.place.source
            try:
                target = target_of(picture, program, embed)
                if program != "lightroom" and self._is_anothers(target, picture):
                    target = sidecar_names(picture)[0]
            except InputError as error:
                yield Change(picture, error=f"{picture}: {error}")
            else:
                yield from self._edit(target, partial(self._add, entry, paths, program, restore))
        yield from self._flush()

    def _is_anothers(self, target: str, picture: str) -> bool:
        """A sidecar that we made for a RAW file would hide what is embedded in its JPEG."""
        if target not in sidecar_names(picture)[2:] or not (ours := self.journal.additions(target)):
            return False
        owners = {owner for added in ours.keywords.values() for owner in added.owners}
        return bool(ours.seed) and Path(picture).name not in owners

    def _add(
        self,
        entry: Entry,
        paths: Sequence[fields.Path],
        program: Program | None,
        restore: bool,
        target: Target,
    ) -> tuple[list[str], list[str]]:
        key, picture, additions = self.entries.forms.key, entry.place.source, target.additions
        owner = Path(picture).name
        rejected = {
            k
            for k, decision in self.entries.decisions(entry.number).items()
            if decision.is_rejected
        }
        if restore:
            for path in (path for path in paths if key(path[-1]) in rejected):
                additions.remove(target.keywords, None, {key(path[-1])})
                if not self.dry_run:
                    self.entries.decide(entry.number, path[-1], None)
            rejected = set()
        # What the user began to take out of the file is theirs to finish.
        whole = {
            k
            for k in rejected & additions.keywords.keys()
            if set(additions.keywords[k].fields) >= set(target.keywords)
        }
        removed = additions.remove(target.keywords, {owner}, whole) if whole else []
        paths = [path for path in paths if key(path[-1]) not in rejected]
        embedded: fields.Keywords = {}
        if not target.exists or any(key(path[-1]) not in additions.keywords for path in paths):
            document = seeded(all_embedded_in(picture)) if paths else None
            if document and (inside := self.journal.additions(picture)):
                theirs = document.keywords  # what we put into the picture is not the user's
                inside.remove(theirs, None)
                document.keywords = {name: items for name, items in theirs.items() if items}
            embedded = document.keywords if document else {}
            if document and isinstance(target, Sidecar) and not target.exists:
                target.seed(document)
        return additions.add(
            target.keywords, paths, owner, fields_for(program, embedded), embedded, key
        ), removed

    def undo(self, targets: Iterable[tuple[str, Collection[str] | None]]) -> Iterator[Change]:
        """Each target comes with the pictures whose keywords are to go; None for all."""
        for path, owners in targets:
            yield from self._edit(path, partial(_remove, owners))
        yield from self._flush()

    def _edit(self, path: str, edit: Edit) -> Iterator[Change]:
        most = SIDECARS_TOGETHER if is_sidecar(path) else PICTURES_TOGETHER
        if path in self._planned or len(self._planned) >= most:
            yield from self._flush()
        try:
            known = self.journal.additions(path)
            target = (
                Sidecar(path, known) if is_sidecar(path) else Inside(path, known, self.exiftool)
            )
            if not target.exists and known and not is_sidecar(path):
                return  # it may turn up under another name
            if target.exists:
                self._watcher.notice(path, target.additions, target.keywords)
            before = target.additions.to_dict()
            added, removed = edit(target)
            if step := target.step():
                action = (
                    "deleted" if step.fill is None else "changed" if target.exists else "created"
                )
                self._planned[path] = Change(path, action, added, removed), step
            elif not self.dry_run and target.exists and target.additions.to_dict() != before:
                self.journal.keep(path, target.additions)
        except (InputError, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            yield Change(path, error=f"{path}: left alone: {cause}")

    def _flush(self) -> Iterator[Change]:
        planned = list(self._planned.values())
        self._planned.clear()
        if not self.dry_run:
            self.journal.carry_out([step for _, step in planned])
        for change, step in planned:
            if step.error:
                yield Change(change.file, error=f"{change.file}: left alone: {step.error}")
                continue
            if not self.dry_run and not is_sidecar(step.target):
                self._restamp(step.target)
            yield change

    def _restamp(self, picture: str) -> None:
        """Its pixels are the same, so it is not to be encoded again."""
        if number := self.entries.number_at(Place(picture)):
            db = self.entries.database.connection
            (stamp,) = db.execute("SELECT stamp FROM pictures WHERE id = ?", (number,)).fetchone()
            with suppress(OSError):
                identity, text_part = identity_of(picture), (stamp or "").partition(" ")[2]
                stamp = f"{file_stamp(picture)} {text_part}".rstrip()
                self.entries.update(
                    number, stamp=stamp, digest=identity.digest, inode=identity.inode
                )


def _remove(owners: Collection[str] | None, target: Target) -> tuple[list[str], list[str]]:
    return [], target.additions.remove(target.keywords, owners)


def undone_by(journal: Journal, path: str) -> Iterator[tuple[str, Collection[str] | None]]:
    """What we added to for a folder, a picture or a sidecar, as `Editor.undo` takes it."""
    yield from (
        (target, None)
        for target in journal.targets_under(path)
        if DISPLACED not in Path(target).suffix
    )
    for target in [path] if is_sidecar(path) else [path, *sidecar_names(path)]:
        if journal.has(target) and not os.path.isdir(path):  # noqa: PTH112
            yield target, None if is_sidecar(path) else {Path(path).name}
