from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Layout:
    """What the records have besides the usual fields, which a header must know beforehand.

    Attributes:
        kept: the input's columns that are passed through, each with its Arrow type or None.
    """

    explained: bool = False
    categorised: bool = False
    kept: Mapping[str, Any] = field(default_factory=dict)
