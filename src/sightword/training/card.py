"""The model card that `fit` writes."""

import io
from collections.abc import Sequence

from sightword import __version__
from sightword.options import Training
from sightword.writers.figures import Record, write_tables

_HOW = {
    "adapt": "It adapts an earlier model, and keeps what that knew.",
    "scratch": "It keeps an earlier model's concept detectors, and learned all else anew.",
    "paper": "It is BasicName-Visual+Lang (Mathews et al., 2015) on an earlier model's detectors.",
}


def model_card(
    training: Training, seed: int, rows: int, words: int, figures: Sequence[Record]
) -> str:
    table = io.StringIO()
    write_tables(figures, table)
    return f"""# A sightword model

Made by `sightword fit` (version {__version__}, seed {seed}) from {rows:,} labelled records.
{_HOW[training]} It learned {words:,} new words.

Use it with `sightword tag --model DIR`.

```
{table.getvalue() or "No held-out figures: no record had a picture."}
```

## Before you share it

The folder holds the embedding and the nouns of the pictures that it was trained on, but no pixels,
captions or paths. The terms of your data apply to it, as do those in the card of sightword's
shipped model, from which it has WordNet 3.0's nouns and SigLIP 2's text vectors.
"""
