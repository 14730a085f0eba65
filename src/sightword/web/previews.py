"""Small JPEGs of the library's pictures, made once and kept in the cache."""

import hashlib
import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Literal

from fastapi import HTTPException

from sightword.errors import InputError, UsageError
from sightword.files import cache_folder, replacing
from sightword.library.entries import Entry
from sightword.library.places import place_of
from sightword.parallel import cores
from sightword.readers import read
from sightword.records import ImageSource, Picture
from sightword.vision.decoding import thumbnail

Size = Literal["small", "large"]
SIDES = {"small": 480, "large": 1600}
# A page asks for dozens at once, and each may take hundreds of megabytes to decode.
_DECODING = threading.Semaphore(cores())


def preview(entry: Entry, size: Size) -> bytes:
    name = hashlib.blake2b(f"{entry.version} {size}".encode(), digest_size=16).hexdigest()
    path = cache_folder(f"thumbnails/{name[:2]}") / f"{name}.jpg"
    with suppress(OSError):
        return path.read_bytes()
    try:
        with _DECODING:
            content = thumbnail(Picture(_image(entry), box=entry.record.get("box")), SIDES[size])
    except (InputError, UsageError) as error:
        raise HTTPException(404, f"{entry.place.path}: {error}") from error
    with suppress(OSError), replacing(path) as draft:
        draft.write_bytes(content)
    return content


def _image(entry: Entry) -> "ImageSource | None":
    """One in a PDF, a package or a shard has no file of its own."""
    place = entry.place
    if place.file or not entry.tags.kind:
        return place.file
    source = Path(place.source)
    article = next((path for path in (source, *source.parents) if path.is_file()), source)
    return next(
        (
            figure.image
            for figure in read(article)
            if not figure.error and place_of(figure, os.path.realpath) == place
        ),
        None,
    )
