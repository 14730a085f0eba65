"""The model card that `fit` writes. It has a section for each part that was fitted."""

import io
import re
from collections.abc import Sequence

from sightword import __version__
from sightword.options import Training
from sightword.writers.figures import Record, write_tables

NAMING, VISIBILITY, CONCRETENESS = "Naming", "Visible terms and keywords", "Concreteness"
_TOP = """# A sightword model

Use it with `sightword tag --model DIR`. A part without a section here is that of sightword's
shipped model.
"""
_SHARING = """Before you share it

The folder holds no pixels, captions or paths. It may hold the embeddings and nouns of the
pictures that it was trained on, the commonest words of your text, and your ratings of
concreteness. The terms of your data apply to it, as do those in the card of sightword's shipped
model, on which it builds.
"""
_HOW_NAMING = {
    "adapt": "It adapts an earlier model, and keeps what that knew.",
    "scratch": "It keeps an earlier model's concept detectors, and learned all else anew.",
    "paper": "It is BasicName-Visual+Lang (Mathews et al., 2015) on an earlier model's detectors.",
}
_HOW_VISIBILITY = {
    "adapt": "It adapts an earlier model, and keeps what that knew.",
    "scratch": "Its ranker of text was learned anew.",
    "paper": "It ranks by the six features of Charbonnier and Wartena (2022).",
}


def naming_section(
    training: Training, seed: int, rows: int, words: int, figures: Sequence[Record]
) -> str:
    about = (
        f"from {rows:,} labelled records.\n{_HOW_NAMING[training]} It learned {words:,} new words."
    )
    return _section(seed, about, figures)


def visibility_section(
    training: Training, seed: int, rows: int, labelled: int, figures: Sequence[Record]
) -> str:
    about = f"from {rows:,} figures, {labelled:,} of them labelled.\n{_HOW_VISIBILITY[training]}"
    return _section(seed, about, figures)


def concreteness_section(seed: int, ratings: int, figures: Sequence[Record]) -> str:
    return _section(seed, f"from {ratings:,} ratings.", figures)


def _section(seed: int, about: str, figures: Sequence[Record]) -> str:
    table = io.StringIO()
    write_tables(figures, table)
    shown = f"```\n{table.getvalue()}```" if table.getvalue() else "There are no held-out figures."
    return f"Made by `sightword fit` (version {__version__}, seed {seed}) {about}\n\n{shown}\n"


def model_card(sections: dict[str, str], earlier: str) -> str:
    """`earlier` is the card of the fitted model from which the other parts come, if any."""
    top, *parts = re.split("^## ", earlier, flags=re.MULTILINE)
    kept = {heading: body for heading, _, body in (part.partition("\n\n") for part in parts)}
    if "Made by" in top:  # a card without sections is all about naming
        kept[NAMING] = top[top.index("Made by") :]
    bodies = kept | sections
    fitted = (
        f"{name}\n\n{bodies[name].strip()}\n"
        for name in (NAMING, VISIBILITY, CONCRETENESS)
        if name in bodies
    )
    return "\n## ".join([_TOP, *fitted, _SHARING])
