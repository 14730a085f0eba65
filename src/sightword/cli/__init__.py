"""The `sightword` command. Heavy imports wait inside each command, so that `--help` is instant."""

import gc
import os
import signal
import sys
import warnings
from typing import Annotated

import typer

from sightword import __version__
from sightword.cli.catalogue import catalogue
from sightword.cli.commons import commons
from sightword.cli.concreteness import concreteness
from sightword.cli.download import download
from sightword.cli.evaluate import evaluate
from sightword.cli.fit import fit
from sightword.cli.library import excluded_as_words, find, index, undo, write
from sightword.cli.serve import serve
from sightword.cli.tag import tag
from sightword.cli.wikipedia import wikipedia
from sightword.errors import SightwordError

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(tag)
app.command()(concreteness)
app.command()(fit)
app.command("eval")(evaluate)
app.command()(catalogue)
for command in (index, find, write, undo, serve, commons, wikipedia):
    app.command()(command)
app.command()(download)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"sightword {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Say what a picture shows, in the words people use.

    Example: sightword tag photo.jpg
    """


def main() -> None:
    # Pillow warns of odd metadata, which neither stops us nor names the file.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    # Read when numpy is first imported; starting its threads would only cost time.
    if sys.argv[1:2] in (["tag"], ["index"], ["write"], ["find"], ["commons"], ["serve"]):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # Tagging makes many small objects and few cycles: looking for those took a tenth of it.
        gc.set_threshold(50_000)
    if sys.argv[1:2] == ["tag"]:  # as a scheduler ends a job: drafts are then removed
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        is_find = sys.argv[1:2] == ["find"]
        app(excluded_as_words(sys.argv[1:]) if is_find else None, prog_name="sightword")
    except KeyboardInterrupt:
        sys.exit(130)
    except SightwordError as error:
        from sightword.progress import say

        say(f"sightword: {error}")
        sys.exit(2)
    finally:
        gc.freeze()  # or the interpreter would search the whole model for cycles as it ends
