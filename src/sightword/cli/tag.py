from typing import Annotated

import typer

from sightword.cli import options as shared
from sightword.cli.wiki import Api, CommonsApi, Contact
from sightword.options import MIN_SCORE, TOP, WIKIPEDIA, check_device, check_options


def _column(field: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="NAME", help=f"The column, or part of a sample, with the {field}.")


def tag(
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="INPUT...",
            help="Pictures, folders, tables (JSON Lines, CSV, TSV, Parquet, COCO captions), "
            "articles (JATS, TEI, PDF, PMC and eLife packages) or WebDataset shards.",
        ),
    ],
    use: shared.Evidence = "auto",
    top: shared.Top = TOP,
    min_score: shared.MinScore = MIN_SCORE,
    people: shared.PeopleWords = "any",
    vocabulary: shared.Vocabulary = None,
    model: shared.ModelFolder = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Give each term's concepts, rival names and scores.")
    ] = False,
    output_format: shared.RecordFormat = None,
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="PATH",
            help="Write to this file. For shards, a name without an extension is a folder, "
            "which a second run completes.",
        ),
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Pass this column through. Repeatable."),
    ] = None,
    image_column: Annotated[str | None, _column("picture")] = None,
    caption_column: Annotated[str | None, _column("caption")] = None,
    id_column: Annotated[str | None, _column("id")] = None,
    threads: shared.Threads = None,
    device: Annotated[
        str, typer.Option(metavar="NAME", help="cuda runs the encoder on a GPU.")
    ] = "cpu",
    ray: Annotated[bool, typer.Option("--ray", help="Run on Ray; by default a local one.")] = False,
    ray_address: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Run on this Ray cluster, or 'auto'.")
    ] = None,
    contact: Contact = None,
    api: Api = WIKIPEDIA,
    commons_api: CommonsApi = None,
) -> None:
    """Say what pictures show, from their pixels and the text around them.

    Example: sightword tag holiday/ --top 5 -o holiday.csv

    Exit status 0: all done. 1: some records have an error, the rest are done. 2: nothing done.
    """
    check_options(top, min_score, use, people)
    check_device(device)
    from sightword.bulk.job import Job
    from sightword.cli.tagging import Run
    from sightword.cli.where import Where
    from sightword.readers.columns import Columns

    kept = tuple(dict.fromkeys(name.strip() for names in keep or () for name in names.split(",")))
    columns = Columns(image_column, caption_column, id_column, kept)
    where = Where(inputs, output, output_format, [vocabulary] if vocabulary else [])
    job = Job(
        model, top, min_score, use, people, vocabulary, explain, device, columns, where.format
    )
    run = Run(job, where, ray or bool(ray_address), ray_address, threads)
    if not run.complete((contact, api, commons_api) if contact else None):
        raise typer.Exit(1)
