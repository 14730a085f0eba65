"""What `fit`, `eval` and `catalogue` share: their options, their input and their end."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sightword.errors import UsageError
from sightword.options import ERRORS_SHOWN, ReportFormat, Task

if TYPE_CHECKING:
    import numpy as np

    from sightword.labels import Labelled
    from sightword.model import Model
    from sightword.records import Picture
    from sightword.training.text.collection import Collection

TABLES = "Tables (JSON Lines, CSV, TSV, COCO captions) with captions, nouns, names or concepts."
INPUTS = f"{TABLES} For visible terms: articles, and tables with visible, keywords or alt."
Inputs = Annotated[list[str], typer.Argument(metavar="INPUT...", help=INPUTS)]
TaskOption = Annotated[
    Task | None,
    typer.Option(help="Names from pixels, or visible terms from text. Default: by the labels."),
]
# So many records are looked at to choose the task.
FIRST_RECORDS = 200
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="The same seed gives the same result.")]


class Input:
    """The records of some paths. They are read once, so a path may be a pipe."""

    def __init__(self, paths: Sequence[str]) -> None:
        from sightword.readers import read

        self._early_prose: list[str] = []
        self._prose: Callable[[str], None] = self._early_prose.append
        self._first: list[Picture] = []
        self._rest = read(*paths, prose=lambda paragraph: self._prose(paragraph))

    def __iter__(self) -> "Iterator[Picture]":
        return chain(self._first, self._rest)

    def task(self, asked: Task | None) -> Task:
        """The task that was asked for, or else the one that the labels suit. It is printed."""
        from sightword.progress import say

        self._first = list(islice(self._rest, FIRST_RECORDS))
        labels = {name for picture in self._first for name in picture.labels}
        has_pictures = any(picture.image is not None for picture in self._first)
        is_for_text = (
            labels & {"visible", "keywords"}
            or self._early_prose
            or any(picture.article for picture in self._first)
            or (labels == {"alt"} and not has_pictures)
        )
        task = asked or ("visibility" if is_for_text else "naming")
        say(f"Task: {task}" + ("" if asked else " (going by the input; --task chooses)"))
        if task == "naming":
            self.give_prose_to(lambda _: None)
        return task

    def give_prose_to(self, taker: Callable[[str], None]) -> None:
        self._prose = taker
        while self._early_prose:
            taker(self._early_prose.pop())


class Session:
    """Reads labelled inputs, and remembers whether some records were bad."""

    def __init__(self, model: "Model") -> None:
        self._model = model
        self.errors = 0

    def report(self, errors: Sequence[str]) -> None:
        from sightword.progress import say

        for error in errors[:ERRORS_SHOWN]:
            say(error)
        self.errors += len(errors)

    def collection(self, given: Input, random: "np.random.Generator") -> "Collection":
        """An empty one, which gets the prose of `given` as that is read."""
        from sightword.training.text.collection import Collection
        from sightword.words.candidates import Extractor

        collection = Collection(Extractor(self._model.glossary), random)
        given.give_prose_to(collection.prose.add)
        return collection

    def read(self, pictures: "Iterable[Picture]") -> "Labelled":
        from sightword.labels import read_labelled
        from sightword.progress import say
        from sightword.vision.captions import with_embedded_caption

        lexicon = self._model.naming.method.knowledge.lexicon
        labelled = read_labelled(map(with_embedded_caption, pictures), self._model.english, lexicon)
        self.report(labelled.errors)
        if not len(labelled):
            raise UsageError(
                f"no usable nouns in {labelled.unlabelled + len(labelled.errors):,} records. "
                "A table needs a column named caption (in English), nouns, names or concepts."
            )
        counts = {
            "without a picture": int((~labelled.has_picture).sum()),
            "more with no usable nouns": labelled.unlabelled,
            "more with an error": len(labelled.errors),
        }
        details = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
        say(f"Read {len(labelled):,} labelled records{details}.")
        unknown = {c for row in labelled.rows for c in row.concepts} - lexicon.concept_index.keys()
        if unknown:
            listed = some(sorted(unknown))
            say(f"Concepts that the lexicon lacks (give their words as nouns): {listed}")
        return labelled


@contextmanager
def session(model: "Model") -> Iterator[Session]:
    """Exits with 1 at the end if some records were bad."""
    current = Session(model)
    yield current
    if current.errors:
        raise typer.Exit(1)


def some(words: list[str], most: int = 12) -> str:
    return ", ".join(words[:most]) + (
        f" and {len(words) - most:,} more" if len(words) > most else ""
    )


def show_figures(records: Iterable[dict[str, Any]], asked: ReportFormat | None) -> None:
    from sightword.cli import output
    from sightword.writers.figures import write_records, write_tables

    output.prepare_stdout()
    with output.opened(None) as stream:
        is_table = output.choose_format(asked, None) == "table"
        (write_tables if is_table else write_records)(records, stream)
        stream.flush()
