"""Walks a folder for pictures and articles."""

import os
from collections.abc import Iterator
from pathlib import Path

from sightword.errors import InputError
from sightword.readers.articles import files, packages
from sightword.readers.reading import Reading, failure
from sightword.records import Picture
from sightword.vision.formats import PICTURE_SUFFIXES

# Where galleries, file servers and systems keep thumbnails and deleted files.
_PASSED_OVER = {
    "thumbnails",
    "thumbs",
    "@eadir",
    "@__thumb",
    "__macosx",
    "#recycle",
    "$recycle.bin",
}


def walk(root: str, reading: Reading) -> Iterator[Picture]:
    """Each folder's articles and then its other pictures by name, then its subfolders.

    A linked folder is entered once.
    """
    entered = [Path(root).resolve()]
    pending: list[tuple[str, set[str]]] = [(root, set())]
    while pending:
        folder, claimed = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = sorted((entry.name, _is_folder(entry)) for entry in listing)
        except OSError as error:
            yield Picture(id=folder, error=f"{folder}: cannot read the folder: {error.strerror}")
            continue
        paths = [
            (os.path.join(folder, name), is_folder)  # noqa: PTH118 (as spelled)
            for name, is_folder in entries
            if not name.startswith(".")
        ]
        beside = files.Folder(folder)
        yield from _files(
            [path for path, is_folder in paths if not is_folder], beside, claimed, reading
        )
        claimed = claimed | beside.claimed if beside.claimed else claimed
        subfolders = []
        for path in (path for path, is_folder in paths if is_folder):
            name = Path(path).name.lower()
            if name in _PASSED_OVER or name.endswith(".lrdata"):
                reading.skipped["thumbnail folder"] += 1
            elif _is_new(Path(path), entered):
                subfolders.append((path, claimed))
        pending += reversed(subfolders)


def _files(
    paths: list[str], folder: files.Folder, claimed: set[str], reading: Reading
) -> Iterator[Picture]:
    """`claimed` are the files of articles in the folders above."""
    others = []
    # A PDF comes after the articles that may claim it.
    for path in sorted(paths, key=lambda path: path.lower().endswith(files.PDF)):
        name = path.lower()
        is_pdf = name.endswith(files.PDF) and path not in claimed and path not in folder.claimed
        try:
            if is_pdf and not files.reads_pdf():
                reading.skipped[f"{files.PDF}; {files.NEEDS_EXTRA}"] += 1
            elif is_pdf or name.endswith(files.SUFFIXES):
                yield from folder.read(path, reading)
            elif name.endswith(packages.SUFFIXES):
                yield from packages.read_package(path, reading)
            else:
                others.append(path)
        except files.NoArticleError:
            others.append(path)
        except (InputError, OSError) as error:
            yield failure(path, error)
    for path in others:
        if path not in claimed and path not in folder.claimed:
            if (suffix := Path(path).suffix.lower()) in PICTURE_SUFFIXES:
                yield Picture(path)
            else:
                reading.skipped[suffix or "no extension"] += 1


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link to itself
        return False


def _is_new(folder: Path, entered: list[Path]) -> bool:
    """False for a link into a tree that we walk anyway, or to a folder above one: a loop."""
    if not folder.is_symlink():
        return len(entered) == 1 or folder.resolve() not in entered
    target = folder.resolve()
    if any(target.is_relative_to(tree) for tree in entered) or entered[0].is_relative_to(target):
        return False
    entered.append(target)
    return True
