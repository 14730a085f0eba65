"""Walks a folder for pictures."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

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


def walk(root: str, skipped: Counter[str]) -> Iterator[Picture]:
    """Each folder's pictures by name, then its subfolders. A linked folder is entered once."""
    entered = [Path(root).resolve()]
    pending = [root]
    while pending:
        folder = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = sorted((entry.name, _is_folder(entry)) for entry in listing)
        except OSError as error:
            yield Picture(id=folder, error=f"{folder}: cannot read the folder: {error.strerror}")
            continue
        subfolders = []
        for name, is_folder in entries:
            path, suffix = os.path.join(folder, name), Path(name).suffix.lower()  # noqa: PTH118
            if name.startswith("."):
                continue
            if not is_folder and suffix in PICTURE_SUFFIXES:
                yield Picture(path)
            elif not is_folder:
                skipped[suffix or "no extension"] += 1
            elif name.lower() in _PASSED_OVER or suffix == ".lrdata":
                skipped["thumbnail folder"] += 1
            elif _is_new(Path(path), entered):
                subfolders.append(path)
        pending += reversed(subfolders)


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
