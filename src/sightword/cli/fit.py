from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sightword.cli import labelled as shared
from sightword.errors import UsageError
from sightword.options import Training

if TYPE_CHECKING:
    from sightword.naming.namer import NamingModel
    from sightword.training.recipe import CrossFitted


def fit(
    inputs: shared.Inputs,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="MODEL_DIR", help="The model folder to write.")
    ],
    from_scratch: Annotated[
        bool,
        typer.Option("--from-scratch", help="Keep only the concept detectors, and learn all else."),
    ] = False,
    paper: Annotated[
        bool, typer.Option("--paper", help="From scratch, as the paper's BasicName-Visual+Lang.")
    ] = False,
    allow: Annotated[
        list[str] | None,
        typer.Option(metavar="WORD", help="Learn this word although it is for people. Repeatable."),
    ] = None,
    model: shared.ModelFolder = None,
    seed: shared.Seed = 0,
    output_format: shared.FormatOption = None,
) -> None:
    """Learn to name pictures as your own captions and labels do.

    Example: sightword fit captions.csv -o my-model
    """
    shared.require_training("fit")
    from sightword.files import check_folder, replacing_folder
    from sightword.model import CARD, DEFAULT, FILE_NAMES, Model, save_model
    from sightword.readers import read

    pictures, base = read(*inputs), Model(model)
    if output.resolve() == DEFAULT.resolve():
        raise UsageError(f"{output} is the shipped model; choose another folder")
    check_folder(output, FILE_NAMES, "model.json")

    import numpy as np

    from sightword.progress import say
    from sightword.training.card import model_card
    from sightword.training.fitting import Learner

    training: Training = "paper" if paper else "scratch" if from_scratch else "adapt"
    allowed = {base.english.singular(word.lower()) for word in allow or ()}
    with shared.session(base) as session:
        labelled = session.read(pictures)
        learner = Learner(base.naming, base.english, np.random.default_rng(seed), allowed)
        fitted = learner.fit(labelled, training)
        records = _before_and_after(base.naming, fitted)
        known = len(base.naming.method.knowledge.lexicon.names)
        learned = fitted.model.method.knowledge.lexicon.names[known:]
        with replacing_folder(output, FILE_NAMES, "model.json") as draft:
            save_model(draft, fitted.model, base.english)
            card = model_card(training, seed, len(labelled), len(learned), records)
            (draft / CARD).write_text(card, "utf-8")

        if learned:
            say(f"New words: {shared.some(learned)}")
        if withheld := learner.words(labelled).withheld:
            say(f"Words for people that were not learned (see --allow): {shared.some(withheld)}")
        if not records:
            say("There are no held-out figures, since no row has a picture.")
        shared.show_figures(records, output_format)
        scores = [record.get("average_precision", 0) for record in records]
        if scores and scores[1] < scores[0]:
            say("The held-out figures fell: add rows, or keep the earlier model.")
        say(f"Wrote {output}. Use it with: sightword tag --model {output} INPUT")


def _before_and_after(base: "NamingModel", fitted: "CrossFitted") -> list[dict[str, Any]]:
    from sightword.training.scoring import figures

    return [
        {"section": "held_out", "model": when, "pictures": len(held)} | figures(model, held)
        for held, trained in fitted.held_out
        for when, model in (("before", base), ("after", trained))
    ]
