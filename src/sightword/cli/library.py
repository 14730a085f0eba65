"""`index`, `find`, `write` and `undo`."""

import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from sightword.cli import output as out
from sightword.cli.options import LibraryFile, MinScore, ReportForm, Threads, Top, Vocabulary
from sightword.errors import UsageError
from sightword.options import (
    ERRORS_SHOWN,
    MIN_SCORE,
    TOP,
    Format,
    Kind,
    People,
    Program,
    ReportFormat,
)

if TYPE_CHECKING:
    from sightword.records import Change

Paths = Annotated[list[str], typer.Argument(metavar="PATH...", help="Pictures and folders.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show each change, and make none.")]


def index(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="PATH...", help="Pictures, folders, tables or articles."),
    ] = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Forget the files under PATH that are gone.")
    ] = False,
    dry_run: DryRun = False,
    model: Annotated[
        str | None, typer.Option(metavar="DIR", help="From now on use this model, or 'default'.")
    ] = None,
    people: Annotated[
        People | None, typer.Option(help="From now on; 'neutral' uses no gendered word.")
    ] = None,
    library: LibraryFile = None,
    threads: Threads = None,
) -> None:
    """Add new and changed pictures to your library.

    Example: sightword index ~/Pictures
    """
    from sightword.library import Library
    from sightword.progress import say

    if not (paths or model or people):
        raise UsageError("give the pictures or folders to index")
    out.prepare_stdout()
    with Library(library) as opened, out.opened(None):
        report = opened.index(
            *paths or (),
            model=model,
            people=people,
            prune=prune,
            dry_run=dry_run,
            on_forget=_show_path,
        )
        total = len(opened)
    for error in report.errors[:ERRORS_SHOWN]:
        say(error)
    names = ("added", "changed", "moved", "unchanged", "renamed", "forgotten", "failed")
    counts = ", ".join(f"{count:,} {name}" for name in names if (count := getattr(report, name)))
    counts = counts.replace("renamed", "given new terms")
    say(f"{'A real run would have' if dry_run else 'Indexed'}: {counts or 'no pictures'}.")
    out.say_skipped(report.skipped)
    say(f"Pictures in {opened.path}: {total:,}")
    if report.failed:
        raise typer.Exit(1)


def find(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="QUERY",
            help='Words that must all be there. "In quotes": a phrase. -word: not there.',
        ),
    ] = None,
    kind: Annotated[Kind | None, typer.Option(help="Only this kind of picture.")] = None,
    like: Annotated[
        str | None, typer.Option(metavar="PICTURE", help="Only pictures that resemble this.")
    ] = None,
    by_look: Annotated[
        bool, typer.Option("--by-look", help="Go by the embeddings, and not by terms.")
    ] = False,
    min_score: MinScore = MIN_SCORE,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the best N.")] = None,
    null: Annotated[
        bool, typer.Option("-0", "--null", help="End each path with NUL, for xargs -0.")
    ] = False,
    output_format: Annotated[
        Format | None, typer.Option("--format", help="Whole records. Without a query, all.")
    ] = None,
    library: LibraryFile = None,
) -> None:
    """Print the paths of the pictures that match, the best first.

    Example: sightword find dog beach -people
    """
    from sightword.library import Library
    from sightword.progress import say
    from sightword.writers import write as write_records
    from sightword.writers.layout import Layout

    if null and output_format:
        raise UsageError("-0 is for paths, and cannot go with --format")
    out.prepare_stdout()
    with Library(library) as opened, out.opened(None) as stream:
        query = " ".join(words or ())
        if output_format and not (query or kind or like):
            matches = opened.everything(min_score)[:limit]
        else:
            found = opened.find(query, kind=kind, like=like, min_score=min_score, by_look=by_look)
            matches = found[:limit]
        if output_format:
            write_records(matches, stream, out.choose_format(output_format, None), Layout())
        else:
            for path in matches.paths():
                _show_path(path, "\0" if null else "\n")
        stream.flush()
        if not matches:
            hint = " --by-look goes by the whole phrase." * (len(query.split()) > 2 and not by_look)
            say(f"No match among {len(opened):,} pictures.{hint}")


def excluded_as_words(arguments: list[str]) -> list[str]:
    """`find dog -horse` would otherwise be taken for the options -h, -o and so on."""
    return [f" {given}" if re.match(r'-(?:[^\W\d]{2}|")', given) else given for given in arguments]


def write(
    paths: Paths,
    program: Annotated[
        Program | None, typer.Option("--for", help="The program that is to read them.")
    ] = None,
    vocabulary: Vocabulary = None,
    top: Top = TOP,
    min_score: MinScore = MIN_SCORE,
    embed: Annotated[
        bool, typer.Option("--embed", help="Write into the pictures, through ExifTool.")
    ] = False,
    restore: Annotated[
        bool, typer.Option("--restore", help="Also write keywords that were removed.")
    ] = False,
    dry_run: DryRun = False,
    output_format: ReportForm = None,
    library: LibraryFile = None,
    threads: Threads = None,
) -> None:
    """Add keywords to the pictures' XMP sidecars, indexing what is new.

    Example: sightword write ~/Pictures --for darktable --dry-run
    """
    from sightword.library import Library

    with Library(library) as opened, _reporting(output_format, dry_run) as show:
        opened.write(
            *paths,
            program=program,
            vocabulary=vocabulary,
            top=top,
            min_score=min_score,
            embed=embed,
            restore=restore,
            dry_run=dry_run,
            on_change=show,
        )


def undo(
    paths: Paths,
    dry_run: DryRun = False,
    output_format: ReportForm = None,
    library: LibraryFile = None,
) -> None:
    """Take out exactly the keywords that `write` added.

    Example: sightword undo ~/Pictures/2024
    """
    from sightword.library import Library

    with Library(library) as opened, _reporting(output_format, dry_run) as show:
        opened.undo(*paths, dry_run=dry_run, on_change=show)


@contextmanager
def _reporting(asked: ReportFormat | None, dry_run: bool) -> Iterator[Callable[["Change"], None]]:
    from sightword.progress import say
    from sightword.writers.changes import change_line
    from sightword.writers.jsonl import json_line

    counts: Counter[str] = Counter()
    is_table = out.choose_format(asked, None) == "table"

    def show(change: "Change") -> None:
        counts[change.action or "with an error"] += 1
        if change.error and counts["with an error"] <= ERRORS_SHOWN and not sys.stdout.isatty():
            say(change.error)
        with out.opened(None) as stream:
            stream.write(change_line(change) if is_table else json_line(vars(change)))
            stream.flush()

    out.prepare_stdout()
    yield show
    listed = ", ".join(f"{count:,} {action}" for action, count in counts.items())
    say(
        f"{'Files, if this were no dry run' if dry_run else 'Files'}: {listed}."
        if counts
        else "Nothing to change."
    )
    if counts["with an error"]:
        raise typer.Exit(1)


def _show_path(path: str, end: str = "\n") -> None:
    """Byte for byte, so that other programs can open it; but never to drive a terminal."""
    if sys.stdout.isatty():
        from sightword.progress import printable

        sys.stdout.write(printable(path) + end)
    else:
        sys.stdout.buffer.write(os.fsencode(path + end))
