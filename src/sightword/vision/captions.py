"""The caption that is embedded in a picture's file: in XMP, IPTC or EXIF."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from PIL import ExifTags, Image, IptcImagePlugin

from sightword.errors import InputError
from sightword.markup import parse_xml
from sightword.records import Picture, is_part
from sightword.vision.decoding import header

_DESCRIPTION = "{http://purl.org/dc/elements/1.1/}description"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_IPTC_CAPTION = (2, 120)
# What cameras, phones and programs write where a caption belongs.
_BOILERPLATE = re.compile(
    r"(?:[\w-]+ ){0,3}digital (?:still )?camera|<[^<>]*>|sony dsc|sanyo|samsung(?: \S*\d\S*)?"
    r"|default|untitled|unknown|image|picture|photo|camera|description|caption|none|null"
    r"|(?:processed|created) with [\w.]+(?: with \w+ preset| v?[\d.]+)?|lead technologies.*"
    r"|exif[_ ]jpeg\w*|jpeg encoder.*|my beautiful picture|screenshot|binary comment"
    r"|dcim[\\/].*|[a-z]*[_\d]\S*\d{2}\S*|\S+\.(?:jpe?g|png|tiff?|heic)|[\W\d]*"
    r"|cof|dav|mde|sdr|hdr|rpt|ptr|ozedf|oznor|nor|btf|bty|fbt|edf",  # Huawei's shooting modes
    re.IGNORECASE,
)
_LONGEST_BOILERPLATE = 200


def with_embedded_caption(picture: Picture) -> Picture:
    """A caption that was given comes first. One for the whole picture is none for a box in it."""
    if picture.image is None or picture.error or picture.article or is_part(picture.box):
        return picture
    if any(map(str.strip, picture.captions)):
        return picture
    caption = None
    # Broken metadata is no reason to refuse good pixels; a broken file is for the decoder to name.
    with suppress(Exception), header(picture.image) as image:
        caption = next(filter(None, (_if_a_caption(text, image) for text in _texts(image))), None)
    return replace(picture, caption=caption) if caption else picture


def _texts(image: Image.Image) -> Iterator[str]:
    if packet := image.info.get("xmp"):
        with suppress(InputError):
            yield _from_xmp(packet if isinstance(packet, bytes) else packet.encode())
    with suppress(SyntaxError, OSError, IndexError):
        iptc = IptcImagePlugin.getiptcinfo(image) or {}  # type: ignore[arg-type]
        if isinstance(caption := iptc.get(_IPTC_CAPTION), bytes):
            yield _decoded(caption)
    if isinstance(caption := _exif(image).get(ExifTags.Base.ImageDescription), str):
        yield _decoded(caption.encode("latin-1"))  # as Pillow decoded it


def _exif(image: Image.Image) -> Image.Exif:
    # To look for more of it, Pillow would decode the whole of a PNG.
    return Image.Image.getexif(image)


def _from_xmp(packet: bytes) -> str:
    root = parse_xml(packet.rstrip(b"\0 \r\n"))
    by_language = {
        item.get(_LANGUAGE, "x-default").partition("-")[0].lower(): item.text
        for description in root.iter(_DESCRIPTION)
        for item in description.iter()
        if (item.text or "").strip()
    }
    short_form = next(filter(None, (part.get(_DESCRIPTION) for part in root.iter())), "")
    return (
        by_language.get("en")
        or by_language.get("x")
        or next(iter(by_language.values()), short_form)
    )


def _decoded(text: bytes) -> str:
    """IPTC and EXIF hold UTF-8 or Windows' Latin-1, and seldom say which."""
    try:
        return text.decode()
    except UnicodeDecodeError:
        return text.decode("cp1252", "replace")


def _if_a_caption(text: str, image: Image.Image) -> str | None:
    text = text.replace("\0", " ").strip()
    if len(text) > _LONGEST_BOILERPLATE:
        return text
    if _BOILERPLATE.fullmatch(" ".join(text.split())):
        return None
    exif = _exif(image)
    camera = (
        f"{exif.get(ExifTags.Base.Make)} {exif.get(ExifTags.Base.Model)} camera digital pictures"
    )
    return (
        None
        if set(text.lower().split()) <= set(camera.lower().replace("\0", " ").split())
        else text
    )
