from typing import Annotated

import typer

from sightword.errors import SightwordError, UsageError


def wikipedia(
    titles: Annotated[
        str | None,
        typer.Argument(
            metavar="TITLES_FILE", help="One title a line, or a CSV with a 'title' column."
        ),
    ] = None,
    remove: Annotated[
        bool, typer.Option("--remove", help="Go back to the shipped lexicon.")
    ] = False,
) -> None:
    """Make Wikipedia's titles the candidate terms of every text, from now on.

    Example: sightword wikipedia enwiki-latest-all-titles-in-ns0.gz
    """
    from sightword.progress import bar, say
    from sightword.readers.titles import read_titles
    from sightword.words.titles import build_store, store_path

    if bool(titles) == remove:
        raise UsageError("give either a file of titles or --remove")
    try:
        if titles:
            with bar("Reading titles", "files", 1):
                count = build_store(read_titles(titles))
            say(f"Stored {count:,} titles in {store_path()}")
        else:
            store_path().unlink(missing_ok=True)
            say("Terms now come from the shipped lexicon.")
    except OSError as error:
        raise SightwordError(f"cannot write {store_path()}: {error.strerror}") from error
