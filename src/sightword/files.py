"""Where sightword keeps its data and cache, and how it replaces files without half-writes."""

import os
import re
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path

import platformdirs

from sightword.errors import ModelError, SightwordError, UsageError

# What file managers leave in any folder that they show.
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}


def means_default(path: str | os.PathLike[str] | None) -> bool:
    """Of a model or a library. The word does, unless a file has that name."""
    return path is None or (os.fspath(path) == "default" and not Path(path).exists())


def data_folder() -> Path:
    """For what cannot be computed again, and so must never be in the cache."""
    home = os.environ.get("SIGHTWORD_HOME")
    return Path(home).expanduser() if home else platformdirs.user_data_path("sightword")


def cache_folder(name: str) -> Path:
    """A folder of the cache, made if missing. Everything in it can be fetched or computed again."""
    home = os.environ.get("SIGHTWORD_HOME")
    root = Path(home).expanduser() / "cache" if home else platformdirs.user_cache_path("sightword")
    try:
        (root / name).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ModelError(
            f"cannot use the cache folder {root}: {error.strerror}. "
            "Set SIGHTWORD_HOME to a folder that you can write to."
        ) from error
    return root / name


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft path that takes the place of `path` only if the block ends without an error."""
    path = path.resolve()  # write through a link, not over it
    draft = draft_of(path)
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_folder(folder: Path, patterns: Collection[str], marker: str) -> None:
    """Refuse an output folder unless it is new, empty, or holds only an earlier output of the same
    sort: `marker`, and nothing outside `patterns`."""
    target = folder.resolve()
    try:
        if target.exists() and not target.is_dir():
            raise UsageError(f"{folder} is a file; the output must be a folder")
        if Path.cwd().is_relative_to(target) or target.is_mount():
            raise UsageError(f"{folder} cannot be replaced as a whole; name a new folder inside it")
        parent = next(above for above in target.parents if above.exists())
        if not parent.is_dir() or not os.access(parent, os.W_OK):
            raise UsageError(
                f"cannot write {folder}: {parent} is not a folder that you can write to"
            )
        is_ours = (target / marker).is_file()
        for path in target.rglob("*"):
            name = path.relative_to(target).as_posix()
            is_known = is_ours and any(fnmatchcase(name, pattern) for pattern in patterns)
            if not is_known and path.name not in _LITTER:
                raise UsageError(
                    f"{folder} holds other files, such as {name}. "
                    "Name a new or empty folder, or move them away."
                )
    except OSError as error:
        raise UsageError(f"cannot use {folder}: {error.strerror}") from error


@contextmanager
def replacing_folder(folder: Path, patterns: Collection[str], marker: str) -> Iterator[Path]:
    """Like `replacing`, for a folder that passes `check_folder`."""
    target = folder.resolve()
    draft, old = draft_of(target), draft_of(target)
    try:
        draft.mkdir(parents=True)
        yield draft
        check_folder(folder, patterns, marker)  # something may have been put there meanwhile
        if target.exists():
            shutil.copymode(target, draft)
            target.rename(old)
        draft.rename(target)
    except OSError as error:
        raise SightwordError(f"cannot write {folder}: {error.strerror}") from error
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
        for leftover in (draft, old):
            shutil.rmtree(leftover, ignore_errors=True)


def draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name[:100]}.{os.urandom(4).hex()}.tmp")


def drafted(name: str) -> str | None:
    """The path for which `name` is a draft, if it is one."""
    found = re.fullmatch(r"(.*/)?\.([^/]+)\.[0-9a-f]{8}\.tmp", name)
    return found and found.expand(r"\1\2")
