"""What `fit`, `eval` and `catalogue` share: their options, their input and their end."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sightword.errors import UsageError
from sightword.options import ERRORS_SHOWN, ReportFormat

if TYPE_CHECKING:
    from sightword.labels import Labelled
    from sightword.model import Model
    from sightword.records import Picture

TABLES = "Tables (JSON Lines, CSV, TSV, COCO captions) with captions, nouns, names or concepts."
Inputs = Annotated[list[str], typer.Argument(metavar="INPUT...", help=TABLES)]
ModelFolder = Annotated[
    Path | None,
    typer.Option("--model", metavar="DIR", help="A model folder to use, not the shipped one."),
]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="The same seed gives the same result.")]
FormatOption = Annotated[
    ReportFormat | None,
    typer.Option("--format", help="Default: a table on a terminal, else jsonl."),
]


def require_training(command: str) -> None:
    if not all(map(find_spec, ("sklearn", "scipy", "matplotlib"))):
        raise UsageError(
            f"{command} needs the extra 'train'. Install sightword with it, "
            "as in: pip install '.[train]'"
        )


class Session:
    """Reads labelled inputs, and remembers whether some records were bad."""

    def __init__(self, model: "Model") -> None:
        self._model = model
        self.errors = 0

    def read(self, pictures: "Iterable[Picture]") -> "Labelled":
        from sightword.labels import read_labelled
        from sightword.progress import say

        lexicon = self._model.naming.method.knowledge.lexicon
        labelled = read_labelled(pictures, self._model.english, lexicon)
        for error in labelled.errors[:ERRORS_SHOWN]:
            say(error)
        self.errors += len(labelled.errors)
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
