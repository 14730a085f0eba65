from typing import Annotated

import typer


def download(
    everything: Annotated[
        bool,
        typer.Option(
            "--all",
            help="Also fetch the text encoder (1,164 MB), to check terms outside the lexicon.",
        ),
    ] = False,
) -> None:
    """Fetch the picture encoder (372 MB), to work offline.

    Example: sightword download --all
    """
    from sightword.progress import say
    from sightword.vision import weights
    from sightword.vision.encoder import PictureEncoder, TextEncoder

    weights.picture_weights()
    PictureEncoder().load()
    if everything:
        weights.text_weights()
        TextEncoder().load()
    say(f"Ready to work offline. The cache is {weights.VISION.path.parent.parent}")
