import io
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sightword.cli.options import ModelFolder, RecordFormat
from sightword.cli.output import OutputOption
from sightword.errors import UsageError

if TYPE_CHECKING:
    from sightword.records import Rating


def concreteness(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[WORD...]", help="Words or phrases. With none: one a line on standard input."
        ),
    ] = None,
    model: ModelFolder = None,
    output_format: RecordFormat = None,
    output: OutputOption = None,
) -> None:
    """Say how concrete words and phrases are, from 1 ("belief") to 5 ("apple").

    Example: sightword concreteness hook productivity "fire hydrant"
    """
    from sightword.cli import output as out
    from sightword.progress import say
    from sightword.rater import Rater
    from sightword.writers.ratings import WRITERS

    if not words and sys.stdin.isatty():
        raise UsageError("give some words, or one a line on standard input")
    if file := next((word for word in words or () if "." in word and os.path.isfile(word)), None):  # noqa: PTH113 (never raises)
        raise UsageError(f"{file} is a file. To rate its lines: sightword concreteness < {file}")
    if output:
        out.check_destination(output, [Path("/dev/stdin")] * (not words))
    write, rater = WRITERS[out.choose_format(output_format, output)], Rater(model)
    errors = 0

    def ratings() -> Iterator["Rating"]:
        nonlocal errors
        for rating in map(rater.rate, words or _lines()):
            errors += bool(rating.error)
            yield rating

    out.prepare_stdout()
    with out.opened(output) as stream:
        write(ratings(), stream)
        stream.flush()
    if errors:
        say(f"Lines without a value: {errors:,}")
        raise typer.Exit(1)


def _lines() -> Iterator[str]:
    text = io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig", errors="surrogateescape")
    return filter(None, map(str.strip, text))
