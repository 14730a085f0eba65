"""Bit depths, colour spaces and transparency, brought to what a viewer would show."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

from sightword.arrays import Array
from sightword.errors import InputError


def from_array(array: Array) -> Image.Image:
    """Rows, columns and optionally 1 to 4 channels. Floats within 0 to 1 mean black to white."""
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    shaped = array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)
    if not shaped or not array.size or array.dtype.kind not in "buif":
        raise InputError(
            "an array must hold numbers shaped (height, width) or (height, width, channels), "
            f"not {array.dtype} shaped {array.shape}"
        )
    if array.dtype == np.uint8:
        return Image.fromarray(array)
    low, high = array.min(), array.max()
    if low >= 0 and high <= 255:
        white = 1 if array.dtype.kind in "bf" and high <= 1 else 255
        return Image.fromarray(np.rint(array * (255 / white)).astype(np.uint8))
    return _stretched(array)


def eight_bit(image: Image.Image) -> Image.Image:
    """The picture in a mode that can be resampled: L, RGB, RGBA or CMYK."""
    if image.mode.startswith(("I", "F")):
        # Sensors fill 10, 12 or 14 of the 16 bits, and seldom say which.
        return _stretched(np.asarray(image))
    if image.has_transparency_data:
        return image if image.mode == "RGBA" else image.convert("RGBA")
    if image.mode in ("L", "RGB", "CMYK"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def _stretched(values: Array) -> Image.Image:
    scaled = values.astype(np.float32)
    known = np.isfinite(scaled)
    if not known.all():
        scaled[~known] = scaled[known].min() if known.any() else 0
    scaled -= scaled.min()
    scaled *= 255 / (scaled.max() or 1)
    return Image.fromarray(np.rint(scaled, out=scaled).astype(np.uint8))


def opaque_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    transform = _to_srgb(profile, image.mode) if isinstance(profile, bytes) else None
    return transform.apply(image) if transform else image.convert("RGB")


@lru_cache(maxsize=16)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if mode == "L" or "sRGB" in (source.profile.profile_description or ""):
            return None
        # Without its one-pixel cache, a transform can be shared between threads.
        return ImageCms.buildTransform(
            source, ImageCms.createProfile("sRGB"), mode, "RGB", flags=ImageCms.Flags.NOCACHE
        )
    except (OSError, ValueError, ImageCms.PyCMSError):
        return None  # viewers too ignore a profile that is broken or is for another mode
