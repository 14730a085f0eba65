"""The text that is embedded in a picture's file, read without decoding its pixels."""

import mmap
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from PIL import ExifTags, Image, IptcImagePlugin

from sightword.records import ImageSource
from sightword.vision.decoding import header

_IPTC_KEYWORDS, _IPTC_CAPTION = (2, 25), (2, 120)
_PACKET_START, _PACKET_END = b"<x:xmpmeta", b"</x:xmpmeta>"


@dataclass
class Embedded:
    """Attributes:
    keywords, caption: from IPTC.
    description, camera: from EXIF.
    is_complete: the header holds any XMP that the file has.
    """

    xmp: bytes = b""
    keywords: list[str] = field(default_factory=list)
    caption: str = ""
    description: str = ""
    camera: str = ""
    is_complete: bool = False


def embedded_in(source: ImageSource) -> Embedded:
    """Broken metadata is no reason to refuse good pixels, so this gives what it can."""
    found = Embedded()
    with suppress(Exception), header(source) as image:
        packet = image.info.get("xmp") or b""
        found.xmp = (packet if isinstance(packet, bytes) else packet.encode()).strip(b"\0 \r\n")
        found.is_complete = bool(found.xmp) or image.format in (
            "JPEG",
            "MPO",
            "WEBP",
            "HEIF",
            "AVIF",
        )
        with suppress(SyntaxError, OSError, IndexError):
            iptc = IptcImagePlugin.getiptcinfo(image) or {}  # type: ignore[arg-type]
            found.keywords = _texts(iptc.get(_IPTC_KEYWORDS))
            found.caption = " ".join(_texts(iptc.get(_IPTC_CAPTION)))
        exif = Image.Image.getexif(image)  # a PNG's own method would decode all of it, to find more
        found.camera = f"{exif.get(ExifTags.Base.Make)} {exif.get(ExifTags.Base.Model)}"
        if isinstance(text := exif.get(ExifTags.Base.ImageDescription), str):
            found.description = " ".join(_texts(text.encode("latin-1")))  # as Pillow decoded it
    return found


def all_embedded_in(path: str) -> Embedded:
    """Also with an XMP packet that no header points to, as in many RAW files."""
    found = embedded_in(path)
    if not found.is_complete:
        with (
            Path(path).open("rb") as file,
            suppress(ValueError),
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
        ):
            start = content.find(_PACKET_START)
            if start >= 0 and (end := content.find(_PACKET_END, start)) >= 0:
                found.xmp = content[start : end + len(_PACKET_END)]
    return found


def _texts(value: bytes | list[bytes] | None) -> list[str]:
    texts = map(_decoded, [value] if isinstance(value, bytes) else value or [])
    return list(filter(None, (text.replace("\0", " ").strip() for text in texts)))


def _decoded(text: bytes) -> str:
    """IPTC and EXIF hold UTF-8 or Windows' Latin-1, and seldom say which."""
    try:
        return text.decode()
    except UnicodeDecodeError:
        return text.decode("cp1252", "replace")
