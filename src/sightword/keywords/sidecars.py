"""Where a picture's keywords go, and what a new sidecar starts with."""

import os
import stat
from pathlib import Path

from sightword.errors import InputError
from sightword.keywords import xmp
from sightword.keywords.fields import FLAT, TAGS_LIST, TREE, Keywords
from sightword.keywords.xmp import Xmp
from sightword.options import Program
from sightword.vision.formats import RAW_SUFFIXES
from sightword.vision.metadata import Embedded


def is_sidecar(path: str) -> bool:
    return path.lower().endswith(".xmp")


def sidecar_names(picture: str) -> list[str]:
    """`IMG.jpg.xmp` and then `IMG.xmp`, each in both cases."""
    stem = picture.rpartition(".")[0] if "." in picture.rpartition(os.sep)[2] else picture
    return [start + suffix for start in (picture, stem) for suffix in (".xmp", ".XMP")]


def target_of(picture: str, program: Program | None, embed: bool) -> str:
    """The file to write: the picture itself, a sidecar that is there, or a new one."""
    suffix = Path(picture).suffix.lower()
    is_camera_raw = suffix in RAW_SUFFIXES and suffix != ".dng"
    if embed and not is_camera_raw:
        return picture
    names = sidecar_names(picture)
    if program == "lightroom":
        if not is_camera_raw:
            raise InputError("Lightroom reads no sidecar for such a file; --embed writes into it")
        names = names[2:]  # the only name that it reads, and one that hides no other
    return next(filter(os.path.lexists, names), names[0])


def fields_for(program: Program | None, embedded: Keywords) -> tuple[str, ...]:
    """Immich would read a `TagsList` in the picture before any other field of the sidecar."""
    has_tags_list = program in ("digikam", "immich") or TAGS_LIST in embedded
    return (FLAT, TREE, TAGS_LIST) if has_tags_list else (FLAT, TREE)


def read_sidecar(path: str) -> bytes | None:
    """None if there is none."""
    try:
        if not stat.S_ISREG(Path(path).stat().st_mode):  # opening a pipe would hang
            raise InputError("not a regular file")
    except FileNotFoundError:
        return None
    with Path(path).open("rb") as file:
        return file.read(xmp.MAX_BYTES + 1)


def seeded(embedded: Embedded) -> Xmp:
    """All that is embedded in a picture, since programs that read a sidecar may look no further."""
    try:
        document = Xmp(embedded.xmp or None)
    except InputError as error:
        raise InputError(f"the XMP in the picture cannot be read: {error}") from error
    if embedded.keywords:
        keywords = document.keywords
        flat = keywords.setdefault(FLAT, [])
        flat += [word for word in dict.fromkeys(embedded.keywords) if word not in flat]
        document.keywords = keywords
    if embedded.caption:
        document.describe(embedded.caption)
    return document
