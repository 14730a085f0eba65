"""Any picture to the encoder's input: upright, sRGB, opaque, 224 pixels square."""

import hashlib
import io
import math
import os
import stat
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pi_heif
from PIL import ExifTags, Image, UnidentifiedImageError

from sightword.arrays import Array
from sightword.errors import InputError
from sightword.records import Box, ImageSource, Picture
from sightword.vision import colour, heif, raw
from sightword.vision.formats import MAX_PIXELS, PILLOW_FORMATS, RAW_SUFFIXES, check_size
from sightword.vision.padding import without_bars
from sightword.vision.recipe import SIDE

WHOLE = (0.0, 0.0, 1.0, 1.0)
# A picture is blank when no channel varies by more than this, out of 255.
BLANK_RANGE = 6

pi_heif.register_heif_opener()


def decode(source: ImageSource, box: Box | None = None, within: int | None = None) -> Array:
    """(224, 224, 3) uint8: the picture, or the box within it, squashed as the encoder expects.

    Given `within`, it keeps its shape, and is reduced to fit a square of that side.
    """
    box = box or WHOLE
    needed = math.ceil(
        (within or SIDE) / max(min(box[2:]), 1e-6)
    )  # the least side that loses no detail
    try:
        with _pixel_limit.raised(), ExitStack() as stack:
            if isinstance(source, np.ndarray):
                image = colour.from_array(source)
            elif isinstance(source, Image.Image):
                image = source
            else:
                suffix = "" if isinstance(source, bytes) else Path(source).suffix.lower()
                image = _open(stack.enter_context(_as_file(source)), suffix, needed)
            return _resized(image, box, needed, within)
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(f"the picture is over the limit of {MAX_PIXELS // 10**6} MP") from error
    except MemoryError as error:
        raise InputError("not enough memory to decode the picture") from error
    except Exception as error:  # decoders raise errors of every type on bad data
        if isinstance(error, OSError) and error.errno and error.filename:
            raise InputError(f"cannot read the file: {error.strerror}") from error
        raise InputError(f"the picture is damaged or truncated ({str(error).strip()})") from error


@contextmanager
def header(source: ImageSource) -> Iterator[Image.Image]:
    """The picture with its metadata, and none of its pixels decoded."""
    if isinstance(source, Image.Image):
        yield source
    elif isinstance(source, np.ndarray):
        raise InputError("an array has no header")
    else:
        with _pixel_limit.raised(), _as_file(source) as file:
            yield Image.open(file, formats=PILLOW_FORMATS)


def thumbnail(picture: Picture, side: int = SIDE) -> bytes:
    """A small JPEG, without the original's metadata."""
    if picture.image is None:
        raise InputError("the record has no image")
    content = io.BytesIO()
    Image.fromarray(decode(picture.image, picture.box, side)).save(content, "JPEG", quality=85)
    return content.getvalue()


def look_of(pixels: Array) -> bytes:
    return hashlib.blake2b(pixels[::3].tobytes(), digest_size=10).digest()


def is_blank(pixels: Array) -> bool:
    # Rows first, which is far quicker than reducing straight to three numbers.
    spread = pixels.max(axis=0).max(axis=0) - pixels.min(axis=0).min(axis=0)
    return bool(spread.max() <= BLANK_RANGE)


def _as_file(source: bytes | str | os.PathLike[str]) -> BinaryIO:
    if isinstance(source, bytes):
        return io.BytesIO(source)
    if not stat.S_ISREG(Path(source).stat().st_mode):  # opening a pipe would hang
        raise InputError("not a regular file")
    return Path(source).open("rb")


def _open(file: BinaryIO, suffix: str, needed: int) -> Image.Image:
    """Read the header, and arrange to decode no more pixels than are needed."""
    if not file.read(1):
        raise InputError("the file is empty")
    try:
        image: Image.Image | None = Image.open(file, formats=PILLOW_FORMATS)
    except UnidentifiedImageError:
        image = None
    # Most RAW files are TIFFs, of which Pillow would read just the thumbnail.
    if image is None or (image.format == "TIFF" and suffix not in (".tif", ".tiff")):
        image = raw.open_raw(file, needed) or (None if suffix in RAW_SUFFIXES else image)
    if image is None:
        raise InputError("the file is damaged, truncated or not a picture in a supported format")
    check_size(*image.size)
    if image.format == "HEIF":
        heif.check_whole(file)
        return heif.thumbnail(file, image, needed) or image
    # JPEG's own scaling is coarse, so leave the last step of the way to the filter.
    image.draft(None, (needed * 3 // 2, needed * 3 // 2))
    return image


def _resized(image: Image.Image, box: Box, needed: int, within: int | None) -> Array:
    check_size(*image.size)
    image.load()
    upright = _upright_turn(image)
    profile = image.info.get("icc_profile")
    image = colour.eight_bit(image)
    if box == WHOLE and not within:
        image = without_bars(image)
    # Averaging whole blocks is much faster than a filter, and as good well above the final size.
    if (factor := min(image.size) // (2 * needed)) > 1:
        image = image.reduce(factor)
    if upright is not None:
        image = image.transpose(upright)
    x, y, width, height = box
    right, bottom = min(x + width, 1), min(y + height, 1)
    region = (x * image.width, y * image.height, right * image.width, bottom * image.height)
    sides = np.array([width * image.width, height * image.height])
    size = np.ceil(sides * min((within - 0.5) / sides.max(), 1)) if within else np.full(2, SIDE)
    # Enlarging by the bilinear filter would blur what little detail there is.
    is_small = (sides < size).any()
    method = Image.Resampling.LANCZOS if is_small else Image.Resampling.BILINEAR
    image = image.resize((int(size[0]), int(size[1])), method, region)
    return np.asarray(colour.opaque_srgb(image, profile))


_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def _upright_turn(image: Image.Image) -> Image.Transpose | None:
    """Ask after loading: the decoders that turn a picture themselves then clear its tag."""
    try:
        return _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # broken metadata is no reason to refuse good pixels
        return None


class _PixelLimit:
    """Pillow refuses 200 MP photos, by a global. It is ours only while we are decoding."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._theirs = Image.MAX_IMAGE_PIXELS

    @contextmanager
    def raised(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._theirs, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MAX_PIXELS
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    Image.MAX_IMAGE_PIXELS = self._theirs


_pixel_limit = _PixelLimit()
