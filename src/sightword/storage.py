"""Files by a local path or by a URL. URLs are left to pyarrow's file systems."""

import math
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

from sightword import files
from sightword.errors import UsageError
from sightword.extras import require

MAX_EXPANSION = 1_000_000


def is_url(path: str) -> bool:
    return "://" in path and re.match(r"[a-z][a-z0-9+]+://", path) is not None


def expand(pattern: str) -> list[str]:
    """The names that "data/{000..123}.tar" stands for. A file may have braces in its own name."""
    if "{" not in pattern or os.path.lexists(pattern):
        return [pattern]
    from braceexpand import braceexpand

    ranges = re.findall(r"\{(-?\d{1,99})\.\.(-?\d{1,99})", pattern)
    counts = [abs(int(last) - int(first)) + 1 for first, last in ranges]
    counts += [group.count(",") + 1 for group in re.findall(r"\{[^{}]*\}", pattern)]
    if math.prod(counts) > MAX_EXPANSION:
        raise UsageError(f"{pattern} stands for more than {MAX_EXPANSION:,} files")
    try:
        return list(braceexpand(pattern, escape=False))
    except ValueError:  # a brace without its partner
        return [pattern]


def public(path: str) -> str:
    """Without the password and the settings that a URL may hold."""
    return re.sub(r"(?<=://)[^/@]*:[^/@]*@|\?.*", "", path) if is_url(path) else path


def joined(folder: str, name: str) -> str:
    if not is_url(folder):
        return os.path.join(folder, name)  # noqa: PTH118 (as spelled)
    address, mark, settings = folder.partition("?")
    return f"{address.rstrip('/')}/{name}{mark}{settings}"


def parent(path: str) -> str:
    if not is_url(path):
        return os.path.dirname(path)  # noqa: PTH120 (as spelled)
    address, mark, settings = path.partition("?")
    return address.rpartition("/")[0] + mark + settings


def check(path: str) -> None:
    """Raises `OSError` or `ValueError`. A bucket is not asked, since there may be thousands."""
    if is_url(path):
        _located(path)
    else:
        os.stat(path)  # noqa: PTH116 (Path("") would be the current folder)


def is_folder(path: str) -> bool:
    if not is_url(path):
        return Path(path).is_dir()
    system, name = _located(path)
    return bool(system.get_file_info(name).type.name == "Directory")


def open_binary(path: str) -> IO[bytes]:
    if not is_url(path):
        return Path(path).open("rb")
    system, name = _located(path)
    return system.open_input_file(name)


def names_under(folder: str) -> list[str]:
    """Those of all its files, at any depth, with "/" between folders."""
    if not is_url(folder):
        found = (path for path in Path(folder).rglob("*") if path.is_file())
        return sorted(path.relative_to(folder).as_posix() for path in found)
    system, name = _located(folder)
    from pyarrow.fs import FileSelector

    listed = system.get_file_info(FileSelector(name, allow_not_found=True, recursive=True))
    return sorted(info.path[len(name) :].lstrip("/") for info in listed if info.is_file)


@contextmanager
def replacing(path: str) -> Iterator[Path]:
    """Like `files.replacing`, and makes the folders above it."""
    if not is_url(path):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        with files.replacing(Path(path)) as draft:
            yield draft
        return
    system, name = _located(path)
    with tempfile.TemporaryDirectory() as scratch:
        yield Path(scratch) / "draft"
        folder, _, own = name.rpartition("/")
        uploaded = f"{folder}/{files.draft_of(Path(own)).name}"
        if system.type_name not in ("s3", "gcs"):  # those have no folders to make
            system.create_dir(folder)
        with (
            (Path(scratch) / "draft").open("rb") as source,
            system.open_output_stream(uploaded, compression=None) as target,
        ):
            shutil.copyfileobj(source, target)
        system.move(uploaded, name)


def remove(path: str) -> None:
    with suppress(FileNotFoundError):
        if is_url(path):
            system, name = _located(path)
            system.delete_file(name)
        else:
            Path(path).unlink()


def _located(url: str) -> tuple[Any, str]:
    """A folder's files share one client, since making it may take a request."""
    address = url.partition("?")[0].rstrip("/")
    if address.count("/") <= 3:
        return _system(url)
    system, folder = _system(parent(address + url[len(url.partition("?")[0]) :]))
    return system, f"{folder}/{unquote(address.rpartition('/')[2])}"


@lru_cache(16)
def _system(url: str) -> tuple[Any, str]:
    require("data", "a URL")
    from pyarrow.fs import FileSystem

    try:
        system, name = FileSystem.from_uri(url)
    except (ValueError, NotImplementedError, ImportError) as error:
        raise UsageError(
            "pyarrow takes only URLs such as s3://, gs://, hdfs:// and file://"
        ) from error
    return system, name.rstrip("/")
