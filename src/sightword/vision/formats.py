"""Which files are pictures, and how large one may be."""

from sightword.errors import InputError

MAX_PIXELS = 300_000_000

# Named, so that no other Pillow plugin (such as EPS, which runs Ghostscript) sees a user's file.
PILLOW_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "TIFF", "AVIF", "HEIF", "BMP", "PPM", "JPEG2000")


def _suffixes(names: str) -> frozenset[str]:
    return frozenset(f".{name}" for name in names.split())


RAW_SUFFIXES = _suffixes(
    "3fr arw cr2 cr3 crw dcr dng erf fff iiq k25 kdc mef mos mrw nef nrw orf pef raf raw rw2 rwl "
    "sr2 srf srw x3f"
)
PICTURE_SUFFIXES = RAW_SUFFIXES | _suffixes(
    "jpg jpeg jpe jfif mpo png apng webp gif tif tiff avif heic heif hif bmp pbm pgm ppm pnm jp2"
)


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(
            f"the picture is {width}x{height} pixels, over the limit of {MAX_PIXELS // 10**6} MP"
        )
    if not width * height:
        raise InputError("the picture has no pixels")
