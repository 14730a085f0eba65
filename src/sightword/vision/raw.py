"""Camera RAW files, through LibRaw."""

import io
from typing import Any, BinaryIO

from PIL import ExifTags, Image

from sightword.errors import InputError
from sightword.vision.formats import check_size

# LibRaw's code for how the camera was held -> the EXIF orientation.
_ORIENTATIONS = {0: 1, 1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}


def open_raw(file: BinaryIO, needed: int) -> Image.Image | None:
    """The embedded preview if its sides reach `needed`, else a half-size development.

    None when the file is not a RAW.
    """
    libraw = _libraw()
    file.seek(0)
    try:
        opened = libraw.imread(file)
    except libraw.LibRawError:
        return None
    with opened as shot:
        check_size(shot.sizes.width, shot.sizes.height)
        try:
            return _preview(shot, needed) or Image.fromarray(
                shot.postprocess(half_size=True, use_camera_wb=True)
            )
        except libraw.LibRawError as error:
            raise InputError(
                "the RAW file is damaged, truncated or from an unknown camera"
            ) from error


def _libraw() -> Any:
    import rawpy  # slow to import, and most runs meet no RAW

    return rawpy


def _preview(shot: Any, needed: int) -> Image.Image | None:
    try:
        data = shot.extract_thumb().data
        preview = (
            Image.open(io.BytesIO(data), formats=["JPEG"])
            if isinstance(data, bytes)
            else Image.fromarray(data)
        )
    except (_libraw().LibRawError, OSError):
        return None
    if min(preview.size) < min(needed, shot.sizes.width // 2, shot.sizes.height // 2):
        return None
    # A preview is stored as the sensor lay, and often without a tag of its own.
    preview.getexif().setdefault(ExifTags.Base.Orientation, _ORIENTATIONS.get(shot.sizes.flip, 1))
    return preview
