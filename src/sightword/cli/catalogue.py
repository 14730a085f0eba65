from pathlib import Path
from typing import Annotated

import typer

from sightword.cli import labelled as shared
from sightword.cli.options import ModelFolder, Threads
from sightword.errors import UsageError
from sightword.extras import require


def catalogue(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")
    ],
    inputs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[INPUT...]", help=f"{shared.TABLES} With none: the model's own names."
        ),
    ] = None,
    model: ModelFolder = None,
    seed: shared.Seed = 0,
    threads: Threads = None,
) -> None:
    """List the names that each concept gets, with example pictures.

    Example: sightword catalogue captions.csv -o names
    """
    require("train", "catalogue")
    from sightword.catalogue import LEAST_LISTED
    from sightword.catalogue.files import PAGE, PATTERNS, TABLE, write_catalogue
    from sightword.files import check_folder, replacing_folder
    from sightword.model import Model
    from sightword.readers import read

    pictures, base = read(*inputs or ()), Model(model)
    check_folder(output, PATTERNS, TABLE)

    import numpy as np

    from sightword.progress import bar, say
    from sightword.training import cataloguing

    knowledge, random = base.naming.method.knowledge, np.random.default_rng(seed)
    with shared.session(base) as session:
        labelled = session.read(pictures) if inputs else None
        with bar("Cataloguing", "rounds", 1):
            if labelled is None:
                entries, examples = cataloguing.of_model(knowledge, random), []
            else:
                labelled = labelled[labelled.has_picture & labelled.has_nouns]
                entries = cataloguing.of_pictures(knowledge, base.english, labelled, random)
                examples = [row.picture for row in labelled.rows]
            if not entries:
                raise UsageError(
                    f"no concept was both seen and named in {LEAST_LISTED} photos. "
                    "Give more rows that have an image, and a caption, nouns or names."
                )
            with replacing_folder(output, PATTERNS, TABLE) as draft:
                write_catalogue(draft, entries, examples)
        rule = f" (those surely seen, and named, in {LEAST_LISTED} photos)" * bool(inputs)
        say(f"Wrote {output / TABLE} and {output / PAGE}. Concepts: {len(entries):,}{rule}")
