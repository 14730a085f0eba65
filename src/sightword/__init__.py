"""sightword says what a picture shows, in the words people use.

>>> from sightword import Tagger
>>> Tagger().tag("examples/cat.jpg").terms[0].term
'cat'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sightword.errors import LibraryError, ModelError, SightwordError, UsageError

if TYPE_CHECKING:
    from sightword.library import Library
    from sightword.parallel import use_threads
    from sightword.rater import Rater
    from sightword.readers import read
    from sightword.records import Change, Picture, Rating, Tags, Term
    from sightword.tagger import Tagger
    from sightword.wiki.categories import Categoriser

__version__ = "0.1.0"
__all__ = [
    "Categoriser",
    "Change",
    "Library",
    "LibraryError",
    "ModelError",
    "Picture",
    "Rater",
    "Rating",
    "SightwordError",
    "Tagger",
    "Tags",
    "Term",
    "UsageError",
    "read",
    "use_threads",
]

# Imported on first use, so that `sightword --help` does not wait for numpy and OpenVINO.
_HOMES = {
    "Categoriser": "wiki.categories",
    "Change": "records",
    "Library": "library",
    "Picture": "records",
    "Rater": "rater",
    "Rating": "records",
    "Tags": "records",
    "Term": "records",
    "Tagger": "tagger",
    "read": "readers",
    "use_threads": "parallel",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
