import csv
from collections import Counter
from dataclasses import astuple, fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from sightword.cli import output as out
from sightword.cli.options import Evidence, LibraryFile, ModelFolder, Threads
from sightword.cli.wiki import Api, CommonsApi, Contact, say_failures
from sightword.errors import UsageError
from sightword.options import COMMONS, ERRORS_SHOWN, WIKIPEDIA, Kind


def commons(
    inputs: Annotated[
        list[str], typer.Argument(metavar="INPUT...", help="Articles, folders, tables or pictures.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The CSV sheet.")],
    kind: Annotated[Kind | None, typer.Option(help="Only this kind of picture.")] = None,
    licence: Annotated[
        str | None,
        typer.Option("--licence", "--license", help="For figures that state none: CC-BY-4.0."),
    ] = None,
    author: Annotated[str | None, typer.Option(help="For figures that name none.")] = None,
    use: Evidence = "auto",
    contact: Contact = None,
    api: Api = WIKIPEDIA,
    commons_api: CommonsApi = COMMONS,
    model: ModelFolder = None,
    library: LibraryFile = None,
    threads: Threads = None,
) -> None:
    """Write a sheet from which OpenRefine can upload the free figures to Wikimedia Commons.

    It uploads nothing. The figures' files, and a list of those left out, go beside the sheet.

    Example: sightword commons articles/ --kind photo -o upload.csv
    """
    from sightword.library import Library
    from sightword.model import Model
    from sightword.progress import bar, say
    from sightword.readers import read
    from sightword.tagger import Tagger
    from sightword.wiki.categories import Categoriser
    from sightword.wiki.rights import checked_licence
    from sightword.wiki.sheet import LeftOut, Row, Sheet
    from sightword.writers.csv import as_text

    if kind and use == "text":
        raise UsageError("--kind needs the pixels, and so cannot go with --use text")
    if output.suffix.lower() != ".csv":
        raise UsageError(f"{output}: the sheet's name must end in .csv")
    if library and not Library(library).path.exists():
        raise UsageError(f"there is no library at {library}")
    skipped: Counter[str] = Counter()
    figures, given = read(*inputs, skipped=skipped), checked_licence(licence) if licence else None
    refusals = output.with_name(f"{output.stem}-left-out.csv")
    for path in (output, refusals):
        out.check_destination(path, inputs)
    folder = output.absolute().with_name(f"{output.stem}-files")
    categoriser = Categoriser(contact, api, commons_api) if contact else None
    loaded, counts = Model(model), Counter[str]()

    def leave_out(figure: LeftOut) -> None:
        counts.update(left=1, errors=figure.is_error)
        left_out.writerow(map(as_text, (figure.id, figure.reason)))
        if counts["left"] <= ERRORS_SHOWN:
            say(f"Left out {figure.id}: {figure.reason.removeprefix(f'{figure.id}: ')}")

    with (
        out.opened(output) as sheet_file,
        out.opened(refusals) as refusals_file,
        TemporaryDirectory(prefix=".sightword-", dir=output.parent) as scratch,
        bar("Preparing", "figures") as progress,
    ):
        folder.mkdir(exist_ok=True)
        rows, left_out = csv.writer(sheet_file), csv.writer(refusals_file)
        rows.writerow(column.name for column in fields(Row))
        left_out.writerow(("id", "reason"))
        sheet = Sheet(folder, loaded, leave_out, kind, given, author)
        # Its own files of an earlier run may lie within an input folder.
        new = (f for f in figures if not (f.path and Path(f.path).absolute().parent == folder))
        results = sheet.of_kind(Tagger(loaded, use=use).tag_all(sheet.free(new, Path(scratch))))
        results = map(Library(library).corrected, results)
        for row in sheet.rows(categoriser.categorise(results) if categoriser else results):
            rows.writerow(map(as_text, astuple(row)))
            counts.update(rows=1, checks=bool(row.check))
            progress.advance()

    out.say_skipped(skipped)
    say(f"Figures in {output}: {counts['rows']:,}. Left out, in {refusals}: {counts['left']:,}.")
    if counts["checks"]:
        say(f"Rows with something in the column 'check': {counts['checks']:,}.")
    if not contact:
        say("There are no categories. --contact looks them up, by sending terms to Wikimedia.")
    if say_failures(categoriser) or counts["errors"]:
        raise typer.Exit(1)
