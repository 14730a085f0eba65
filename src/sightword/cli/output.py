"""Where a command's results go, and in which format."""

import io
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, TextIO

import typer

from sightword import storage
from sightword.errors import SightwordError, UsageError
from sightword.extras import require
from sightword.options import Format
from sightword.vision.formats import PICTURE_SUFFIXES

OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="PATH", help="Write to this file.")
]
_BY_SUFFIX: dict[str, Format] = {
    "": "jsonl",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".txt": "table",
    ".parquet": "parquet",
}
# What a shell reports for a program that a closed pipe has ended.
CLOSED_PIPE = 141


def choose_format(asked: Format | None, path: Path | None) -> Format:
    if path is None:
        chosen = asked or ("table" if sys.stdout.isatty() else "jsonl")
    elif not (chosen := asked or _BY_SUFFIX.get(path.suffix.lower())):  # type: ignore[assignment]
        raise UsageError(
            f"{path}: name the output .jsonl, .csv, .parquet or .txt, or give --format"
        )
    if chosen == "parquet":
        require("data", "Parquet")
        if path is None and sys.stdout.isatty():
            raise UsageError("Parquet is not for a terminal; give -o FILE")
    return chosen


def check_destination(path: Path, inputs: Iterable[str | Path]) -> None:
    if path.exists() and any(Path(given).exists() and path.samefile(given) for given in inputs):
        raise UsageError(f"{path} is an input, and would be overwritten")
    if {path.suffix.lower(), path.resolve().suffix.lower()} & PICTURE_SUFFIXES:
        raise UsageError(f"{path} is the name of a picture, so it cannot be the output")
    if path.is_dir():
        raise UsageError(f"{path} is a folder; the output must be a file")
    if not path.parent.is_dir():
        raise UsageError(f"cannot write {path}: the folder {path.parent} does not exist")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise UsageError(f"cannot write {path}: permission denied")


def say_skipped(skipped: Counter[str]) -> None:
    from sightword.progress import say

    if skipped:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in skipped.most_common(6))
        say(f"Other files skipped: {skipped.total():,} ({kinds})")


def prepare_stdout() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace", newline="")


@contextmanager
def opened(path: str | Path | None) -> Iterator[TextIO]:
    """Standard output, or a file that appears only once it is complete."""
    from sightword.writers import open_output

    try:
        if path is None:
            yield sys.stdout
            return
        is_device = Path(path).exists() and not Path(path).is_file()
        with (
            nullcontext(Path(path)) if is_device else storage.replacing(str(path)) as draft,
            open_output(draft) as stream,
        ):
            yield stream
    except OSError as error:
        if path is None:  # or Python would fail again, and loudly, when it flushes at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        if isinstance(error, BrokenPipeError):
            raise typer.Exit(CLOSED_PIPE) from None
        where = storage.public(str(path or "the results"))
        raise SightwordError(f"cannot write {where}: {error.strerror or error}") from error
