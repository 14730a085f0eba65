import io
import os
import struct
import zlib

import numpy as np
import pytest
from conftest import CAT, COFFEE
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from sightword import read
from sightword.errors import InputError
from sightword.vision import heif
from sightword.vision.decoding import decode, is_blank

FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "TIFF", "AVIF", "BMP"]


def saved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def distance(a, b):
    return np.abs(a.astype(float) - b).mean()


@pytest.fixture(scope="module")
def photo():
    return Image.open(COFFEE).convert("RGB")


@pytest.mark.parametrize("format", FORMATS)
def test_each_format_gives_the_same_picture(photo, format):
    assert distance(decode(saved(photo, format)), decode(photo)) < 4


@pytest.mark.parametrize("format", FORMATS)
def test_a_truncated_file_is_an_error(photo, format):
    whole = saved(photo, format)
    with pytest.raises(InputError, match="truncated"):
        decode(whole[: len(whole) // 2])


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_box_is_taken_from_the_upright_picture(photo, format, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    file = saved(photo.reduce(2), format, exif=exif.tobytes(), speed=10)
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(file)))
    corner = upright.crop((0, 0, upright.width // 2, upright.height // 2))
    assert distance(decode(file, (0, 0, 0.5, 0.5)), decode(corner)) < 2


def test_a_small_box_in_a_large_jpeg_keeps_its_detail(photo):
    large = Image.new("RGB", (4800, 3200))
    large.paste(photo, (2400, 1600))
    box = (0.5, 0.5, 600 / 4800, 400 / 3200)
    assert distance(decode(saved(large, "JPEG", quality=95), box), decode(photo)) < 3


def test_colours_under_transparent_pixels_stay_hidden(photo):
    hidden = photo.convert("RGBA")
    hidden.putalpha(0)
    assert (decode(saved(hidden, "PNG")) == 255).all()


def test_twelve_bits_in_sixteen_are_stretched(photo):
    grey = ImageOps.autocontrast(photo.convert("L"))
    deep = Image.fromarray(np.asarray(grey).astype(np.uint16) * 16)
    assert distance(decode(saved(deep, "PNG")), decode(grey)) < 1


@pytest.mark.parametrize(
    "convert",
    [lambda a: a, lambda a: a / 255, np.float32, np.int64, lambda a: a.astype(np.uint16) * 257],
)
def test_arrays_of_any_type(photo, convert):
    assert distance(decode(convert(np.asarray(photo))), decode(photo)) < 1


def test_an_array_with_its_channels_first_is_refused():
    with pytest.raises(InputError, match="height, width"):
        decode(np.zeros((3, 50, 50), np.uint8))


def png_header(width, height):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", b"")


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [18_000, 100_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    with pytest.raises(InputError, match="limit of 300 MP"):
        decode(png_header(side, side))


def test_a_200_megapixel_photo_is_read_and_pillows_limit_is_left_alone():
    limit = Image.MAX_IMAGE_PIXELS
    assert is_blank(decode(saved(Image.new("L", (16320, 12240), 90), "JPEG")))
    assert limit == Image.MAX_IMAGE_PIXELS


def test_a_small_thing_on_white_is_not_blank():
    image = Image.new("RGB", (1000, 1000), "white")
    image.paste("black", (500, 500, 510, 510))
    assert not is_blank(decode(image))


def test_errors_name_the_cause(tmp_path):
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "text.jpg").write_text("<html>not found</html>")
    os.mkfifo(tmp_path / "pipe.jpg")
    causes = {"empty": "empty", "text": "not a picture", "pipe": "regular", "gone": "No such file"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            decode(tmp_path / f"{name}.jpg")


SMALL = [saved(Image.open(CAT).reduce(12), format) for format in FORMATS]


@pytest.mark.filterwarnings("ignore")
@given(
    st.sampled_from(SMALL), st.dictionaries(st.integers(0, 400), st.integers(0, 255), max_size=6)
)
def test_a_corrupt_file_gives_pixels_or_an_input_error(original, changes):
    content = bytearray(original)
    for at, value in changes.items():
        content[at % len(content)] = value
    try:
        assert decode(bytes(content)).shape == (224, 224, 3)
    except InputError as error:
        assert str(error)


def test_every_sample_file_decodes(data):
    failed = []
    for picture in read(data / "formats"):
        try:
            decode(picture.image)
        except InputError:
            failed.append(picture.id)
    assert all("plum-blossom" in name for name in failed)


@pytest.mark.parametrize(
    ("original", "pattern"),
    [
        ("orientation/Landscape_1.jpg", "orientation/*"),
        ("avif/kimono.avif", "avif/kimono*"),
        ("modes/hopper.jpg", "modes/hopper.*"),
        ("modes/pil_sample_cmyk.jpg", "modes/*cmyk*"),
    ],
)
def test_samples_of_one_picture_agree(data, original, pattern):
    paths = list((data / "formats").glob(pattern))
    assert len(paths) > 1
    for path in paths:
        assert distance(decode(path), decode(data / "formats" / original)) < 6, path


def test_sixteen_bit_samples_are_neither_white_nor_black(data):
    for name in ("16bit.cropped.tif", "16bit.MM.cropped.tif", "12in16bit.tif", "hopper_16bit.pgm"):
        assert decode(data / "formats/modes" / name).std() > 10, name


def test_a_heic_thumbnail_shows_what_the_photo_shows(data):
    path = data / "formats/heif/arrow.heic"
    with path.open("rb") as file:
        assert heif.thumbnail(file, Image.open(file), 224).size == (240, 320)
    assert distance(decode(path), decode(Image.open(path))) < 3
    with pytest.raises(InputError):
        decode(path.read_bytes()[:400_000])


def test_a_raw_is_not_taken_for_its_tiny_thumbnail(data):
    (path,) = (data / "formats/raw").glob("*.KDC")
    pixels = decode(path)
    assert np.array_equal(decode(path.read_bytes()), pixels)
    assert np.abs(np.diff(pixels.astype(float), axis=1)).mean() > 8  # a blown-up 96x64 is smooth
