from pathlib import Path
from typing import Annotated

import typer

from sightword.cli import labelled as shared
from sightword.errors import UsageError


def evaluate(
    inputs: shared.Inputs,
    model: shared.ModelFolder = None,
    train: Annotated[
        list[str] | None,
        typer.Option(
            metavar="INPUT", help="Train the other methods on this, and not by cross-validation."
        ),
    ] = None,
    baselines: Annotated[
        bool, typer.Option(help="Also train and score the paper's methods and baselines.")
    ] = True,
    with_fit: Annotated[
        bool, typer.Option("--fit", help="Also score the model as `fit` would adapt it.")
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="DIR", help="Write a report with plots."),
    ] = None,
    seed: shared.Seed = 0,
    output_format: shared.FormatOption = None,
) -> None:
    """Measure a model on labelled pictures, beside the paper's methods.

    Example: sightword eval test.csv --model my-model -o report
    """
    shared.require_training("eval")
    from sightword.files import check_folder, replacing_folder
    from sightword.model import Model
    from sightword.readers import read

    pictures, training_pictures, base = read(*inputs), read(*train or ()), Model(model)
    # The names that `training.report` writes, which is slow to import.
    files = ("index.html", "figures.jsonl")
    if output:
        check_folder(output, files, files[1])

    import numpy as np

    from sightword.progress import say
    from sightword.training import evaluation
    from sightword.training.fitting import Learner

    with shared.session(base) as session:
        labelled = session.read(pictures)
        if not labelled.has_picture.any():
            raise UsageError("no labelled row has an image, and naming is scored from the pixels")
        learner = Learner(base.naming, base.english, np.random.default_rng(seed))
        seen = session.read(training_pictures) if train else None
        result = evaluation.evaluate(learner, labelled, seen, seed, baselines, with_fit)
        records = list(result.records())
        if not records:
            raise UsageError("nothing to score: no picture has nouns, or a concept of the lexicon")
        if output:
            from sightword.training.report import write_report

            with replacing_folder(output, files, files[1]) as draft:
                write_report(draft, result, records)
        shared.show_figures(records, output_format)
        for note in result.notes:
            say(note)
        if output:
            say(f"Wrote {output / files[0]}")
