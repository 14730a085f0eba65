"""Articles that lie in a folder, with their images beside them."""

import os
import posixpath
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from sightword import extras
from sightword.errors import InputError
from sightword.markup import root_name
from sightword.readers.articles.article import Article, Files, inside
from sightword.readers.articles.jats import parse_jats
from sightword.readers.articles.tei import parse_tei
from sightword.readers.reading import Reading
from sightword.records import Picture

SUFFIXES = (".xml", ".nxml", ".jats", ".tei")
PDF = ".pdf"
MAX_BYTES = 50_000_000
# The root element comes within so many bytes.
START = 64_000
_PARSERS = {
    "article": parse_jats,
    "pmc-articleset": parse_jats,
    "TEI": parse_tei,
    "teiCorpus": parse_tei,
}


class NoArticleError(InputError):
    """The file is sound, and something else. A walk passes over it."""


def claims_to_be_article(name: str, start: bytes) -> bool:
    return not name.lower().endswith(".xml") or root_name(start) in _PARSERS


def load_articles(file: IO[bytes], name: str, reading: Reading) -> list[Article]:
    start = file.read(START)
    if not (parse := _PARSERS.get(root_name(start) or "")):
        kind = InputError if claims_to_be_article(name, start) else NoArticleError
        raise kind("not an article in JATS or TEI" if start else "the file is empty")
    content = start + file.read(MAX_BYTES + 1 - len(start))
    if len(content) > MAX_BYTES:
        raise InputError(f"the article is over the limit of {MAX_BYTES // 10**6} MB of XML")
    articles = parse(content)
    for article in articles:
        reading.saw(article)
    return articles


class Folder:
    """Lists each directory once, however many articles it holds.

    Attributes:
        claimed: the paths of the files that belong to the articles read so far.
    """

    def __init__(self, path: str, has_images: bool = True) -> None:
        self._path, self.has_images = path, has_images
        self._listed: dict[str, Files] = {}
        self.claimed: set[str] = set()
        self._dois: set[str] = set()

    def read(self, path: str, reading: Reading) -> Iterator[Picture]:
        if not stat.S_ISREG(Path(path).stat().st_mode):  # opening a pipe would hang
            raise InputError("not a regular file")
        if path.lower().endswith(PDF):
            if not extras.has("pdf"):
                raise InputError(extras.lack("pdf", "PDF"))
            from sightword.readers.articles.pdf import read_pdf

            yield from read_pdf(path, reading, self._dois)
            return
        with Path(path).open("rb") as file:
            articles = load_articles(file, path, reading)
        for article in articles:
            if article.is_from_publisher:  # so its PDF has nothing more
                stem = path.rpartition(".")[0]
                self.claimed.update((stem + PDF, stem + PDF.upper()))
                self._dois.update([article.doi.lower()] if article.doi else [])
            for link in article.links:
                self.claimed.update(map(self._joined, self._near(link).linked(link)))
            images = {
                figure.id: self._joined(name)
                for figure in article.figures
                for link in figure.links[::-1]
                if (name := self._near(link).image([link]))
            }
            yield from article.pictures(path, images.get)

    def _joined(self, name: str) -> str:
        return os.path.join(self._path, *name.split("/"))  # noqa: PTH118 (as spelled)

    def _near(self, link: str) -> Files:
        """The files of the folder, and of any subfolder that the link names."""
        subfolder = posixpath.dirname(inside(link) or "")
        if subfolder not in self._listed:
            parts = {"", subfolder} if self.has_images else ()
            self._listed[subfolder] = Files(name for part in parts for name in self._names(part))
        return self._listed[subfolder]

    def _names(self, subfolder: str) -> Iterator[str]:
        root = Path(self._path).resolve()
        with suppress(OSError, RuntimeError), os.scandir(root / subfolder) as listing:
            for entry in listing:
                is_plain = not subfolder and not entry.is_symlink()
                if is_plain or Path(os.path.realpath(entry)).is_relative_to(root):
                    yield posixpath.join(subfolder, entry.name)


def read_article(path: str, reading: Reading) -> Iterator[Picture]:
    return Folder(os.path.dirname(path)).read(path, reading)  # noqa: PTH120 (as spelled)
