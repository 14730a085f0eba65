"""Turns files and folders into `Picture`s. Each format has a module of its own."""

import os
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from sightword.errors import InputError, UsageError
from sightword.readers.articles import files, packages
from sightword.readers.coco import read_json
from sightword.readers.delimited import read_delimited
from sightword.readers.folder import walk
from sightword.readers.jsonl import read_jsonl
from sightword.readers.reading import Reading, failure
from sightword.records import Picture

_TABLES: dict[str, Callable[[str], Iterator[Picture]]] = {
    ".jsonl": read_jsonl,
    ".ndjson": read_jsonl,
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".json": read_json,
}


def read(
    *inputs: str | os.PathLike[str],
    skipped: Counter[str] | None = None,
    prose: Callable[[str], None] | None = None,
    images: bool = True,
) -> Iterator[Picture]:
    """The pictures in picture files, folders, tables and articles, lazily and in order.

    A row or file that cannot be understood gives a `Picture` with an `error`. What a walk passes
    over is counted in `skipped`, by file extension. `prose` is given each article's paragraphs.
    Without `images`, the figures of a PDF are not rendered, which is several times quicker.

    Raises:
        UsageError: at once, if an input does not exist.
    """
    paths = [os.fspath(path) for path in inputs]
    for path in paths:
        try:
            os.stat(path)  # noqa: PTH116 (Path("") would be the current folder)
        except (OSError, ValueError) as error:
            raise UsageError(f"{path}: {getattr(error, 'strerror', error)}") from error
    reading = Reading(Counter() if skipped is None else skipped, prose, images)
    return (picture for path in paths for picture in _read_one(path, reading))


def is_table(path: str) -> bool:
    return _suffix(path) in _TABLES and not Path(path).is_dir()


def _suffix(path: str) -> str:
    return Path(path.lower().removesuffix(".gz")).suffix


def _read_one(path: str, reading: Reading) -> Iterator[Picture]:
    name = path.lower()
    try:
        if Path(path).is_dir():
            yield from walk(path, reading)
        elif name.endswith((*files.SUFFIXES, files.PDF)):
            yield from files.read_article(path, reading)
        elif name.endswith(packages.SUFFIXES):
            yield from packages.read_package(path, reading)
        elif table := _TABLES.get(_suffix(path)):
            yield from table(path)
        else:
            yield Picture(path)
    except (InputError, OSError, EOFError, zlib.error) as error:
        yield failure(path, error)
