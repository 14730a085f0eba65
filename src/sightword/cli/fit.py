from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from sightword.cli import labelled as shared
from sightword.cli.options import ModelFolder, ReportForm, Threads
from sightword.errors import ModelError, UsageError
from sightword.extras import require
from sightword.options import Classifier, Training


def fit(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="MODEL_DIR", help="The model folder to write.")
    ],
    inputs: Annotated[
        list[str] | None, typer.Argument(metavar="[INPUT...]", help=shared.INPUTS)
    ] = None,
    task: shared.TaskOption = None,
    norms: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Learn concreteness from this table of ratings."),
    ] = None,
    library: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Learn from the corrections in this, or 'default'."),
    ] = None,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Learn anew, and not on top of the model.")
    ] = False,
    paper: Annotated[
        bool, typer.Option("--paper", help="From scratch, by the method of the task's paper.")
    ] = False,
    classifier: Annotated[
        Classifier, typer.Option(help="With --paper, the ranker of visible terms.")
    ] = "svm",
    allow: Annotated[
        list[str] | None,
        typer.Option(metavar="WORD", help="Learn this word although it is for people. Repeatable."),
    ] = None,
    model: ModelFolder = None,
    seed: shared.Seed = 0,
    output_format: ReportForm = None,
    threads: Threads = None,
) -> None:
    """Learn from your own captions, articles, labels and ratings.

    Example: sightword fit captions.csv -o my-model
    """
    require("train", "fit")
    from sightword.files import check_folder, replacing_folder
    from sightword.library import Library
    from sightword.model import CARD, DEFAULT, FILE_NAMES, Model, save_model

    if not (inputs or norms or library):
        raise UsageError("give some INPUT to learn from, --library or --norms")
    lessons = Library(library).lessons() if library else []
    if library and not (lessons or inputs):
        raise UsageError(f"{library} has no corrections yet; make some with `sightword serve`")
    given, base = shared.Input(inputs or ()), Model(model)
    if output.resolve() == DEFAULT.resolve():
        raise UsageError(f"{output} is the shipped model; choose another folder")
    check_folder(output, FILE_NAMES, "model.json")
    # What is not fitted now stays as the output folder has it.
    others = base
    with suppress(ModelError):  # no model yet, or a damaged one, which is simply replaced
        others = Model(output)

    from sightword.cli.fitting import Run
    from sightword.progress import say
    from sightword.training.card import model_card

    training: Training = "paper" if paper else "scratch" if from_scratch else "adapt"
    with shared.session(base) as session:
        run = Run(base, session, seed, training)
        if norms:
            run.concreteness(norms)
        if inputs or lessons:
            run.tasks(
                given, given.task(task) if inputs else None, lessons, task, allow or (), classifier
            )
        card = others.folder / CARD
        earlier = (
            card.read_text("utf-8", "replace")
            if card.is_file() and others.folder != DEFAULT
            else ""
        )
        with replacing_folder(output, FILE_NAMES, "model.json") as draft:
            save_model(draft, run.parts, others)
            (draft / CARD).write_text(model_card(run.sections, earlier), "utf-8")
        shared.show_figures(run.figures, output_format)
        if run.has_fallen:
            say("The held-out figures fell: add rows, or keep the earlier model.")
        command = "index" if library else "tag" if inputs else "concreteness"
        say(f"Wrote {output}. Use it with: sightword {command} --model {output} ...")
