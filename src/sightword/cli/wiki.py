"""The options that `tag` and `commons` share for looking up categories."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from sightword.wiki.categories import Categoriser

Contact = Annotated[
    str | None,
    typer.Option(
        metavar="EMAIL",
        help="Look up titles and categories. The terms, and this contact, are then sent to "
        "Wikimedia.",
    ),
]
Api = Annotated[str, typer.Option(metavar="URL", help="Wikipedia's API.")]
CommonsApi = Annotated[
    str | None, typer.Option(metavar="URL", help="Keep only the categories that this wiki has.")
]


def say_failures(categoriser: "Categoriser | None") -> bool:
    from sightword.progress import say

    if categoriser and categoriser.failed:
        say(f"Records without categories, since a look-up failed: {categoriser.failed:,}")
        return True
    return False
