"""Turns files and folders into `Picture`s. Each format has a module of its own."""

import os
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from sightword import storage
from sightword.errors import InputError, UsageError
from sightword.readers import parquet, shards
from sightword.readers.articles import files, packages
from sightword.readers.coco import read_json
from sightword.readers.columns import Columns
from sightword.readers.delimited import read_delimited
from sightword.readers.folder import walk
from sightword.readers.jsonl import read_jsonl
from sightword.readers.reading import Part, Reading, Unread, failure, opened
from sightword.records import Picture

_TABLES: dict[str, Callable[[str, Reading], Iterator[Picture]]] = {
    ".jsonl": read_jsonl,
    ".ndjson": read_jsonl,
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".json": read_json,
    parquet.SUFFIX: parquet.read_parquet,
}


def read(
    *inputs: str | os.PathLike[str],
    skipped: Counter[str] | None = None,
    prose: Callable[[str], None] | None = None,
    images: bool = True,
    keep: Sequence[str] = (),
    image_column: str | None = None,
    caption_column: str | None = None,
    id_column: str | None = None,
) -> Iterator[Picture]:
    """The pictures in picture files, folders, tables, articles and shards, lazily and in order.

    A row or file that cannot be understood gives a `Picture` with an `error`.

    Args:
        skipped: counts what a walk passes over, by file extension.
        prose: is given each article's paragraphs.
        images: without, a PDF's figures and Parquet's pictures are left out, which is quicker.
        keep: the columns whose values go into each record's `kept`.
        image_column, caption_column, id_column: where those are not under their usual names.

    Raises:
        UsageError: at once, if an input does not exist.
    """
    keep = (keep,) if isinstance(keep, str) else tuple(keep)
    columns = Columns(image_column, caption_column, id_column, keep)
    reading = Reading(Counter() if skipped is None else skipped, prose, images, columns)
    return opened(parts(existing(inputs), reading), reading)


def existing(inputs: Iterable[str | os.PathLike[str]]) -> list[str]:
    """With brace patterns spelled out, and for a bucket's folder the shards in it."""
    paths = []
    for path in (name for given in inputs for name in storage.expand(os.fspath(given))):
        try:
            storage.check(path)
            paths += _shards_at(path) if storage.is_url(path) and not _is_streamed(path) else [path]
        except (OSError, ValueError) as error:
            raise UsageError(failure(path, error).error) from error
    return paths


def parts(paths: Iterable[str], reading: Reading) -> Iterator[Part]:
    """Articles are left unread, for whoever tags them."""
    for path in paths:
        if not storage.is_url(path) and Path(path).is_dir():
            yield from walk(path, reading)
        elif _is_article(path) and not shards.is_shard(path):
            yield Unread(partial(read_file, path))
        else:
            yield from read_file(path, reading)


def read_file(path: str, reading: Reading) -> Iterator[Picture]:
    try:
        if table := _TABLES.get(_suffix(path)):
            yield from table(path, reading)
        elif shards.is_shard(path):
            yield from shards.read_shard(path, reading)
        elif path.lower().endswith(packages.SUFFIXES):
            yield from packages.read_package(path, reading)
        elif _is_article(path):
            yield from files.read_article(path, reading)
        else:
            yield Picture(path)
    except (InputError, OSError, EOFError, zlib.error) as error:
        yield failure(path, error)


def is_table(path: str) -> bool:
    return _suffix(path) in _TABLES and not Path(path).is_dir()


def without_suffix(name: str) -> str:
    return re.sub(r"(?i)\.\w+(?:\.(?:gz|xz|bz2))?$", "", name)


def _suffix(path: str) -> str:
    return Path(storage.public(path).lower().removesuffix(".gz")).suffix


def _is_article(path: str) -> bool:
    return path.lower().endswith((*files.SUFFIXES, files.PDF, *packages.SUFFIXES))


def _is_streamed(url: str) -> bool:
    return storage.public(url).lower().endswith((*shards.SUFFIXES, parquet.SUFFIX))


def _shards_at(url: str) -> list[str]:
    names = storage.names_under(url) if storage.is_folder(url) else []
    found = [storage.joined(url, name) for name in names if name.lower().endswith(shards.SUFFIXES)]
    if not found:
        raise ValueError("a URL must be of a shard, of Parquet, or of a folder of shards")
    return found
