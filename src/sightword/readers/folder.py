"""Walks a folder for pictures, articles and shards."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

from sightword import extras
from sightword.errors import InputError
from sightword.parallel import batched
from sightword.readers.articles import files, packages
from sightword.readers.reading import Part, Reading, Unread, failure
from sightword.readers.shards import is_shard, read_shard
from sightword.records import Picture
from sightword.vision.formats import PICTURE_SUFFIXES

# So many files are handed on together; all of a folder that is no larger than one article's.
GROUP, ONE_ARTICLE = 16, 300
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


def walk(root: str, reading: Reading) -> Iterator[Part]:
    """Each folder's articles and shards, then its other pictures, by name; then its subfolders."""
    above: list[tuple[str, set[str]]] = []
    for folder in folders(root, reading.skipped):
        if folder.error:
            yield Picture(id=folder.path, error=f"{folder.path}: {folder.error}")
            continue
        above = [(path, own) for path, own in above if Path(folder.path).is_relative_to(path)]
        claimed = set().union(*(own for _, own in above))
        groups = None if claimed else _independent_groups(folder)
        for paths, beside in groups or ():
            is_xml = all(suffix_of(path) in files.SUFFIXES for path in paths)
            has_pictures = beside.has_images or not is_xml
            yield Unread(partial(_files, paths, beside, claimed), len(paths), has_pictures)
        if groups is None:
            beside = files.Folder(folder.path)
            yield from _files(folder.files, beside, claimed, reading)
            above += [(folder.path, beside.claimed)] * bool(beside.claimed)


@dataclass
class Listing:
    path: str
    files: list[str] = field(default_factory=list)
    subfolders: list[str] = field(default_factory=list)
    error: str | None = None


def folders(root: str, skipped: Counter[str]) -> Iterator[Listing]:
    """Without what is hidden. A linked folder is entered once."""
    entered, pending = [Path(root).resolve()], [root]
    while pending:
        folder = Listing(pending.pop())
        try:
            with os.scandir(folder.path) as listing:
                entries = sorted((entry.name, _is_folder(entry)) for entry in listing)
        except OSError as error:
            entries, folder.error = [], f"cannot read the folder: {error.strerror}"
        for name, is_folder in entries:
            path = os.path.join(folder.path, name)  # noqa: PTH118 (as spelled)
            if name.startswith("."):
                continue
            if not is_folder:
                folder.files.append(path)
            elif name.lower() in _PASSED_OVER or name.lower().endswith(".lrdata"):
                skipped["thumbnail folder"] += 1
            elif _is_new(Path(path), entered):
                folder.subfolders.append(path)
        yield folder
        pending += reversed(folder.subfolders)


def suffix_of(path: str) -> str:
    return os.path.splitext(path)[1].lower() or "no extension"  # noqa: PTH122 (quicker)


def _independent_groups(folder: Listing) -> Iterator[tuple[list[str], files.Folder]] | None:
    """None where an article may claim a file of another group, or a shard is to be streamed."""
    suffixes = set(map(suffix_of, folder.files))
    has_xml = not suffixes.isdisjoint(files.SUFFIXES)
    tars = (path for path in folder.files if path.lower().endswith(packages.TARS))
    if any(map(is_shard, islice(tars, 1))) or (has_xml and folder.subfolders):
        return None
    if has_xml and not suffixes.isdisjoint({files.PDF, *PICTURE_SUFFIXES}):
        whole = (folder.files, files.Folder(folder.path))
        return iter([whole]) if len(folder.files) <= ONE_ARTICLE else None
    groups = batched(sorted(folder.files, key=_turn), GROUP)
    return ((paths, files.Folder(folder.path, has_images=False)) for paths in groups)


def _turn(path: str) -> int:
    """A PDF or a picture comes after the articles that may claim it."""
    name = path.lower()
    return (
        0 if name.endswith((*files.SUFFIXES, *packages.SUFFIXES)) else 2 - name.endswith(files.PDF)
    )


def _files(
    paths: list[str], folder: files.Folder, claimed: set[str], reading: Reading
) -> Iterator[Picture]:
    """`claimed` are the files of articles in the folders above."""
    for path in sorted(paths, key=_turn):
        if _turn(path) and (path in claimed or path in folder.claimed):
            continue
        suffix = suffix_of(path)
        try:
            if suffix in PICTURE_SUFFIXES:
                yield Picture(path)
            elif suffix == files.PDF and not extras.has("pdf"):
                reading.skipped[f"{suffix}; {extras.lack('pdf', 'PDF')}"] += 1
            elif suffix in (*files.SUFFIXES, files.PDF):
                yield from folder.read(path, reading)
            elif is_shard(path):
                yield from read_shard(path, reading)
            elif path.lower().endswith(packages.SUFFIXES):
                yield from packages.read_package(path, reading)
            else:
                reading.skipped[suffix] += 1
        except files.NoArticleError:
            reading.skipped[suffix] += 1
        except (InputError, OSError) as error:
            yield failure(path, error)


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
