"""A user's pictures in one SQLite file: indexed once, found at once, and given their keywords."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeAlias

from sightword.arrays import Floats
from sightword.errors import LibraryError, UsageError
from sightword.files import data_folder, means_default
from sightword.library import embeddings
from sightword.library.browsing import Browser
from sightword.library.corrections import Corrections
from sightword.library.database import Database
from sightword.library.entries import Entries
from sightword.library.forms import Forms
from sightword.library.lessons import Lesson, lessons
from sightword.library.places import Place, absolute
from sightword.library.search import Matches, Search
from sightword.model import Model
from sightword.options import MIN_SCORE, TOP, Kind, People, Program, check_choice, check_options
from sightword.records import Change, ImageSource, Picture, Tags

if TYPE_CHECKING:
    from sightword.library.runs import Run
    from sightword.library.scanning import Indexed

AnyPath: TypeAlias = str | os.PathLike[str]
# One or several, each by its path, its id or its number.
Pictures: TypeAlias = AnyPath | int | Iterable[AnyPath | int]


class Library:
    """An index of pictures: their terms, embeddings and captions, and your decisions.

    Threads may share one, and processes its file. Searching never waits; `index`, `write` and
    `undo` wait for each other.

    Args:
        path: its file, which `index` and `write` make if it is missing. By default one in the
            platform's folder for data, or in `$SIGHTWORD_HOME`; "default" names that too.

    Raises:
        UsageError: a path is missing, or an argument is out of range.
        LibraryError: the file cannot be used.
    """

    def __init__(self, path: AnyPath | None = None) -> None:
        self.path = data_folder() / "library.sqlite" if means_default(path) else Path(path or "")
        self._database = Database(self.path)
        self._shipped = Model()
        self.entries = Entries(self._database, Forms(self._shipped))
        self._search = Search(self.entries, self._shipped)
        self._corrections, self.browser = Corrections(self.entries), Browser(self.entries)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def __len__(self) -> int:
        return len(self.entries) if self.path.exists() else 0

    def index(
        self,
        *inputs: AnyPath,
        model: AnyPath | None = None,
        people: People | None = None,
        prune: bool = False,
        dry_run: bool = False,
        on_forget: Callable[[str], None] | None = None,
    ) -> "Indexed":
        """Tag what is new or changed among `inputs`, which are as for `read`.

        Args:
            model, people: as for `Tagger`. The library remembers them, and gives all its pictures
                new terms when they change. The model "default" is the shipped one.
            prune: forget the pictures under `inputs` that are gone. `on_forget` is told of each.
            dry_run: change nothing, and only count.
        """
        return self._run().index(inputs, model, people, prune, dry_run, on_forget)

    def find(
        self,
        query: str = "",
        *,
        kind: Kind | None = None,
        like: "ImageSource | int | None" = None,
        min_score: float = MIN_SCORE,
        by_look: bool = False,
    ) -> Matches:
        """The pictures that have all the words of `query`, as in 'dog "tennis ball" -beach'.

        Args:
            like: only those that resemble this picture, the most alike first.
            min_score: the least score of a term that counts.
            by_look: answer from the embeddings, even for words of the lexicon.
        """
        check_options(TOP, min_score, "auto", "any")
        check_choice("kind", kind, Kind)
        self._require()
        with self._database.errors():
            example = None if like is None else self._embedding(like)
            return self._search(query, kind, example, min_score, by_look)

    def tags(self, picture: AnyPath | int, min_score: float = MIN_SCORE) -> Tags:
        """Those of one picture, by its path or its id."""
        with self._database.errors():
            return self.entries.shown(self.entries.get(self._number(picture)), min_score)

    def everything(self, min_score: float = MIN_SCORE) -> Matches:
        """All its pictures, the last added first."""
        self._require()
        with self._database.errors():
            return replace(self._search.everything(), _min_score=min_score)

    def accept(self, pictures: Pictures, term: str) -> int | None:
        """Make a term certain for some pictures, or give them a new one.

        Like the next four, it gives a number for `revert`, or None if nothing changed.
        """
        with self._database.errors():
            return self._corrections.accept(self._numbers(pictures), term)

    def reject(self, pictures: Pictures, term: str) -> int | None:
        """Keep a term from some pictures, whatever any model says."""
        return self.mark(pictures, term, visible=False, keyword=False)

    def mark(
        self,
        pictures: Pictures,
        term: str,
        visible: bool | None = None,
        keyword: bool | None = None,
    ) -> int | None:
        """Say of a figure's term whether it is visible, whether it is a keyword, or both."""
        with self._database.errors():
            return self._corrections.mark(self._numbers(pictures), term, visible, keyword)

    def rename(self, pictures: Pictures, term: str, name: str) -> int | None:
        """Give a term another name, in those of the pictures that have it."""
        with self._database.errors():
            return self._corrections.rename(self._numbers(pictures), term, name)

    def clear(self, pictures: Pictures, term: str) -> int | None:
        """Leave a term to the model again."""
        with self._database.errors():
            return self._corrections.clear(self._numbers(pictures), term)

    def revert(self, correction: int | None = None) -> list[int]:
        """Take back a correction, by default the latest. Gives the numbers of its pictures."""
        self._require()
        with self._database.errors():
            return self._corrections.revert(correction)

    def corrected(self, tags: Tags, min_score: float = MIN_SCORE) -> Tags:
        """A `Tagger`'s result with your decisions, if the library has its picture."""
        names = filter(None, (tags.id, tags.image)) if self.path.exists() else ()
        with self._database.errors():
            if tags.error or not (number := next(filter(None, map(self._known, names)), None)):
                return tags
            terms = self.entries.decided(number, tags.terms)
        return replace(tags, terms=[term for term in terms if term.score >= min_score])

    def lessons(self) -> list[Lesson]:
        """The pictures that have decisions, for `fit`."""
        self._require()
        with self._database.errors():
            return list(lessons(self.entries))

    @property
    def model(self) -> str | None:
        """The folder of the model that it was indexed with; None for the shipped one."""
        return self._database.setting("model") if self.path.exists() else None

    @property
    def people(self) -> People:
        is_neutral = self.path.exists() and self._database.setting("people") == "neutral"
        return "neutral" if is_neutral else "any"

    def write(
        self,
        *inputs: AnyPath,
        program: Program | None = None,
        vocabulary: AnyPath | Iterable[str] | None = None,
        top: int = TOP,
        min_score: float = MIN_SCORE,
        embed: bool = False,
        restore: bool = False,
        dry_run: bool = False,
        on_change: Callable[[Change], None] | None = None,
    ) -> list[Change]:
        """Index what is new, and add each picture's terms to its keywords.

        Args:
            program: the one that is to read them.
            vocabulary: the only keywords that may be written, or the path of a list of them.
            embed: write into the pictures themselves, through ExifTool. Camera RAW gets sidecars.
            restore: also write the keywords that were removed or rejected.
            dry_run: report the changes, and make none to any sidecar or picture.
            on_change: is given each change as it is made. The result is then empty.
        """
        check_options(top, min_score, "auto", "any")
        check_choice("program", program, Program)
        changes = self._run().write(
            inputs, program, vocabulary, top, min_score, embed, restore, dry_run
        )
        return _gathered(changes, on_change)

    def undo(
        self,
        *inputs: AnyPath,
        dry_run: bool = False,
        on_change: Callable[[Change], None] | None = None,
    ) -> list[Change]:
        """Take out exactly what `write` added, for pictures, sidecars or folders."""
        self._require()
        return _gathered(self._run().undo(inputs, dry_run), on_change)

    def _run(self) -> "Run":
        from sightword.library.runs import Run  # slow to import, and `find` has no need of it

        return Run(self.entries)

    def _require(self) -> None:
        if not self.path.exists():
            raise LibraryError(
                f"there is no library at {self.path}. Make one with: sightword index FOLDER"
            )

    def _known(self, picture: AnyPath | int) -> int | None:
        if isinstance(picture, int):
            return next((entry.number for entry in self.entries.many([picture])), None)
        path = absolute(os.fspath(picture))
        source, _, part = path.rpartition("#")
        return self.entries.number_at(Place(path)) or (
            self.entries.number_at(Place(source, part)) if source else None
        )

    def _number(self, picture: AnyPath | int) -> int:
        self._require()
        if number := self._known(picture):
            return number
        raise UsageError(f"{picture} is not in the library {self.path}")

    def _numbers(self, pictures: Pictures) -> list[int]:
        one_or_more = [pictures] if isinstance(pictures, str | os.PathLike | int) else pictures
        return list(map(self._number, one_or_more))

    def _embedding(self, picture: "ImageSource | int") -> tuple[Floats, int | None]:
        number = self._known(picture) if isinstance(picture, str | os.PathLike | int) else None
        (vector,) = embeddings.load(self._database.connection, [number or 0])
        if vector is None:
            if isinstance(picture, int):
                raise UsageError(f"the library has no pixels for picture {picture}")
            from sightword.vision.encoder import PictureEncoder

            (encoded,) = PictureEncoder().encode([Picture(picture)], alone=True)
            if encoded.vector is None:
                raise UsageError(encoded.error)
            vector = encoded.vector
        return vector, number


def _gathered(
    changes: Iterator[Change], on_change: Callable[[Change], None] | None
) -> list[Change]:
    with closing(changes):  # type: ignore[type-var]
        if on_change is None:
            return list(changes)
        deque(map(on_change, changes), maxlen=0)
        return []
