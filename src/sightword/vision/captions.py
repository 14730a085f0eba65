"""The caption that is embedded in a picture's file: in XMP, IPTC or EXIF."""

import re
from dataclasses import replace

from sightword.errors import InputError
from sightword.markup import parse_xml
from sightword.records import Picture, is_part
from sightword.vision.metadata import embedded_in

_DESCRIPTION = "{http://purl.org/dc/elements/1.1/}description"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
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
    found = embedded_in(picture.image)
    texts = (_from_xmp(found.xmp), found.caption, found.description)
    caption = next(
        (text for text in map(str.strip, texts) if _is_a_caption(text, found.camera)), None
    )
    return replace(picture, caption=caption) if caption else picture


def _from_xmp(packet: bytes) -> str:
    try:
        root = parse_xml(packet or b"<none/>")
    except InputError:
        return ""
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


def _is_a_caption(text: str, camera: str) -> bool:
    if len(text) > _LONGEST_BOILERPLATE:
        return True
    of_camera = f"{camera} camera digital pictures".lower().replace("\0", " ").split()
    words = text.lower().split()
    return not _BOILERPLATE.fullmatch(" ".join(words)) and not set(words) <= set(of_camera)
