"""Articles in a tar or zip file, read without unpacking it."""

import lzma
import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import IO, cast

from sightword.errors import InputError
from sightword.readers.articles import files
from sightword.readers.articles.article import Article, Files
from sightword.readers.reading import Reading
from sightword.records import Packed, Picture
from sightword.vision.formats import PICTURE_SUFFIXES

TARS = (".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2")
SUFFIXES = (".zip", *TARS)
MAX_IMAGE_BYTES = 500_000_000
MAX_MEMBER_BYTES = 4_000_000_000

# zipfile raises RuntimeError for a member that is encrypted, or packed in a way that it lacks.
_DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    lzma.LZMAError,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
)


@dataclass(frozen=True)
class _Member:
    position: int
    size: int
    open: Callable[[], IO[bytes]]


def read_package(path: str, reading: Reading) -> Iterator[Picture]:
    """A figure's id is `path#id`, or `path/member#id` where there are several articles."""
    members: dict[str, _Member] = {}
    damage = None
    with ExitStack() as stack:
        try:
            listed = _zip_members if path.lower().endswith(".zip") else _tar_members
            members.update(listed(path, stack))
        except _DAMAGE as error:  # what lies before the damage is still read
            damage = _cause(error)
        names = [name for name in members if _is_xml(name) and _is_article(name, members[name])]
        images = Files(name for name in members if not _is_xml(name))
        for name in names:
            source = f"{path}/{name}" if len(names) > 1 else path
            try:
                with members[name].open() as file:
                    articles = files.load_articles(file, name, reading)
                for article in articles:
                    own = _images(article, posixpath.dirname(name), images, members, path)
                    yield from article.pictures(source, own.get)
            except (InputError, *_DAMAGE) as error:
                yield Picture(id=source, error=f"{path}/{name}: {_cause(error)}")
    if damage:
        raise InputError(damage)
    if not names:
        raise files.NoArticleError("the package holds no article in JATS or TEI")


def _is_article(name: str, member: _Member) -> bool:
    """Packages also hold manifests and data in XML."""
    try:
        with member.open() as file:
            return files.claims_to_be_article(name, file.read(files.START))
    except _DAMAGE:
        return True  # so that the damage is reported under its name


def _images(
    article: Article, folder: str, images: Files, members: dict[str, _Member], path: str
) -> dict[str, Packed]:
    names = {f.id: name for f in article.figures if (name := images.image(f.links, folder))}
    # In the order of the file: a compressed stream can go back only by starting again.
    ordered = sorted(set(names.values()), key=lambda name: members[name].position)
    if sum(members[name].size for name in ordered) > MAX_IMAGE_BYTES:
        raise InputError(
            f"its images are over the limit of {MAX_IMAGE_BYTES // 10**6} MB; unpack it first"
        )
    contents = {}
    for name in ordered:
        with members[name].open() as file:
            contents[name] = Packed(file.read(members[name].size), f"{path}/{name}")
    return {figure: contents[name] for figure, name in names.items()}


def _zip_members(path: str, stack: ExitStack) -> Iterator[tuple[str, _Member]]:
    package = stack.enter_context(zipfile.ZipFile(path))
    for info in package.infolist():
        if name := _wanted(info.filename):
            yield name, _Member(info.header_offset, info.file_size, partial(package.open, info))


def _tar_members(path: str, stack: ExitStack) -> Iterator[tuple[str, _Member]]:
    # Articles and images each have a stream of their own, so that both only move forward.
    texts, images = (stack.enter_context(tarfile.open(path)) for _ in range(2))  # noqa: SIM115
    for info in texts:
        if info.size > MAX_MEMBER_BYTES:
            raise InputError(f"{info.name} is over the limit of {MAX_MEMBER_BYTES // 10**9} GB")
        if info.isreg() and (name := _wanted(info.name)):
            opener = partial((texts if _is_xml(name) else images).extractfile, info)
            yield name, _Member(info.offset, info.size, cast(Callable[[], IO[bytes]], opener))


def _wanted(name: str) -> str | None:
    name = posixpath.normpath(name.replace("\\", "/"))
    stem, suffix = posixpath.splitext(posixpath.basename(name))
    is_useful = _is_xml(name) or suffix.lower() in PICTURE_SUFFIXES
    return name if is_useful and not stem.startswith(".") else None


def _is_xml(name: str) -> bool:
    return name.lower().endswith(files.SUFFIXES)


def _cause(error: BaseException) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError) and error.filename:
        return str(error.strerror)
    detail = str(error).partition("\n")[0].rstrip(":")
    return f"the package is damaged, truncated or encrypted ({detail})"
