"""The runs that change things: `index`, `write` and `undo`. Each has the library to itself."""

import os
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from sightword import __version__
from sightword.errors import InputError, ModelError
from sightword.files import means_default
from sightword.keywords.sidecars import is_sidecar
from sightword.library import indexing
from sightword.library.choosing import Chooser
from sightword.library.entries import Entries, Entry
from sightword.library.indexing import Indexer
from sightword.library.journal import Journal
from sightword.library.places import absolute
from sightword.library.pruning import prune
from sightword.library.scanning import Indexed, Scan
from sightword.library.watching import has_xmp
from sightword.library.writing import Editor, undone_by
from sightword.model import Model
from sightword.options import People, Program, check_choice
from sightword.progress import bar
from sightword.readers import is_table, read
from sightword.records import Change, Picture
from sightword.tagger import Tagger
from sightword.vision import recipe
from sightword.vision.decoding import decode, look_of
from sightword.words.titles import stored_titles
from sightword.words.wordlist import keyword_paths

Inputs = Sequence[str | os.PathLike[str]]


class Run:
    def __init__(self, entries: Entries) -> None:
        self._entries, self._database = entries, entries.database
        self._journal = Journal(entries.database)
        self._report = Indexed()

    def index(
        self,
        inputs: Inputs,
        model: str | os.PathLike[str] | None,
        people: People | None,
        pruning: bool,
        dry_run: bool,
        on_forget: Callable[[str], None] | None,
    ) -> Indexed:
        check_choice("people", people, People)
        pictures = read(*inputs, skipped=self._report.skipped)
        folder = None if means_default(model) else str(Model(model).folder.resolve())
        with self._database.alone(), ExitStack() as stack:
            self._journal.settle()
            if dry_run:
                stack.enter_context(self._database.changing(keep=False))
            if model is not None:
                self._database.remember("model", folder)
            if people:
                self._database.remember("people", people)
            self._index(pictures, tagging=not dry_run)
            for path in inputs if pruning else ():
                for name in prune(self._entries, _root(path)):
                    self._report.forgotten += 1
                    if on_forget:
                        on_forget(name)
        return self._report

    def _index(self, pictures: Iterable[Picture], tagging: bool) -> None:
        database, report = self._database, self._report
        if database.setting("encoder") != recipe.PICTURES:  # embeddings of two cannot be compared
            with database.changing() as db:
                db.execute("UPDATE pictures SET stamp = NULL")
                db.execute("DELETE FROM embeddings")
                database.remember("encoder", recipe.PICTURES)
        scan, model = Scan(self._entries, self._journal, report), self._model()
        titles = len(stored_titles() or ())
        version = zlib.crc32(f"{model.version} {self._people} {titles} {__version__}".encode())
        indexer = Indexer(
            scan, model, self._tagger(model, indexing.TOP, indexing.MIN_SCORE), version
        )
        with bar("Indexing", "pictures") as progress:
            if not tagging:
                new = Counter(work.is_new for work in scan(pictures, progress.advance))
                report.added, report.changed, report.renamed = (
                    new[True],
                    new[False],
                    indexer.stale(),
                )
                return
            indexer.index(pictures, progress.advance)
        if stale := indexer.stale():
            with bar("Renaming", "pictures", stale) as progress:
                indexer.rename(progress.advance)

    def _model(self) -> Model:
        try:
            return Model(self._database.setting("model"))
        except ModelError as error:
            raise ModelError(
                f"{error}. The library was indexed with it; `sightword index --model default` "
                "goes back to the shipped model."
            ) from error

    @property
    def _people(self) -> People:
        return "neutral" if self._database.setting("people") == "neutral" else "any"

    def _tagger(
        self, model: Model, top: int, min_score: float, terms: Iterable[str] | None = None
    ) -> Tagger:
        return Tagger(model, top=top, min_score=min_score, people=self._people, vocabulary=terms)

    def write(
        self,
        inputs: Inputs,
        program: Program | None,
        vocabulary: str | os.PathLike[str] | Iterable[str] | None,
        top: int,
        min_score: float,
        embed: bool,
        restore: bool,
        dry_run: bool,
    ) -> Iterator[Change]:
        listed = None if vocabulary is None else keyword_paths(vocabulary)
        pictures = read(*inputs)
        with (
            self._database.alone(),
            closing(Editor(self._entries, self._journal, dry_run)) as editor,
        ):
            if embed:
                editor.exiftool  # noqa: B018 (say that it is missing before any work is done)
            self._journal.settle()
            self._index(pictures, tagging=True)
            yield from (Change(None, error=error) for error in self._report.errors)
            if more := self._report.failed - len(self._report.errors):
                yield Change(None, error=f"{more:,} more files could not be read")
            chooser = Chooser(self._entries, top, min_score)
            if listed:
                tagger = self._tagger(self._model(), len(listed), min_score, listed)
                wanted = chooser.from_list(self._seen(), listed, tagger)
            else:
                wanted = chooser.as_indexed(self._seen())
            yield from editor.write(wanted, program, embed, restore)

    def _seen(self) -> Iterator[Entry]:
        """The whole pictures of the last scan. An article's images get no keywords."""
        db, last = self._database.connection, 0
        query = "SELECT picture FROM seen WHERE picture > ? ORDER BY 1 LIMIT 500"
        with bar(
            "Writing", "pictures", db.execute("SELECT count(*) FROM seen").fetchone()[0]
        ) as progress:
            while numbers := [number for (number,) in db.execute(query, (last,))]:
                last = numbers[-1]
                for entry in self._entries.many(numbers):
                    progress.advance()
                    if not entry.place.part:
                        yield entry

    def undo(self, inputs: Inputs, dry_run: bool) -> Iterator[Change]:
        paths = [os.fspath(path) for path in inputs]
        with (
            self._database.alone(),
            closing(Editor(self._entries, self._journal, dry_run)) as editor,
        ):
            self._journal.settle()
            self._follow_moves(paths)
            for path in paths:
                listed = (p.path for p in read(path)) if is_table(path) else [path]
                for root in map(_root, filter(None, listed)):
                    yield from editor.undo(undone_by(self._journal, root))

    def _follow_moves(self, paths: Sequence[str]) -> None:
        def is_scanned(path: str) -> bool:
            if os.path.lexists(path):
                return not is_sidecar(path)
            # A picture may be gone, and its sidecar still there. Any other is for `read` to refuse.
            return not any(undone_by(self._journal, _root(path)))

        scan = Scan(self._entries, self._journal, self._report)
        for work in scan(read(*filter(is_scanned, paths), images=False), lambda: None):
            source = work.place.source
            # It may have been edited as well as moved. Only one with keywords is worth decoding.
            if work.is_new and work.identity and not work.place.part and has_xmp(source):
                with suppress(InputError), self._database.changing():
                    look = look_of(decode(source))
                    if not scan.mover.recognise(work.place, look, work.identity.inode, None):
                        scan.mover.inherit(0, source, look)


def _root(path: str | os.PathLike[str]) -> str:
    return os.path.realpath(path) if Path(path).is_dir() else absolute(os.fspath(path))
