"""Finds the bars with which img2dataset and its like make a picture square."""

import numpy as np
from PIL import Image

from sightword.arrays import Array

# JPEG disturbs a bar by so much on average, out of 255, in the rows next to the picture.
RINGING = 6
THINNEST, LARGEST = 4, 1024


def without_bars(image: Image.Image) -> Image.Image:
    """Bars are white or black, on two opposite sides, equally thick, and end in a sharp edge."""
    if not 8 * THINNEST <= image.width == image.height <= LARGEST or image.mode not in ("L", "RGB"):
        return image
    corner = int(np.mean(image.getpixel((0, 0))))  # type: ignore[arg-type]
    if RINGING < corner < 255 - RINGING:
        return image
    away = np.asarray(image.convert("L"))
    away = away if corner <= RINGING else 255 - away
    if rows := _between_bars(away):
        return image.crop((0, rows[0], image.width, rows[1]))
    if columns := _between_bars(away.T):
        return image.crop((columns[0], 0, columns[1], image.height))
    return image


def _between_bars(away: Array) -> tuple[int, int] | None:
    """`away` is each pixel's distance from the bars' colour."""
    means, side = away.mean(axis=1), len(away)
    used = np.flatnonzero(means > RINGING)
    if len(used) < side // 8:
        return None
    # A white sky may run on into one of them, so the thinner says where both end.
    before, after = int(used[0]), side - 1 - int(used[-1])
    thickness = min(before, after)
    # An object on a plain ground has no straight edge.
    edges = away[[thickness, side - 1 - thickness]], away[[thickness + 1, side - 2 - thickness]]
    if thickness < THINNEST or (np.maximum(*edges) > RINGING).mean(axis=1).max() < 0.5:
        return None
    return min(before, thickness + 1), side - min(after, thickness + 1)
