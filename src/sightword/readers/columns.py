"""Which of a table's columns, or of a sample's parts, mean what."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sightword.errors import InputError

# What img2dataset and Hugging Face data sets call them, the likeliest first.
USUAL_IMAGES = ("image", "jpg", "jpeg", "png", "webp", "img", "image_path", "file_name")
USUAL_CAPTIONS = ("caption", "txt", "text", "captions")


@dataclass(frozen=True)
class Columns:
    """Attributes:
    image, caption, id: the user's names for those fields. Letter case does not matter.
    keep: to pass through.
    """

    image: str | None = None
    caption: str | None = None
    id: str | None = None
    keep: tuple[str, ...] = ()

    @cached_property
    def renamed(self) -> dict[str, str]:
        """By field, the folded name of its column."""
        given = {"image": self.image, "caption": self.caption, "id": self.id}
        return {field: folded(name) for field, name in given.items() if name}

    def kept(self, row: Mapping[str, Any]) -> dict[str, Any]:
        """`row` has folded names."""
        return {name: row[folded(name)] for name in self.keep if folded(name) in row}

    def check(self, header: Collection[str]) -> None:
        known = set(map(folded, header))
        for name in filter(None, (self.image, self.caption, self.id, *self.keep)):
            if folded(name) not in known:
                raise InputError(f"there is no column {name!r}, only {listed(header)}")


def folded(name: str) -> str:
    return name.strip().lower()


def first_of(names: Iterable[str], among: Collection[str]) -> str | None:
    return next((name for name in names if name in among), None)


def listed(header: Iterable[str]) -> str:
    return ", ".join(header)[:300]
