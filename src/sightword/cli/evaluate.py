from pathlib import Path
from typing import Annotated

import typer

from sightword.cli import labelled as shared
from sightword.cli.options import ModelFolder, ReportForm, Threads
from sightword.extras import require


def evaluate(
    inputs: shared.Inputs,
    task: shared.TaskOption = None,
    model: ModelFolder = None,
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
    output_format: ReportForm = None,
    threads: Threads = None,
) -> None:
    """Measure a model on labelled records, beside the papers' methods.

    Example: sightword eval test.csv --model my-model -o report
    """
    require("train", "eval")
    from sightword.files import check_folder, replacing_folder
    from sightword.model import Model

    tested, trained_on, base = shared.Input(inputs), train and shared.Input(train), Model(model)
    # The names that `training.report` writes, which is slow to import.
    files = ("index.html", "figures.jsonl")
    if output:
        check_folder(output, files, files[1])

    from sightword.cli.evaluating import Run
    from sightword.progress import say

    with shared.session(base) as session:
        run = Run(base, session, tested, trained_on or None, seed, baselines, with_fit)
        result = run.naming() if tested.task(task) == "naming" else run.visibility()
        if output:
            from sightword.training.report import write_report

            with replacing_folder(output, files, files[1]) as draft:
                write_report(draft, result.records, result.naming)
        shared.show_figures(result.records, output_format)
        for note in result.notes:
            say(note)
        if output:
            say(f"Wrote {output / files[0]}")
