"""What pi-heif leaves undone: noticing truncation, and decoding a photo's thumbnail.

pi-heif lists thumbnails but decodes only main pictures. So we hand it a copy of the file in which
the thumbnail is marked as the main picture. The boxes are those of ISO/IEC 14496-12.
"""

import io
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

from PIL import Image

from sightword.errors import InputError


def check_whole(file: BinaryIO) -> None:
    """The decoder leaves the missing tiles of a truncated photo blank, without a word."""
    file.seek(0)
    data = file.read()
    with suppress(struct.error):  # some cameras append data of their own
        if any(kind == b"mdat" and end > len(data) for kind, _, end in _boxes(data, 0, len(data))):
            raise InputError("the picture is truncated")


def thumbnail(file: BinaryIO, photo: Image.Image, needed: int) -> Image.Image | None:
    """The photo's thumbnail, if it has one whose sides reach `needed` and that shows it all."""
    if max(photo.info.get("thumbnails") or [0]) < needed or photo.has_transparency_data:
        return None
    file.seek(0)
    try:
        small = Image.open(io.BytesIO(_promote_thumbnail(file.read())), formats=["HEIF"])
        small.load()
    except (LookupError, struct.error, OSError, ValueError, EOFError, RuntimeError):
        return None
    same_shape = abs(small.width / small.height * photo.height / photo.width - 1) < 0.02
    return small if same_shape and min(small.size) >= needed else None


def _promote_thumbnail(original: bytes) -> bytearray:
    data = bytearray(original)
    top = {kind: (start, end) for kind, start, end in _boxes(data, 0, len(data))}
    start, end = top[b"meta"]
    meta = {kind: (start, end) for kind, start, end in _boxes(data, start + 4, end)}
    primary, (references, end) = meta[b"pitm"][0], meta[b"iref"]
    if data[primary] or data[references]:
        raise ValueError("item ids are wider than 16 bits")
    for kind, start, _ in _boxes(data, references + 4, end):
        # A reference is: the item, a count, the items that it refers to.
        if kind == b"thmb" and data[start + 4 : start + 6] == data[primary + 4 : primary + 6]:
            data[primary + 4 : primary + 6] = data[start : start + 2]
            data[start - 4 : start] = b"free"
            return data
    raise ValueError("no thumbnail of the main picture")


def _boxes(data: bytes | bytearray, start: int, end: int) -> Iterator[tuple[bytes, int, int]]:
    """Each box's type, and where its content starts and ends."""
    while start < end:
        size, kind = struct.unpack_from(">I4s", data, start)
        header = 8
        if size == 1:
            (size,), header = struct.unpack_from(">Q", data, start + 8), 16
        size = size or end - start
        if size < header:
            return
        yield kind, start + header, start + size
        start += size
