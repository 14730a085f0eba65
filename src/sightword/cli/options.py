"""The options that several commands have, so that each means the same in all."""

import os
from pathlib import Path
from typing import Annotated

import typer

from sightword.options import Format, People, ReportFormat, Use


def _use_threads(count: int | None) -> int | None:
    from sightword.parallel import cores, use_threads

    use_threads(count)
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):  # read when numpy is first imported
        os.environ.setdefault(name, str(cores()))
    return count


Threads = Annotated[
    int | None,
    typer.Option(
        min=1,
        max=4096,
        metavar="N",
        callback=_use_threads,
        help="Work on so many cores. Default: all that this process may use.",
    ),
]
ModelFolder = Annotated[
    Path | None,
    typer.Option("--model", metavar="DIR", help="A model folder to use, not the shipped one."),
]
LibraryFile = Annotated[
    Path | None,
    typer.Option("--library", metavar="FILE", help="The library to use, not your default one."),
]
Evidence = Annotated[
    Use, typer.Option(help="The evidence to use; auto takes what each record has.")
]
Top = Annotated[int, typer.Option(metavar="N", help="The most terms for a picture.")]
MinScore = Annotated[
    float, typer.Option(metavar="P", help="The least score of a term, from 0 to 1.")
]
PeopleWords = Annotated[People, typer.Option(help="'neutral' uses no gendered word for a person.")]
Vocabulary = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Only these terms: one a line, or Lightroom's export."),
]
RecordFormat = Annotated[
    Format | None,
    typer.Option(
        "--format", help="Default: by the extension of -o; a table on a terminal; else jsonl."
    ),
]
ReportForm = Annotated[
    ReportFormat | None,
    typer.Option("--format", help="Default: a table on a terminal, else jsonl."),
]
