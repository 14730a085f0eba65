"""An article as every format gives it, and its figures as `Picture`s."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote

from sightword.records import ImageSource, Picture
from sightword.vision.formats import PICTURE_SUFFIXES

# Of several files for one figure. A GIF is usually a thumbnail, and a TIFF slow to decode.
_PREFERRED = (".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff")


@dataclass
class Figure:
    """Attributes:
    id: unique within the article.
    links: where the article says that its image is.
    licence: only if it has terms of its own.
    credit: a line by it that says whose it is.
    """

    id: str
    label: str | None
    caption: str | None
    links: list[str]
    licence: str | None = None
    context: list[str] = field(default_factory=list)
    has_more_images: bool = False
    credit: str | None = None


@dataclass(frozen=True)
class Article:
    """Attributes:
    links: to all its files, those of formulas and tables too.
    paragraphs: gives its full text, which only `fit` needs.
    is_from_publisher: and not made from its PDF.
    """

    figures: list[Figure]
    title: str | None
    authors: list[str]
    doi: str | None
    licence: str | None
    links: list[str]
    paragraphs: Callable[[], Iterable[str]]
    is_from_publisher: bool = False

    def pictures(
        self, path: str, image_of: Callable[[str], "ImageSource | None"]
    ) -> Iterator[Picture]:
        """`image_of` takes the id of a figure."""
        for figure in self.figures:
            yield Picture(
                image_of(figure.id),
                f"{path}#{figure.id}",
                caption=figure.caption,
                context=figure.context,
                label=figure.label,
                title=self.title,
                authors=self.authors,
                doi=self.doi,
                licence=figure.licence or self.licence,
                article=path,
                credit=figure.credit,
                has_more_images=figure.has_more_images,
            )


def free_id(given: str | None, taken: set[str]) -> str:
    free, count = given or f"figure-{len(taken) + 1}", len(taken)
    while free in taken:
        count += 1
        free = f"{given or 'figure'}-{count}"
    taken.add(free)
    return free


class Files:
    """The files beside an article, by their relative names. A link can name no others."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for name in names:
            self._by_stem[_stem(name)].append(name)

    def linked(self, link: str, folder: str = "") -> list[str]:
        """A link often lacks its extension or has another, and may name a folder that is gone."""
        if (path := inside(link)) is None:
            return []
        stems = (_stem(posixpath.join(folder, name)) for name in (path, posixpath.basename(path)))
        return next(filter(None, map(self._by_stem.get, stems)), [])

    def image(self, links: Iterable[str], folder: str = "") -> str | None:
        for link in links:
            names = [n for n in self.linked(link, folder) if _suffix(n) in PICTURE_SUFFIXES]
            if names:
                return min(names, key=lambda n: (*_PREFERRED, _suffix(n)).index(_suffix(n)))
        return None


def inside(link: str) -> str | None:
    """The link as a relative path, or None if it leads out of the article's folder."""
    path = posixpath.normpath(unquote(link.strip()).replace("\\", "/"))
    return None if path.split("/")[0] in ("", ".", "..") or ":" in path or "\0" in path else path


def _suffix(name: str) -> str:
    return posixpath.splitext(name)[1].lower()


def _stem(name: str) -> str:
    """In "pone.0001908.g001" the last part is no extension."""
    is_known = _suffix(name) in PICTURE_SUFFIXES or _suffix(name) in (".eps", ".pdf", ".svg")
    return (posixpath.splitext(name)[0] if is_known else name).lower()
