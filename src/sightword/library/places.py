"""The one name by which the library knows each picture."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from sightword.records import Picture, is_part


@dataclass(frozen=True)
class Place:
    """Where a picture is.

    Attributes:
        source: the absolute path of its own file, or else of its article or table.
        part: empty for a whole picture; a figure's id, a row's, or a box.
        image: of a figure, where that is a file of its own.
    """

    source: str
    part: str = ""
    image: str | None = None

    @property
    def id(self) -> str:
        return f"{self.source}#{self.part}" if self.part else self.source

    @property
    def file(self) -> str | None:
        return self.image if self.part else self.source

    @property
    def path(self) -> str:
        return self.file or self.id


def absolute(path: str, real: Callable[[str], str] = os.path.realpath) -> str:
    """One name for a file, by whatever links its folder was reached."""
    folder, name = os.path.split(os.path.join(os.getcwd(), path))  # noqa: PTH109, PTH118 (slow)
    if name in ("", ".", ".."):
        return os.path.realpath(path)
    return os.path.join(real(folder), name)  # noqa: PTH118


def place_of(picture: Picture, real: Callable[[str], str]) -> Place:
    """`real` resolves a folder's links. It is slow, and so worth a cache."""
    image = picture.path and absolute(picture.path, real)
    if picture.article:
        return Place(
            absolute(picture.article), _plain(str(picture.id)[len(picture.article) + 1 :]), image
        )
    if image and picture.box and is_part(picture.box):
        return Place(image, "box=" + ",".join(f"{side:g}" for side in picture.box), image)
    if image:
        return Place(image)
    table, _, row = str(picture.origin).rpartition(", ")
    own = str(picture.id).removeprefix(f"{table}#")
    return Place(absolute(table), _plain(row if picture.id == picture.origin else own))


def _plain(part: str) -> str:
    return " ".join(part.encode(errors="replace").decode().split()) or "-"
